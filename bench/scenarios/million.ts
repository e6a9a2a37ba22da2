import type { Scenario, Size } from "../harness/scenario.js";
import { growthWithin, memoryUnder } from "../harness/targets.js";
import { microsecondsEach } from "../harness/usage.js";
import { dagfleetRun } from "../sides/dagfleet.js";
import { typescriptFanout, typescriptLanes, type Workload } from "../workloads.js";

function million(name: string, title: string, workload: Workload): Scenario {
  const once = (size: Size) => ({ ...dagfleetRun({ workload, size, figure: microsecondsEach }), repeats: 1 });
  const [tenth, whole] = [once([100_000, 1000]), once([1_000_000, 10_000])];
  return {
    name,
    title,
    unit: "µs a task",
    measurements: [tenth, whole],
    targets: [growthWithin(tenth, whole, 1.5), memoryUnder(whole, 1000)],
  };
}

export default [
  million("million-lanes", "A million lanes", typescriptLanes(1)),
  million("million-items", "A million items with expand", typescriptFanout),
];
