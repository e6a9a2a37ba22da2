import { RUN_LETTERS, TASK_LETTERS } from "../../../src/server/contract/letters";
import type { RunState, TaskState } from "../api/types";

export type State = TaskState | RunState | "none" | "paused";

export const STATE_LABELS: Record<State, string> = {
  queued: "Queued",
  pending: "Pending",
  running: "Running",
  up_for_retry: "Up for retry",
  up_for_reschedule: "Rescheduled",
  success: "Success",
  failed: "Failed",
  upstream_failed: "Upstream failed",
  skipped: "Skipped",
  removed: "Removed",
  none: "Not run",
  paused: "Paused",
};

const BY_LETTER = new Map<string | undefined, State>(
  Object.entries({ ...RUN_LETTERS, ...TASK_LETTERS }).map(([state, letter]) => [letter, state as State]),
);

export function stateOfLetter(letter: string | undefined): State {
  return BY_LETTER.get(letter) ?? "none";
}
