import { randomUUID } from "node:crypto";
import { chownSync, existsSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import path from "node:path";
import { noteVersion } from "./machine.js";
import { run, type Started, start, whileUp } from "./processes.js";
import { temporaryFolder } from "./scope.js";
import { freePort, until } from "./wait.js";

const DEBIAN_VERSIONS = "/usr/lib/postgresql";

export interface Postgres {
  readonly server: Started;
  /** Of an empty database. */
  readonly url: string;
  /** Gives rows as lines, with `|` between columns. */
  query(sql: string): Promise<string>;
  /** Waits inside the database on one connection, which costs its other users next to nothing. */
  untilExists(select: string): Promise<void>;
}

/** A throw-away server on 127.0.0.1, with PostgreSQL's default settings. It ends with the current scope. */
export async function startPostgres(): Promise<Postgres> {
  const programs = programFolder();
  const program = (name: string): string => path.join(programs, name);
  const folder = temporaryFolder();
  const owner = await unprivilegedUser();
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const [password, port] = [randomUUID(), await freePort()];
  writeFileSync(path.join(folder, "password"), password);

  const options = { cwd: folder, ...owner };
  const access = ["--username=bench", "--pwfile=password", "--auth=scram-sha-256"];
  await run([program("initdb"), "-D", "data", "--encoding=UTF8", "--no-sync", ...access], options);
  const listening = ["-h", "127.0.0.1", "-p", String(port), "-k", ""];
  // When killed outright it would leave its shared memory behind.
  const server = await start([program("postgres"), "-D", "data", ...listening], {
    ...options,
    stopSignal: "SIGQUIT",
  });

  const address = `127.0.0.1:${port}/postgres`;
  const query = (sql: string): Promise<string> =>
    run([program("psql"), "-XAt", "-c", sql, `postgresql://bench@${address}`], {
      env: { PGPASSWORD: password },
    });
  await whileUp(
    [server],
    until(() => query("select 1").then(Boolean, () => false)),
  );
  noteVersion("PostgreSQL", await query("select split_part(current_setting('server_version'), ' ', 1)"));
  return {
    server,
    url: `postgresql://bench:${password}@${address}`,
    query,
    async untilExists(select) {
      // Committing lets go of the snapshot, which would keep dead rows from being cleaned up.
      await query(
        `do $$ begin while not exists (${select}) loop commit; perform pg_sleep(0.1); end loop; end $$`,
      );
    },
  };
}

function programFolder(): string {
  const debian = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const initdb = [
    ...(process.env.PATH ?? "").split(path.delimiter),
    ...debian
      .sort((a, b) => Number(b) - Number(a))
      .map((version) => path.join(DEBIAN_VERSIONS, version, "bin")),
  ]
    .map((folder) => path.join(folder, "initdb"))
    .find((file) => existsSync(file));
  if (initdb) return path.dirname(realpathSync(initdb));
  throw new Error(
    "PostgreSQL is not installed: add your system's postgresql package, or put its initdb on the PATH",
  );
}

/** PostgreSQL refuses to run as root. */
async function unprivilegedUser(): Promise<{ uid: number; gid: number } | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  return { uid: Number(await run(["id", "-u", "nobody"])), gid: Number(await run(["id", "-g", "nobody"])) };
}
