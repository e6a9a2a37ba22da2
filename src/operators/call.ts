import type { Operator } from "./operator.js";
import { FUNCTION_PARAMETERS, STANDARD } from "./signature.js";

export const call: Operator = {
  name: "call",
  airflowClass: `${STANDARD}.operators.python.PythonOperator`,
  decorator: "task",
  needsCallable: true,
  parameters: FUNCTION_PARAMETERS,
  async execute(work) {
    const result = await work.call(work.task.keepsOutput ? "value" : "effect");
    if (result.kind !== "returned") return result;
    const { value, returnsMapping, added } = result;
    if (work.args.show_return_value_in_logs === true && value !== undefined) {
      const { printJson } = await import("../model/json.js");
      work.note(`Returned ${printJson(value)}`);
    }
    return { kind: "success", value, returnsMapping, added };
  },
};
