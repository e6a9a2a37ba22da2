export { CallError, callEach, callFunction, type Inspection, inspectCallables } from "./one-off.js";
export type { Signature } from "./protocol.js";
export { contextNames } from "./python/context-names.js";
export { FailTask, SkipLane, SkipTask, SlowDown } from "./signals.js";
export type { TaskContext, Variables } from "./task-context.js";
export type { RuntimeOptions } from "./watcher.js";
