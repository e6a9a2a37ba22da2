import type { Operator } from "./operator.js";

/** Stands in for a task's operator while one of its callbacks is called. No DAG can name it. */
export const callback: Operator = {
  name: "callback",
  needsCallable: true,
  parameters: {},
  async execute(work) {
    const result = await work.call("callback");
    return result.kind === "returned" ? { kind: "success" } : result;
  },
};
