import type { Store } from "../store/store.js";
import type { Log } from "./log.js";

/** Less than this is only a clock being adjusted. */
const TOLERANCE_MS = 5 * 60_000;

/** A time fires once, so a clock that was far ahead leaves schedules idle until that time has really come. */
export async function warnOfFutureRuns(store: Store, now: number, log: Log): Promise<void> {
  let [dags, latest, example] = [0, 0, ""];
  for (const { dagId, lastScheduled, retiredAt } of await store.dags.list()) {
    if (retiredAt !== null || !lastScheduled || lastScheduled.runAfter <= now + TOLERANCE_MS) continue;
    dags++;
    if (lastScheduled.runAfter > latest) [latest, example] = [lastScheduled.runAfter, dagId];
  }
  if (dags === 0) return;
  log.warn(
    { dags, dag_id: example, until: new Date(latest).toISOString() },
    "Some DAGs last fired at a time that is still to come, and make no run before it. The clock is behind, or was ahead. A backfill covers the gap.",
  );
}
