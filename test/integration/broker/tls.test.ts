import { chownSync, copyFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeCertificate } from "../../support/certificate.js";
import { sharedServices, startCluster } from "../../support/cluster.js";
import { scratchFolder } from "../../support/scratch-folder.js";
import { freePort } from "../../support/services.js";

const services = sharedServices();

/** Has both servers speak TLS as `localhost`. Gives the certificate, and Redis's port for it. */
async function turnOnTls({ postgres, redis }) {
  const folder = scratchFolder();
  const { certificate, key } = makeCertificate(folder, "DNS:localhost");

  const [{ data_directory: data }] = await postgres.query("show data_directory");
  const { uid, gid } = statSync(data);
  for (const name of ["server.crt", "server.key"]) {
    copyFileSync(join(folder, name), join(data, name));
    chownSync(join(data, name), uid, gid);
  }
  await postgres.query("alter system set ssl = on");
  await postgres.restart();

  const port = await freePort();
  const files = ["tls-cert-file", certificate, "tls-key-file", key];
  await redis.client.config("SET", ...files, "tls-auth-clients", "no", "tls-port", port);
  return { certificate, port };
}

test("a run goes over TLS to PostgreSQL and Redis, and a certificate that does not check out is refused", async () => {
  const { certificate, port } = await turnOnTls(services);
  const cluster = await startCluster(services, { "dags/d.yml": "d:\n  tasks:\n    t: { run: echo sent }\n" });
  const database = `${cluster.env.DAGFLEET_DB.replace("127.0.0.1", "localhost")}?sslmode=verify-full`;
  const env = {
    DAGFLEET_DB: `${database}&sslrootcert=${certificate}`,
    DAGFLEET_BROKER: `rediss://:${services.redis.password}@localhost:${port}`,
    NODE_EXTRA_CA_CERTS: certificate,
  };
  await cluster.worker([], env);
  const project = cluster.project.withEnv(env);
  expect((await project.run("run", "d")).status).toBe(0);
  expect((await project.run("logs", "d", "t")).stdout).toBe("sent\n");
  const links =
    "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = $1";
  expect(await services.postgres.query(links, ["dagfleet"])).toEqual([{ ssl: true }]);

  for (const [change, cause] of [
    [{ NODE_EXTRA_CA_CERTS: "" }, /cannot use the broker.*self.signed/],
    [{ NODE_EXTRA_CA_CERTS: "", DAGFLEET_DB: database }, /cannot connect to postgres.*self.signed/],
    [{ DAGFLEET_BROKER: env.DAGFLEET_BROKER.replace("localhost", "127.0.0.1") }, /broker.*altnames/],
    [{ DAGFLEET_DB: env.DAGFLEET_DB.replace("localhost", "127.0.0.1") }, /postgres.*altnames/],
  ]) {
    const { status, stderr } = await project.withEnv(change).run("run", "d");
    expect([status, stderr]).toEqual([2, expect.stringMatching(cause)]);
  }
});
