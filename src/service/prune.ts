import { type Clock, sleepUntil } from "../engine/clock.js";
import { pacer } from "../store/pace.js";
import type { Store } from "../store/store.js";
import type { Duty } from "./duty.js";
import type { Log } from "./log.js";

const RUNS_PER_TRANSACTION = 100;
const LONGEST_REST_MS = 3_600_000;

export interface Prune {
  readonly before: number;
  readonly dryRun?: boolean;
  readonly signal?: AbortSignal;
}

/** Deletes the runs that ended before a time, with their logs and outputs. Resolves to how many. */
export async function pruneRuns(store: Store, { before, dryRun, signal }: Prune): Promise<number> {
  const pace = pacer();
  let count = 0;
  for (let after = 0; !signal?.aborted; await pace()) {
    const runs = await store.pruning.oldRuns(before, after, RUNS_PER_TRANSACTION);
    if (runs.length === 0) break;
    after = runs.at(-1)?.serial as number;
    const deleted = dryRun ? [] : await store.transaction(({ pruning }) => pruning.deleteRuns(runs, before));
    await store.files.removeRuns(deleted);
    count += dryRun ? runs.length : deleted.length;
  }
  if (!dryRun) await store.pruning.deleteLeftovers(before, (await store.notes.get("assetCursor")) ?? 0);
  return count;
}

/** The `retention` setting: prunes now, and then ten times in each period or once an hour. */
export function keepPruning(
  { store, clock, log }: { store: Store; clock: Clock; log: Log },
  retentionMs: number,
): Duty {
  const stopping = new AbortController();
  const restMs = Math.max(1000, Math.min(retentionMs / 10, LONGEST_REST_MS));
  const working = (async () => {
    while (!stopping.signal.aborted) {
      try {
        const runs = await pruneRuns(store, {
          before: clock.now() - retentionMs,
          signal: stopping.signal,
        });
        if (runs > 0) log.info({ runs }, "Pruned runs older than the retention.");
      } catch (error) {
        log.error({ err: error }, "Could not prune old runs.");
      }
      await sleepUntil(clock, clock.now() + restMs, stopping.signal);
    }
  })();
  return {
    stop() {
      stopping.abort();
      return working;
    },
  };
}
