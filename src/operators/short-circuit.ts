import { graphOf } from "../core/graph.js";
import type { Operator } from "./operator.js";
import { FUNCTION_PARAMETERS, STANDARD } from "./signature.js";

export const shortCircuit: Operator = {
  name: "short_circuit",
  airflowClass: `${STANDARD}.operators.python.ShortCircuitOperator`,
  decorator: "short_circuit",
  needsCallable: true,
  parameters: { ...FUNCTION_PARAMETERS, ignore_downstream_trigger_rules: { type: "boolean" } },
  async execute(work) {
    const { run, task, args } = work;
    const result = await work.call("condition");
    if (result.kind !== "returned") return result;
    const { value, added } = result;
    const hasChildren = Boolean(graphOf(run.dag).vertices.get(task.id)?.downstream.length);
    if (result.truthy || !hasChildren) return { kind: "success", value, added };
    const skip = args.ignore_downstream_trigger_rules === false ? "children" : "descendants";
    // As for a branch, only a mapped one stores the result that skipped something.
    return { kind: "success", value: task.expansion ? value : null, steering: { skip }, added };
  },
};
