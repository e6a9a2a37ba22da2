import { join } from "node:path";
import type { LogAddress } from "../runtime/protocol.js";

export type { LogAddress };

/** Holds all of a run's logs and large outputs. */
export function runFolder(home: string, runId: string): string {
  return join(home, "runs", runId);
}

/** Where a try's log is, if it wrote anything. `task` is the task's position in `dag.tasks`. */
export function logFile(home: string, { runId, task, mapIndex, tryNumber }: LogAddress): string {
  const item = mapIndex < 0 ? "" : `item-${mapIndex}-`;
  return join(runFolder(home, runId), "logs", `task-${task}`, `${item}try-${tryNumber}.log`);
}
