export const TRIGGER_RULES = [
  "all_success",
  "all_failed",
  "all_done",
  "all_done_min_one_success",
  "all_done_setup_success",
  "all_skipped",
  "one_success",
  "one_failed",
  "one_done",
  "none_failed",
  "none_failed_min_one_success",
  "none_skipped",
  "always",
] as const;
export type TriggerRule = (typeof TRIGGER_RULES)[number];

export const FINAL_STATES = ["success", "failed", "skipped", "upstream_failed"] as const;
export type FinalState = (typeof FINAL_STATES)[number];

export const TASK_STATES = [
  "pending",
  "running",
  "up_for_retry",
  "up_for_reschedule",
  ...FINAL_STATES,
  "removed",
] as const;
/** `removed` is an item or lane that its source no longer lists, after the source ran again. */
export type TaskState = (typeof TASK_STATES)[number];

export type LaneState = "pending" | "success" | "failed" | "skipped" | "removed";

export type RunState = "queued" | "running" | "success" | "failed";

export function isFinal(state: TaskState): state is FinalState {
  return state === "success" || state === "failed" || state === "skipped" || state === "upstream_failed";
}

export function isFailure(state: TaskState): boolean {
  return state === "failed" || state === "upstream_failed";
}
