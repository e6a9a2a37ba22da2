import { UserError } from "../model/user-error.js";
import type { Operator } from "./operator.js";
import { DEFERRAL_PARAMETERS, SENSOR_PARAMETERS, STANDARD } from "./signature.js";
import { isoText, waitUntil } from "./times.js";

export const timeSensor: Operator = {
  name: "time_sensor",
  airflowClass: `${STANDARD}.sensors.time.TimeSensor`,
  needsCallable: false,
  parameters: { target_time: { type: "any", required: true }, ...SENSOR_PARAMETERS, ...DEFERRAL_PARAMETERS },
  async execute(work) {
    const { DateTime } = await import("luxon");
    const text = isoText(work.args.target_time);
    const zone = work.run.dag.timezone;
    // The day on which the wait began, or one that passes midnight would start over.
    const day = DateTime.fromMillis(work.attempt.postponed?.since ?? Date.now(), { zone }).toISODate();
    const time = DateTime.fromISO(`${day}T${text.replace(/^\d:/, "0$&")}`, { zone });
    if (!time.isValid || !text.includes(":"))
      throw new UserError(`target_time must be a time of day, as in "06:30", not ${JSON.stringify(text)}`);
    return waitUntil(work, time.toMillis());
  },
};
