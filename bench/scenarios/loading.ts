import type { Scenario, Size } from "../harness/scenario.js";
import { leadOver, memoryUnder } from "../harness/targets.js";
import { airflowList } from "../sides/airflow.js";
import { dagfleetList } from "../sides/dagfleet.js";
import { writeShared, writeTableFleet } from "../workloads.js";

const FLEET: Size = [5000, 100];
const airflow = airflowList(FLEET);
const fromYaml = dagfleetList(FLEET, "YAML", (dags, size) => writeShared("fleet", dags, size));
const fromTable = dagfleetList([10_000, 200], "one table", writeTableFleet);

export default [
  {
    name: "list",
    title: "Load a fleet written out in YAML",
    unit: "s",
    measurements: [fromYaml, airflow],
    targets: [leadOver(airflow, 20)],
  },
  {
    name: "list-table",
    title: "Load a fleet from a table",
    unit: "s",
    measurements: [fromTable],
    targets: [memoryUnder(fromTable, 300)],
  },
] satisfies Scenario[];
