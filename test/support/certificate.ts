import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** Writes a self-signed `server.crt` and its `server.key`, for a name such as `DNS:localhost` or `IP:127.0.0.1`. */
export function makeCertificate(folder, name) {
  const [certificate, key] = [join(folder, "server.crt"), join(folder, "server.key")];
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=${name}`;
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", certificate], { stdio: "pipe" });
  return { certificate, key };
}
