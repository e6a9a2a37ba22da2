import type { Operator } from "./operator.js";
import { DEFERRAL_PARAMETERS, SENSOR_PARAMETERS, STANDARD } from "./signature.js";
import { instantOf, waitUntil } from "./times.js";

export const datetimeSensor: Operator = {
  name: "datetime_sensor",
  airflowClass: `${STANDARD}.sensors.date_time.DateTimeSensor`,
  needsCallable: false,
  parameters: {
    target_time: { type: "any", required: true, templated: true },
    ...SENSOR_PARAMETERS,
    ...DEFERRAL_PARAMETERS,
  },
  execute: async (work) => waitUntil(work, await instantOf(work.args.target_time, "target_time")),
};
