// dagfleet as a service that holds a fleet.
import { appendFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { requestJson } from "../harness/http.js";
import { peakResidentMb } from "../harness/process-table.js";
import { type Started, start, whileUp } from "../harness/processes.js";
import { count, type Measurement, type Service, sizeOf } from "../harness/scenario.js";
import { atScopeEnd } from "../harness/scope.js";
import { idleCost } from "../harness/usage.js";
import { freePort, stopwatch, until, untilAnswering } from "../harness/wait.js";
import { writeFiles, writeTableFleet } from "../workloads.js";
import { dagfleet } from "./dagfleet.js";

const TOKEN = "benchmark";
const ON = { is_paused_upon_creation: false };
/** A schedule that is watched, and does not fall due meanwhile. */
const FAR_OFF = { ...ON, start_date: "2999-01-01" };
const EDITS = 5;

export interface Server {
  readonly process: Started;
  readonly signInLink: string;
  get(route: string): Promise<unknown>;
  post(route: string, body: object): Promise<unknown>;
  /** One number, read from the database file. */
  ask(sql: string): number;
}

export async function serve(folder: string): Promise<Server> {
  const url = `http://127.0.0.1:${await freePort()}`;
  const [command, options] = dagfleet(folder, "serve", "--port", new URL(url).port);
  const process = await start(command, { ...options, env: { ...options.env, DAGFLEET_TOKEN: TOKEN } });
  await whileUp([process], untilAnswering(`${url}/healthz`));
  const database = new Database(path.join(folder, ".dagfleet", "dagfleet.db"), { readonly: true });
  atScopeEnd(() => database.close());
  return {
    process,
    get: (route) => requestJson(`${url}/api/v1${route}`, undefined, TOKEN),
    post: (route, body) => requestJson(`${url}/api/v1${route}`, body, TOKEN),
    signInLink: `${url}/?token=${TOKEN}`,
    ask: (sql) => database.prepare(sql).pluck().get() as number,
  };
}

function expect(what: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`${what}: ${found}, expected ${wanted}`);
}

/** A fleet of one TypeScript task. */
function writeSmallFleet(folder: string, size: number, settings: object): void {
  const tasks = { work: { call: "./steps.ts#work" } };
  const template = { for_each: { rows: "rows.csv", key: "n" }, ...ON, ...settings, tasks };
  writeFiles(path.join(folder, "dags"), {
    "fleet.yml": JSON.stringify({ "member_${{ row.n }}": template }),
    "rows.csv": ["n", ...Array(size).keys()].join("\n"),
    "steps.ts": "export const work = () => 1;",
  });
}

export const dagfleetIdle: Measurement = {
  side: "dagfleet",
  size: [10_000, 200],
  describe: (size) => `${count(size)} scheduled DAGs`,
  repeats: 1,
  async measure({ folder, size, quick }) {
    writeTableFleet(path.join(folder, "dags"), size, FAR_OFF);
    const server = await serve(folder);
    expect("DAGs that are on", server.ask("select count(*) from dags where paused = 0"), size);
    // The garbage of the first compile is collected some seconds after it, once.
    await sleep(quick ? 500 : 30_000);
    return idleCost(server.process, [], sleep(quick ? 1000 : 30_000));
  },
};

export const dagfleetEditToLive: Measurement = {
  side: "dagfleet",
  size: [5000, 200],
  describe: (size) => `a row added to ${count(size)}`,
  repeats: 1,
  async measure({ folder, size }) {
    writeTableFleet(path.join(folder, "dags"), size, FAR_OFF);
    const server = await serve(folder);
    const samples = [];
    for (let edit = 0; edit < EDITS; edit++) {
      await sleep(1000);
      appendFileSync(path.join(folder, "dags", "tickers.csv"), `NEW${edit},bars,1\n`);
      const elapsed = stopwatch();
      const isLive = (): Promise<boolean> => server.get(`/dags/ticker_new${edit}`).then(Boolean, () => false);
      await whileUp([server.process], until(isLive, 20));
      samples.push({ value: elapsed() });
    }
    return samples;
  },
};

const BURST = [5000, 200] as const;

/** One burst gives two figures, so it is taken as a service that both measurements read. */
const burst: Service<{ seconds: number; p99Ms: number }> = {
  name: "dagfleet with a fleet that falls due at once",
  async start({ folder, quick }) {
    const size = sizeOf(BURST, quick);
    const due = new Date(Math.ceil(Date.now() / 1000) * 1000 + (quick ? 8000 : 12_000));
    const schedule = `${due.getUTCMinutes()} ${due.getUTCHours()} * * * ${due.getUTCSeconds()}`;
    writeSmallFleet(folder, size, { schedule, start_date: due.toISOString() });
    const server = await serve(folder);
    await server.get("/dags?limit=25");
    if (Date.now() > due.getTime())
      throw new Error("the server was not up by the time that the fleet was due");
    await sleep(due.getTime() - Date.now());
    const latencies: number[] = [];
    const created = until(() => server.ask("select max(serial) from runs") >= size, 10).then(() =>
      Date.now(),
    );
    const allEnded = async (): Promise<boolean> => {
      const elapsed = stopwatch();
      await server.get(
        ["/dags?limit=25", "/runs?limit=25", "/dags/member_0"][latencies.length % 3] as string,
      );
      latencies.push(elapsed() * 1000);
      return server.ask("select count(*) from runs where ended_at is not null") >= size;
    };
    await whileUp([server.process], until(allEnded, 10));
    expect(
      "DAGs that ran",
      server.ask("select count(distinct dag_id) from runs where state = 'success'"),
      size,
    );
    expect("runs", server.ask("select count(*) from runs"), size);
    const p99Ms = latencies.sort((a, b) => a - b)[Math.ceil(latencies.length * 0.99) - 1] as number;
    return { seconds: ((await created) - due.getTime()) / 1000, p99Ms };
  },
};

function ofBurst(figure: "seconds" | "p99Ms"): Measurement<{ seconds: number; p99Ms: number }> {
  return {
    side: "dagfleet",
    size: BURST,
    describe: (size) => `${count(size)} DAGs due in the same second`,
    repeats: 1,
    service: burst,
    measure: async (_, result) => ({ value: result[figure] }),
  };
}

export const dagfleetBurst = ofBurst("seconds");
export const dagfleetBurstLatency = ofBurst("p99Ms");

/** The server's peak memory by the time that a fleet on `@continuous` has made so many runs. */
export function dagfleetMemoryAfter(runs: number): Measurement {
  return {
    side: "dagfleet",
    size: [runs, runs / 100],
    describe: (size) => `after ${count(size)} runs`,
    repeats: 1,
    async measure({ folder, size }) {
      writeSmallFleet(folder, 200, { schedule: "@continuous", max_active_runs: 1 });
      const server = await serve(folder);
      await whileUp(
        [server.process],
        until(() => server.ask("select max(serial) from runs") >= size + 200),
      );
      const value = peakResidentMb(server.process.pid);
      expect("failed runs", server.ask("select count(*) from runs where state = 'failed'"), 0);
      return { value };
    },
  };
}
