import type { Scenario } from "../harness/scenario.js";
import { growthWithin, memoryUnder, under } from "../harness/targets.js";
import { airflowEditToLive, airflowIdle } from "../sides/airflow-fleet.js";
import {
  dagfleetBurst,
  dagfleetBurstLatency,
  dagfleetEditToLive,
  dagfleetIdle,
  dagfleetMemoryAfter,
} from "../sides/dagfleet-service.js";

const [early, late] = [dagfleetMemoryAfter(20_000), dagfleetMemoryAfter(100_000)];

export default [
  {
    name: "idle",
    title: "Idle cost",
    unit: "% of a core",
    measurements: [dagfleetIdle, airflowIdle],
    targets: [under(dagfleetIdle, 1), memoryUnder(dagfleetIdle, 300)],
  },
  {
    name: "edit",
    title: "From an edit until it is live",
    unit: "s",
    measurements: [dagfleetEditToLive, airflowEditToLive],
    targets: [under(dagfleetEditToLive, 1)],
  },
  {
    name: "burst",
    title: "Until a whole fleet has its runs",
    unit: "s",
    measurements: [dagfleetBurst],
    targets: [under(dagfleetBurst, 5)],
  },
  {
    name: "burst-api",
    title: "The API meanwhile, at the 99th percentile",
    unit: "ms",
    measurements: [dagfleetBurstLatency],
    targets: [under(dagfleetBurstLatency, 200)],
  },
  {
    name: "many-runs",
    title: "The server's peak memory",
    unit: "MB",
    measurements: [early, late],
    targets: [growthWithin(early, late, 1.2)],
  },
] satisfies Scenario[];
