export type { Executor, ExecutorListener, WorkerOptions } from "./executor.js";
export { LocalExecutor } from "./local-executor.js";
export { type LogAddress, logName } from "./paths.js";
export { readOutput } from "./stored-outputs.js";
