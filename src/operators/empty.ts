import type { Operator } from "./operator.js";
import { STANDARD } from "./signature.js";

export const empty: Operator = {
  name: "empty",
  airflowClass: `${STANDARD}.operators.empty.EmptyOperator`,
  needsCallable: false,
  parameters: {},
  execute: async () => ({ kind: "success" }),
};
