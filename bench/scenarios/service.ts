import type { Scenario } from "../harness/scenario.js";
import { airflowEditToLive, airflowIdle } from "../sides/airflow-fleet.js";

export default [
  { name: "idle", title: "Idle cost", unit: "% of a core", measurements: [airflowIdle] },
  { name: "edit", title: "From an edit until it is live", unit: "s", measurements: [airflowEditToLive] },
] satisfies Scenario[];
