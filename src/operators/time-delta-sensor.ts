import type { Operator } from "./operator.js";
import { DEFERRAL_PARAMETERS, SENSOR_PARAMETERS, STANDARD } from "./signature.js";
import { waitUntil } from "./times.js";

export const timeDeltaSensor: Operator = {
  name: "time_delta_sensor",
  airflowClass: `${STANDARD}.sensors.time_delta.TimeDeltaSensor`,
  needsCallable: false,
  parameters: { delta: { type: "duration", required: true }, ...SENSOR_PARAMETERS, ...DEFERRAL_PARAMETERS },
  execute: async (work) => waitUntil(work, work.run.dataIntervalEnd + Number(work.args.delta) * 1000),
};
