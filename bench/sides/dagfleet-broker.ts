// dagfleet on PostgreSQL, with workers behind Redis, and BullMQ alone on the same Redis.
import { randomUUID } from "node:crypto";
import path from "node:path";
import { inRepo } from "../harness/paths.js";
import { type Postgres, startPostgres } from "../harness/postgres.js";
import { type Command, type ProcessOptions, run, start, whileUp } from "../harness/processes.js";
import { type RedisServer, startRedis } from "../harness/redis.js";
import { count, type Measurement, type Service, type Size } from "../harness/scenario.js";
import { perSecond, sampleOf, timeCommand } from "../harness/usage.js";
import { until } from "../harness/wait.js";
import { checkResults, type Workload } from "../workloads.js";
import { dagfleet } from "./dagfleet.js";

interface Backing {
  readonly postgres: Postgres;
  readonly redis: RedisServer;
}

const backing: Service<Backing> = {
  name: "PostgreSQL and Redis",
  start: async () => ({ postgres: await startPostgres(), redis: await startRedis() }),
};

export interface BrokerJob {
  readonly workload: Workload;
  readonly size: Size;
  readonly workers: number;
  readonly slots: number;
}

/** The whole of `dagfleet run`, on an empty database. The workers are up, and have run nothing yet. */
export function throughBroker({ workload, size, workers, slots }: BrokerJob): Measurement<Backing> {
  return {
    side: "dagfleet",
    variant: `${workers} × ${slots} slots`,
    size,
    describe: workload.describe,
    service: backing,
    async measure({ folder, size }, { postgres, redis }) {
      await postgres.query("drop schema if exists dagfleet, public cascade; create schema public");
      await workload.write(path.join(folder, "dags"), size);
      const env = {
        DAGFLEET_DB: postgres.url,
        DAGFLEET_BROKER: redis.url,
        DAGFLEET_SECRET_KEY: randomUUID(),
      };
      const command = (...args: string[]): [Command, ProcessOptions] => {
        const [line, options] = dagfleet(folder, ...args);
        return [line, { ...options, env: { ...options.env, ...env } }];
      };
      const crew = await Promise.all(
        Array.from({ length: workers }, () =>
          start(...command("worker", "--json", "--concurrency", `${slots}`)),
        ),
      );
      await whileUp(
        crew,
        until(() => crew.every((worker) => worker.output() !== "")),
      );
      const timed = await timeCommand(...command("run", workload.dagId), [
        ...crew,
        postgres.server,
        redis.server,
      ]);
      const { tasks } = JSON.parse(await run(...command("status", "--json"))) as { tasks: StoredTask[] };
      const succeeded = tasks.filter(({ state, tries }) => state === "success" && tries === 1).length;
      const reduced = tasks.find(({ task_id }) => task_id === "reduce")?.return_value ?? null;
      checkResults({ succeeded, reduced }, workload, size);
      return sampleOf(timed, perSecond, succeeded);
    },
  };
}

interface StoredTask {
  readonly task_id: string;
  readonly state: string;
  readonly tries: number;
  readonly return_value?: number;
}

const BARE_WORKER = `
const { Worker } = require("bullmq");
const worker = new Worker(process.argv[2], async ({ data }) => data.item, {
  connection: { url: process.argv[1] },
  concurrency: Number(process.argv[3]),
});
worker.waitUntilReady().then(() => console.log("ready"));`;

const BARE_PRODUCER = `
const { Queue } = require("bullmq");
const queue = new Queue(process.argv[2], { connection: { url: process.argv[1] } });
const size = Number(process.argv[3]);
queue.waitUntilReady().then(async () => {
  const began = performance.now();
  for (let first = 0; first < size; first += 1000) {
    const length = Math.min(1000, size - first);
    await queue.addBulk(
      Array.from({ length }, (_, i) => ({ name: "job", data: { item: first + i }, opts: { removeOnComplete: true } })),
    );
  }
  while (await queue.getJobCountByTypes("waiting", "active")) await new Promise((resolve) => setTimeout(resolve, 10));
  console.log((performance.now() - began) / 1000);
  process.exit(await queue.getFailedCount());
});`;

/** From the first job added until the last is done. It keeps no result, and its start is not timed. */
export function bareBullMq({ size, workers, slots }: Omit<BrokerJob, "workload">): Measurement<Backing> {
  return {
    side: "floor",
    variant: "bare BullMQ",
    size,
    describe: (size) => `${count(size)} jobs, ${workers} × ${slots} slots`,
    service: backing,
    async measure({ size }, { redis }) {
      const [queue, options] = [randomUUID(), { cwd: inRepo(".") }];
      const node = (code: string, n: number): Command => [
        process.execPath,
        "-e",
        code,
        redis.url,
        queue,
        `${n}`,
      ];
      const crew = await Promise.all(
        Array.from({ length: workers }, () => start(node(BARE_WORKER, slots), options)),
      );
      await whileUp(
        crew,
        until(() => crew.every((worker) => worker.output() !== "")),
      );
      return { value: size / Number(await run(node(BARE_PRODUCER, size), options)) };
    },
  };
}
