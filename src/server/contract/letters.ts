import type { RunState, TaskState } from "../../model/states.js";

// The compact views spell a state as one letter. This file imports no code, so a page can load it as it is.

export const RUN_LETTERS = {
  queued: "q",
  running: "r",
  success: "s",
  failed: "f",
} as const satisfies Record<RunState, string>;

export const TASK_LETTERS = {
  pending: "p",
  running: "r",
  up_for_retry: "t",
  up_for_reschedule: "w",
  success: "s",
  failed: "f",
  skipped: "k",
  upstream_failed: "u",
  removed: "x",
} as const satisfies Record<TaskState, string>;

/** The first that a set of instances has stands for them all. */
export const BY_URGENCY: readonly TaskState[] = [
  "failed",
  "running",
  "up_for_retry",
  "up_for_reschedule",
  "upstream_failed",
  "pending",
  "success",
  "skipped",
  "removed",
];

export function legend(letters: Readonly<Record<string, string>>): string {
  return Object.entries(letters)
    .map(([state, letter]) => `${letter} ${state}`)
    .join(", ");
}
