export { FailTask, SkipLane, SkipTask, SlowDown } from "./runtime/signals.js";
export type { TaskContext, Variables } from "./runtime/task-context.js";
