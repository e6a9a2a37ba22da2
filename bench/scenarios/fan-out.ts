import type { Scenario, Size } from "../harness/scenario.js";
import { leadOver } from "../harness/targets.js";
import { perSecond } from "../harness/usage.js";
import { airflowFanout } from "../sides/airflow.js";
import { dagfleetRun } from "../sides/dagfleet.js";
import { prefectFanout } from "../sides/prefect.js";
import { fanout, reusingFanout, typescriptFanout, type Workload } from "../workloads.js";

function fanOut(name: string, title: string, workload: Workload, size: Size, timesAirflow: number): Scenario {
  const { threads, processes } = prefectFanout;
  return {
    name,
    title,
    unit: "tasks/s",
    measurements: [dagfleetRun({ workload, size, figure: perSecond }), airflowFanout, threads, processes],
    targets: [leadOver(airflowFanout, timesAirflow), leadOver(processes)],
  };
}

export default [
  fanOut("python-fanout", "Python fan-out, a fresh process each", fanout, [3000, 100], 100),
  fanOut("typescript-fanout", "TypeScript fan-out", typescriptFanout, [30_000, 1000], 1000),
  fanOut("reuse-fanout", "Python fan-out, processes reused", reusingFanout, [30_000, 1000], 1000),
];
