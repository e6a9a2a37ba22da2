import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { dump } from "js-yaml";
import { python } from "./harness/machine.js";
import { inRepo } from "./harness/paths.js";
import { run } from "./harness/processes.js";
import { count, type Size } from "./harness/scenario.js";
import type { Figure } from "./harness/usage.js";

const STAGES = 7;
/** As in `workloads.py`. */
const STAGE_CONCURRENCY = 20;

/** One DAG of no-op tasks, in any size. */
export interface Workload {
  readonly dagId: string;
  describe(size: number): string;
  write(folder: string, size: number): Promise<void>;
  expected(size: number): Results;
}

/** What a side has stored once its run is over. */
export interface Results {
  readonly succeeded: number;
  /** What the task `reduce` returned, where there is one. */
  readonly reduced: number | null;
}

/** A run of a workload, as a side is asked to measure it. */
export interface Job {
  readonly workload: Workload;
  readonly size: Size;
  readonly figure: Figure;
}

export function checkResults(found: Results, workload: Workload, size: number): void {
  const expected = workload.expected(size);
  if (found.succeeded === expected.succeeded && found.reduced === expected.reduced) return;
  throw new Error(`stored ${JSON.stringify(found)}, expected ${JSON.stringify(expected)}`);
}

export function checkDagCount(listed: readonly string[], expected: number): void {
  const found = new Set(listed).size;
  if (found !== expected) throw new Error(`listed ${found} DAGs, expected ${expected}`);
}

/** Writes dag-factory YAML that dagfleet and Airflow both read, and its `steps.py`. */
export async function writeShared(kind: string, folder: string, size: number): Promise<void> {
  await run([python(), inRepo("bench/workloads.py"), kind, String(size), folder]);
}

export function writeFiles(folder: string, files: Readonly<Record<string, string>>): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, name), text);
}

const throughStages = (stages: number) => (size: number) => ({ succeeded: size * stages + 2, reduced: size });

export const chain: Workload = {
  dagId: "chain",
  describe: (size) => `chain of ${count(size)}`,
  write: (folder, size) => writeShared("chain", folder, size),
  expected: (size) => ({ succeeded: size, reduced: null }),
};

export const fanout: Workload = {
  dagId: "fanout",
  describe: (size) => `${count(size)} Python items`,
  write: (folder, size) => writeShared("fanout", folder, size),
  expected: throughStages(1),
};

export const stages: Workload = {
  dagId: "stages",
  describe: (size) => `${count(size)} Python items × ${STAGES}`,
  write: (folder, size) => writeShared("stages", folder, size),
  expected: throughStages(STAGES),
};

export const reusingFanout: Workload = {
  ...fanout,
  describe: (size) => `${count(size)} Python items, reuse_process`,
  async write(folder, size) {
    await fanout.write(folder, size);
    const work = { call: "./steps.py#identity", reuse_process: true, expand: { item: "+make_items" } };
    writeFiles(folder, {
      "fanout.yml": dump({ fanout: { tasks: betweenEnds("./steps.py", size, { work }) } }),
    });
  },
};

const TYPESCRIPT_STEPS = `\
export const make_items = ({ n }: { n: number }): number[] => Array.from({ length: n }, (_, i) => i);
export const identity = ({ item }: { item: number }): number => item;
export const count = ({ items }: { items: number[] }): number => items.length;
`;

export const typescriptFanout: Workload = {
  ...fanout,
  describe: (size) => `${count(size)} TypeScript items`,
  async write(folder, size) {
    const work = { call: "./steps.ts#identity", expand: { item: "+make_items" } };
    const dags = { fanout: { tasks: betweenEnds("./steps.ts", size, { work }) } };
    writeFiles(folder, { "fanout.yml": dump(dags), "steps.ts": TYPESCRIPT_STEPS });
  },
};

/** As `typescriptFanout`, held back only by the workers' slots. Each item may sleep first. */
export function wideFanout(sleepMs: number): Workload {
  const nap = `export const nap = ({ item }: { item: number }) => new Promise((wake) => setTimeout(wake, ${sleepMs}, item));`;
  return {
    ...fanout,
    describe: (size) => `${count(size)} TypeScript items${sleepMs ? ` of ${sleepMs} ms` : ""}`,
    async write(folder, size) {
      const work = { call: `./steps.ts#${sleepMs ? "nap" : "identity"}`, expand: { item: "+make_items" } };
      const dags = { fanout: { max_active_tasks: size, tasks: betweenEnds("./steps.ts", size, { work }) } };
      writeFiles(folder, { "fanout.yml": dump(dags), "steps.ts": `${TYPESCRIPT_STEPS}${nap}\n` });
    },
  };
}

export function typescriptLanes(stageCount = STAGES): Workload {
  const laneTasks = Array.from({ length: stageCount }, (_, before) => {
    const item = before === 0 ? "${{ row }}" : `+stage_${before}`;
    return [`stage_${before + 1}`, { task_group_name: "lane", call: "./steps.ts#identity", args: { item } }];
  });
  return {
    dagId: "lanes",
    describe: (size) => `${count(size)} TypeScript lanes × ${stageCount}`,
    async write(folder, size) {
      const lanes = {
        task_groups: { lane: { for_each: { rows: "+make_items", max_active: STAGE_CONCURRENCY } } },
        tasks: betweenEnds("./steps.ts", size, Object.fromEntries(laneTasks)),
      };
      writeFiles(folder, { "lanes.yml": dump({ lanes }), "steps.ts": TYPESCRIPT_STEPS });
    },
    expected: throughStages(stageCount),
  };
}

/** Puts tasks between one that makes the items and one that counts the last task's results. */
function betweenEnds(steps: string, size: number, tasks: object): object {
  return {
    make_items: { call: `${steps}#make_items`, args: { n: size } },
    ...tasks,
    reduce: { call: `${steps}#count`, args: { items: `+${Object.keys(tasks).at(-1)}` } },
  };
}

/** One template of three tasks, and `tickers.csv` with a row for each DAG. */
export function writeTableFleet(folder: string, size: number, settings: object = {}): void {
  const template = {
    for_each: {
      rows: "tickers.csv",
      key: "symbol",
      columns: { symbol: "string", table: "string", retries: "integer" },
    },
    schedule: "@daily",
    ...settings,
    tasks: {
      fetch: {
        call: "./steps.ts#identity",
        args: { item: "${{ row.symbol }}" },
        retries: "${{ row.retries }}",
      },
      load: { call: "./steps.ts#identity", args: { item: ["+fetch", "${{ row.table }}"] } },
      announce: { run: "echo loaded ${{ row.symbol }} for {{ ds }}", dependencies: ["load"] },
    },
  };
  const rows = Array.from({ length: size }, (_, i) => `T${i},bars_${i},${i % 4}\n`);
  writeFiles(folder, {
    "tickers.yml": dump({ "ticker_${{ row.symbol | lower }}": template }),
    "tickers.csv": `symbol,table,retries\n${rows.join("")}`,
    "steps.ts": TYPESCRIPT_STEPS,
  });
}
