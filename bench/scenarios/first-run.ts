import type { Measurement, Scenario } from "../harness/scenario.js";
import { leadOver } from "../harness/targets.js";
import { sampleOf, timeCommand, wholeSeconds } from "../harness/usage.js";
import { airflowFirstRun } from "../sides/airflow.js";
import { dagfleet, dagfleetRun, storedResults } from "../sides/dagfleet.js";
import { prefectFirstRun } from "../sides/prefect.js";
import { chain, type Job } from "../workloads.js";

const job: Job = { workload: chain, size: [3, 3], figure: wholeSeconds };
const [airflow, prefect] = [airflowFirstRun(job), prefectFirstRun(job)];

const starter: Measurement = {
  side: "dagfleet",
  size: [1, 1],
  describe: () => "init, then run the starter",
  async measure({ folder }) {
    const init = await timeCommand(...dagfleet(folder, "init"));
    const run = await timeCommand(...dagfleet(folder, "run"));
    if (storedResults(folder).succeeded === 0) throw new Error("the starter stored no finished run");
    return sampleOf({ ...run, seconds: init.seconds + run.seconds }, wholeSeconds, 1);
  },
};

const firstRun = (name: string, title: string, ours: Measurement): Scenario => ({
  name,
  title,
  unit: "s",
  measurements: [ours, airflow, prefect],
  targets: [leadOver(airflow, 20), leadOver(prefect)],
});

export default [
  firstRun("first-run", "No state to first finished run", dagfleetRun(job)),
  firstRun("init", "Empty folder to first finished run", starter),
];
