import { runsBetween } from "../core/timetable/index.js";
import type { RunRequest } from "../engine/new-run.js";
import type { Dag } from "../model/dag.js";
import { type Limits, pastLimit } from "../model/limits.js";
import type { RunState } from "../model/states.js";
import { UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";
import { givenTime } from "../project/given-time.js";
import { pacer } from "../store/pace.js";
import type { Store } from "../store/store.js";

export interface Backfill {
  /** Logical dates, both included, read in each DAG's own zone. The range ends now unless `to` is given. */
  readonly from: string;
  readonly to?: string;
  /** Which dates to run again although they have a run. One with a run under way never is. */
  readonly rerun: "none" | "failed" | "all";
  readonly conf?: Value;
}

/** The runs that a backfill would create, and how many dates it would leave alone. Writes nothing. */
export async function planBackfill(
  store: Store,
  dags: readonly { readonly dag: Dag; readonly version: string }[],
  { rerun, conf, ...range }: Backfill,
  { now, limits }: { readonly now: number; readonly limits: Limits },
): Promise<{ requests: RunRequest[]; alreadyRun: number }> {
  const unlessTaken = {
    afterSerial: await store.history.lastSerial(),
    by: ["scheduled", "backfill"],
  } as const;
  const again: readonly RunState[] = {
    none: [],
    failed: ["failed"] as const,
    all: ["failed", "success"] as const,
  }[rerun];
  const requests: RunRequest[] = [];
  let alreadyRun = 0;
  const pace = pacer();
  for (const { dag, version } of dags) {
    const from = await givenTime(range.from, "the range's start", dag.timezone);
    const to =
      range.to === undefined
        ? now
        : await givenTime(range.to, "the range's end", dag.timezone, { endOfDay: true });
    if (from > to) throw new UserError("the backfill's range ends before it starts");
    const latest = new Map(
      (await store.runs.between(dag.id, from, to)).map((run) => [run.logicalDate, run.state]),
    );
    await pace();
    for (const dates of runsBetween(dag, from, to, now)) {
      await pace();
      const state = latest.get(dates.logicalDate);
      if (state && !again.includes(state)) alreadyRun++;
      else if (
        requests.push({ dag, version, conf, type: "backfill", unlessTaken, ...dates }) > limits.backfill_runs
      ) {
        throw new UserError(pastLimit("the backfill has too many runs", "backfill_runs", limits));
      }
    }
  }
  return { requests, alreadyRun };
}
