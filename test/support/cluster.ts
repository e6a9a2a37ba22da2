// Real servers and workers around one broker, each with a state folder of its own when the database is PostgreSQL.
import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { cliProject } from "./cli.js";
import { startServer } from "./server.js";
import { startPostgres, startRedis } from "./services.js";

export const waitFor = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

/** Starts PostgreSQL and Redis for the tests of a file. */
export function sharedServices() {
  const services = { postgres: undefined, redis: undefined };
  beforeAll(async () => {
    [services.postgres, services.redis] = await Promise.all([startPostgres(), startRedis()]);
  });
  afterAll(() => Promise.all([services.postgres?.stop(), services.redis?.stop()]));
  return services;
}

/** With no `postgres`, all share SQLite in one state folder. Tasks may append lines to `journal.txt`. */
export async function startCluster({ postgres, redis }, files, moreEnv = {}) {
  const database = postgres && {
    DAGFLEET_DB: await postgres.newDatabase(),
    DAGFLEET_SECRET_KEY: randomBytes(24).toString("hex"),
  };
  const env = { DAGFLEET_BROKER: redis.url, ...database, ...moreEnv };
  const project = cliProject({ "journal.txt": "", ...files }, { env });
  let homes = 0;
  const ownHome = () => (postgres ? ["--home", `home-${++homes}`] : []);
  return {
    project,
    env,
    serve: () => startServer(project, { args: ownHome() }),
    async worker(args = [], ownEnv = {}) {
      const worker = project.withEnv(ownEnv).start("worker", "--json", ...ownHome(), ...args);
      onTestFinished(async () => {
        for (const signal of ["SIGCONT", "SIGINT"]) worker.child.kill(signal);
        await worker.ended;
      });
      const [, id] = await worker.printed(/^\{"id":"(.*?)"/);
      return { ...worker, id };
    },
    /** Each line, split at spaces. */
    journal: () =>
      project
        .read("journal.txt")
        .split("\n")
        .slice(0, -1)
        .map((line) => line.split(" ")),
  };
}

export async function trigger(server, dagId, body = {}) {
  await server.until(`/dags/${dagId}`, Boolean);
  const { json, status, text } = await server.post(`/dags/${dagId}/runs`, body);
  if (status >= 300) throw new Error(text);
  return json.run_id;
}
