import type { Operator } from "./operator.js";
import { Sensing } from "./sensing.js";
import { FUNCTION_PARAMETERS, SENSOR_PARAMETERS, STANDARD } from "./signature.js";

export const sensor: Operator = {
  name: "sensor",
  airflowClass: `${STANDARD}.sensors.python.PythonSensor`,
  decorator: "sensor",
  needsCallable: true,
  parameters: { ...FUNCTION_PARAMETERS, ...SENSOR_PARAMETERS },
  async execute(work) {
    const sensing = new Sensing(work);
    const ending = await work.call("poke", sensing.again);
    return sensing.verdict(ending.kind === "returned" ? undefined : ending);
  },
};
