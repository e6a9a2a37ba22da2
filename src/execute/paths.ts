import type { LogAddress } from "../runtime/protocol.js";
import { runFolderName } from "../store/run-files/run-files.js";

export type { LogAddress };

/** A try's log among the run files, if it wrote anything. `task` is the task's position in `dag.tasks`. */
export function logName({ runId, task, mapIndex, tryNumber }: LogAddress): string {
  const item = mapIndex < 0 ? "" : `item-${mapIndex}-`;
  return `${runFolderName(runId)}/logs/task-${task}/${item}try-${tryNumber}.log`;
}
