import { runsBetween } from "../core/timetable/index.js";
import type { RunRequest } from "../engine/new-run.js";
import type { Dag } from "../model/dag.js";
import { type Limits, pastLimit } from "../model/limits.js";
import type { RunState } from "../model/states.js";
import { UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";
import { pacer } from "../store/pace.js";
import type { Store } from "../store/store.js";

export interface Backfill {
  /** Logical dates, both included. */
  readonly from: number;
  readonly to: number;
  /** Which dates to run again although they have a run. One with a run under way never is. */
  readonly rerun: "none" | "failed" | "all";
  readonly conf?: Value;
}

/** Leaves out the scheduled runs whose dates a backfill has taken already, as while the DAG was paused. */
export async function withoutBackfilled(
  store: Store,
  requests: readonly RunRequest[],
): Promise<RunRequest[]> {
  const scheduled = requests.filter(({ type }) => type === "scheduled");
  const taken = new Set<RunRequest>();
  for (const date of new Set(scheduled.map(({ logicalDate }) => logicalDate as number))) {
    const due = scheduled.filter(({ logicalDate }) => logicalDate === date);
    const dagIds = await store.runs.backfilled(
      due.map(({ dag }) => dag.id),
      date,
    );
    for (const request of due) if (dagIds.has(request.dag.id)) taken.add(request);
  }
  return requests.filter((request) => !taken.has(request));
}

/** The runs that a backfill would create, and how many dates it would leave alone. Writes nothing. */
export async function planBackfill(
  store: Store,
  dags: readonly { readonly dag: Dag; readonly version: string }[],
  { from, to, rerun, conf }: Backfill,
  { now, limits }: { readonly now: number; readonly limits: Limits },
): Promise<{ requests: RunRequest[]; alreadyRun: number }> {
  if (from > to) throw new UserError("the backfill's range ends before it starts");
  const again: readonly RunState[] = {
    none: [],
    failed: ["failed"] as const,
    all: ["failed", "success"] as const,
  }[rerun];
  const requests: RunRequest[] = [];
  let alreadyRun = 0;
  const pace = pacer();
  for (const { dag, version } of dags) {
    const latest = new Map(
      (await store.runs.between(dag.id, from, to)).map((run) => [run.logicalDate, run.state]),
    );
    await pace();
    for (const dates of runsBetween(dag, from, to, now)) {
      await pace();
      const state = latest.get(dates.logicalDate);
      if (state && !again.includes(state)) alreadyRun++;
      else if (requests.push({ dag, version, conf, type: "backfill", ...dates }) > limits.backfill_runs) {
        throw new UserError(pastLimit("the backfill has too many runs", "backfill_runs", limits));
      }
    }
  }
  return { requests, alreadyRun };
}
