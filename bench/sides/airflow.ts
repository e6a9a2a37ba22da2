import { readFileSync } from "node:fs";
import path from "node:path";
import { inRepo } from "../harness/paths.js";
import { startPostgres } from "../harness/postgres.js";
import { count, type Measurement, type Service, type Size, sizeOf } from "../harness/scenario.js";
import { millisecondsEach, perSecond, sampleOf, timeCommand, wholeSeconds } from "../harness/usage.js";
import { stopwatch } from "../harness/wait.js";
import { chain, checkDagCount, checkResults, fanout, type Job, stages, writeShared } from "../workloads.js";
import { type Airflow, airflowEnv, airflowPython, startAirflow, writeLoader } from "./airflow-services.js";

const JOBS = {
  fanout: { workload: fanout, size: [200, 10], figure: perSecond },
  stages: { workload: stages, size: [20, 2], figure: perSecond },
  chain: { workload: chain, size: [20, 3], figure: millisecondsEach },
} satisfies Record<string, Job>;

async function addDag(home: string, { workload }: Job, size: number): Promise<void> {
  await workload.write(path.join(home, "dags"), size);
  writeLoader(path.join(home, "dags"), workload.dagId);
}

const warmAirflow: Service<Airflow> = {
  name: "Airflow",
  async start({ folder, quick }) {
    for (const job of Object.values(JOBS)) await addDag(folder, job, sizeOf(job.size, quick));
    const airflow = await startAirflow(folder, await startPostgres());
    for (const { workload } of Object.values(JOBS)) await airflow.untilLoaded(workload.dagId);
    // The first requests to each service are slow.
    await airflow.run(chain.dagId);
    return airflow;
  },
};

function airflowRun({ workload, size, figure }: Job): Measurement<Airflow> {
  return {
    side: "airflow",
    size,
    describe: workload.describe,
    service: warmAirflow,
    async measure({ size }, airflow) {
      const { results, ...timed } = await airflow.run(workload.dagId);
      checkResults(results, workload, size);
      return sampleOf(timed, figure, results.succeeded);
    },
  };
}

export const airflowFanout = airflowRun(JOBS.fanout);
export const airflowStages = { ...airflowRun(JOBS.stages), repeats: 2 };
export const airflowChain = airflowRun(JOBS.chain);

/** From an empty database, on a PostgreSQL that is already up. */
export function airflowFirstRun(job: Job): Measurement {
  return {
    side: "airflow",
    size: job.size,
    describe: job.workload.describe,
    repeats: 2,
    async measure({ folder, size }) {
      await airflowPython();
      await addDag(folder, job, size);
      const postgres = await startPostgres();
      const elapsed = stopwatch();
      const airflow = await startAirflow(folder, postgres);
      const { results, ...timed } = await airflow.run(job.workload.dagId);
      const seconds = elapsed();
      checkResults(results, job.workload, size);
      return sampleOf({ ...timed, seconds }, job.figure, results.succeeded);
    },
  };
}

export function airflowList(size: Size): Measurement {
  return {
    side: "airflow",
    size,
    describe: (size) => `${count(size)} DAGs from YAML`,
    repeats: 2,
    async measure({ folder, size }) {
      const [dags, listed] = [path.join(folder, "dags"), path.join(folder, "listed.json")];
      await writeShared("fleet", dags, size);
      const command = [await airflowPython(), inRepo("bench/peers/airflow_list.py"), dags, listed] as const;
      const timed = await timeCommand(command, { cwd: folder, env: airflowEnv(folder) });
      checkDagCount(JSON.parse(readFileSync(listed, "utf8")), size);
      return sampleOf(timed, wholeSeconds, size);
    },
  };
}
