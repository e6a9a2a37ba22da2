import type { FinalState, TriggerRule } from "../model/states.js";

/** How many task instances have ended in each state. Every item of a mapped task counts. */
export type Tally = Record<FinalState, number>;

export function emptyTally(): Tally {
  return { success: 0, failed: 0, skipped: 0, upstream_failed: 0 };
}

export type Verdict = "run" | "skipped" | "upstream_failed" | "wait";

/**
 * What a task with upstream tasks does, given those that have ended. Before `allEnded` the verdict is
 * `wait` unless no later result could change it, so it never depends on finishing order.
 */
export function judge(rule: TriggerRule, upstream: Tally, allEnded: boolean): Verdict {
  const { success, failed, skipped } = upstream;
  const failures = failed + upstream.upstream_failed;
  const atEnd = (verdict: Verdict): Verdict => (allEnded ? verdict : "wait");
  switch (rule) {
    case "always":
      return "run";
    case "all_success":
      return failures ? "upstream_failed" : atEnd(skipped ? "skipped" : "run");
    case "all_failed":
      return success || skipped ? "skipped" : atEnd("run");
    // With no setup tasks to look at, Airflow treats the second like the first.
    case "all_done":
    case "all_done_setup_success":
      return atEnd("run");
    case "all_done_min_one_success":
      return skipped ? "skipped" : atEnd(success ? "run" : "upstream_failed");
    case "all_skipped":
      return success || failures ? "skipped" : atEnd("run");
    case "one_success":
      return success ? "run" : atEnd(failures ? "upstream_failed" : "skipped");
    case "one_failed":
      return failures ? "run" : atEnd("skipped");
    case "one_done":
      return success || failed ? "run" : atEnd("skipped");
    case "none_failed":
      return failures ? "upstream_failed" : atEnd("run");
    case "none_failed_min_one_success":
      return failures ? "upstream_failed" : atEnd(success ? "run" : "skipped");
    case "none_skipped":
      return skipped ? "skipped" : atEnd("run");
  }
}
