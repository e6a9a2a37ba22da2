import type { Scenario } from "../harness/scenario.js";
import { leadOver } from "../harness/targets.js";
import { perSecond } from "../harness/usage.js";
import { airflowStages } from "../sides/airflow.js";
import { dagfleetRun } from "../sides/dagfleet.js";
import { prefectStages } from "../sides/prefect.js";
import { stages, typescriptLanes } from "../workloads.js";

const peers = [airflowStages, prefectStages.threads, prefectStages.processes];

export default [
  {
    name: "stages",
    title: "Seven Python stages with expand",
    unit: "tasks/s",
    measurements: [dagfleetRun({ workload: stages, size: [300, 10], figure: perSecond }), ...peers],
    targets: [leadOver(prefectStages.processes)],
  },
  {
    name: "lanes",
    title: "Seven TypeScript stages in lanes",
    unit: "tasks/s",
    measurements: [
      dagfleetRun({ workload: typescriptLanes(), size: [6000, 200], figure: perSecond }),
      ...peers,
    ],
    targets: [leadOver(airflowStages, 500), leadOver(prefectStages.processes)],
  },
] satisfies Scenario[];
