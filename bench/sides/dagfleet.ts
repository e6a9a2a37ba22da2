import path from "node:path";
import Database from "better-sqlite3";
import { python } from "../harness/machine.js";
import { inRepo } from "../harness/paths.js";
import type { Command, ProcessOptions } from "../harness/processes.js";
import { count, type Measurement, type Size } from "../harness/scenario.js";
import { sampleOf, timeCommand, wholeSeconds } from "../harness/usage.js";
import { checkDagCount, checkResults, type Job, type Results } from "../workloads.js";

/** What `start` or `timeCommand` needs to run the built CLI in a project folder, with default settings. */
export function dagfleet(folder: string, ...args: string[]): [Command, ProcessOptions] {
  return [
    [process.execPath, inRepo("dist/cli/main.js"), ...args],
    { cwd: folder, env: { DAGFLEET_PYTHON: python() } },
  ];
}

/** The whole of `dagfleet run`, in a project that has no state yet. */
export function dagfleetRun({ workload, size, figure }: Job): Measurement {
  return {
    side: "dagfleet",
    size,
    describe: workload.describe,
    async measure({ folder, size }) {
      await workload.write(path.join(folder, "dags"), size);
      const timed = await timeCommand(...dagfleet(folder, "run", workload.dagId));
      const results = storedResults(folder);
      checkResults(results, workload, size);
      return sampleOf(timed, figure, results.succeeded);
    },
  };
}

/** The whole of `dagfleet list`, on files that it has never seen. */
export function dagfleetList(
  size: Size,
  source: string,
  write: (dags: string, size: number) => unknown,
): Measurement {
  return {
    side: "dagfleet",
    size,
    describe: (size) => `${count(size)} DAGs from ${source}`,
    async measure({ folder, size }) {
      await write(path.join(folder, "dags"), size);
      const timed = await timeCommand(...dagfleet(folder, "list", "--json"));
      checkDagCount(
        (JSON.parse(timed.output()) as { dag_id: string }[]).map((dag) => dag.dag_id),
        size,
      );
      return sampleOf(timed, wholeSeconds, size);
    },
  };
}

/** Read from the database file itself, once the command has gone. */
export function storedResults(folder: string): Results {
  const database = new Database(path.join(folder, ".dagfleet", "dagfleet.db"), { fileMustExist: true });
  try {
    return database
      .prepare(
        `select count(*) as succeeded, max(iif(task_id = 'reduce', outputs ->> 'return_value', null)) as reduced
         from tasks where state = 'success' and tries = 1
           and task_id not in (select distinct group_id from lanes)
           and run in (select serial from runs where state = 'success')`,
      )
      .get() as Results;
  } finally {
    database.close();
  }
}
