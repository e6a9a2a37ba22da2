import { once } from "node:events";
import type { Server as HttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, UserError } from "../model/user-error.js";
import type { ServerSettings } from "../project/server-settings.js";

/** Resolves to the URL at which this machine reaches the server. */
export async function listen(http: HttpServer, { host, port }: ServerSettings): Promise<string> {
  try {
    await once(http.listen(port, host), "listening");
  } catch (error) {
    const causes: Record<string, string> = {
      EADDRINUSE: "the port is in use, perhaps by another dagfleet server. Choose another with --port",
      EACCES: "only root may use that port. Choose another with --port",
      EADDRNOTAVAIL: "this machine has no such address",
      ENOTFOUND: "that name has no address",
    };
    const cause = causes[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new UserError(`cannot listen on port ${port} of ${host}: ${cause}`);
  }
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${name.includes(":") ? `[${name}]` : name}:${(http.address() as AddressInfo).port}`;
}
