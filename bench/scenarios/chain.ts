import type { Scenario } from "../harness/scenario.js";
import { leadOver } from "../harness/targets.js";
import { millisecondsEach } from "../harness/usage.js";
import { airflowChain } from "../sides/airflow.js";
import { dagfleetRun } from "../sides/dagfleet.js";
import { prefectChain } from "../sides/prefect.js";
import { chain } from "../workloads.js";

export default [
  {
    name: "chain",
    title: "A hop in a Python chain",
    unit: "ms",
    measurements: [
      // Long enough that the command's start is a small part of a hop.
      dagfleetRun({ workload: chain, size: [1000, 50], figure: millisecondsEach }),
      airflowChain,
      prefectChain.threads,
      prefectChain.processes,
    ],
    targets: [leadOver(airflowChain, 40), leadOver(prefectChain.processes)],
  },
] satisfies Scenario[];
