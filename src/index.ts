import type { LoadedDags, LoadOptions } from "./compile/load-yaml-dags.js";

export type { Connection } from "./model/connection.js";
export type { Dag } from "./model/dag.js";
export type { Diagnostic } from "./model/diagnostic.js";
export { FailTask, SkipLane, SkipTask, SlowDown } from "./runtime/signals.js";
export type { TaskContext, Variables } from "./runtime/task-context.js";
export * from "./sdk/index.js";
export type { LoadedDags, LoadOptions };

/** The DAGs that compile, and what is wrong with the rest. Task code imports this module, so the compiler loads late. */
export async function loadYamlDags(options?: LoadOptions): Promise<LoadedDags> {
  return (await import("./compile/load-yaml-dags.js")).loadYamlDags(options);
}
