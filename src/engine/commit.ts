import type { TaskVertex } from "../core/graph.js";
import type { RunChanges } from "../model/records.js";
import type { Store } from "../store/store.js";
import type { LiveRun } from "./live-run.js";
import type { EngineOptions } from "./options.js";

const RETRY_AFTER_MS = 1000;

export interface RunCommit {
  readonly run: LiveRun;
  readonly changes: RunChanges | undefined;
}

/**
 * Writes what the runs have changed, in one synced transaction. A server keeps trying until `givenUp`:
 * meanwhile nothing new starts, and the results that it holds are not lost.
 */
export async function commitRuns(
  { store, clock, patience }: EngineOptions,
  batch: readonly RunCommit[],
  givenUp: () => boolean,
): Promise<void> {
  for (let failed = false; ; failed = true) {
    try {
      await store.transaction((writing) => writeRuns(writing, batch, clock.now()));
      if (failed) patience?.storeTrouble(undefined);
      break;
    } catch (error) {
      if (!patience || !store.isPassingFault(error) || givenUp()) throw error;
      patience.storeTrouble(error);
      await new Promise<void>((resolve) => clock.setAlarm(clock.now() + RETRY_AFTER_MS, resolve));
    }
  }
  for (const { run } of batch) run.recordChanged = false;
}

async function writeRuns(store: Store, batch: readonly RunCommit[], now: number): Promise<void> {
  await store.write(
    batch.flatMap(({ run, changes }) => (changes ? [[run.record.serial, changes] as const] : [])),
  );
  await store.runs.update(batch.filter(({ run }) => run.recordChanged).map(({ run }) => run.record));
  for (const { run, changes } of batch) {
    const assets = updatedAssets(run, changes);
    if (assets.length > 0) await store.assets.record(run.record.serial, assets, now);
    if (run.hasEnded) await endLeftovers(store, run);
  }
}

/** The outlets of the tasks that have just succeeded. */
export function updatedAssets({ graph }: LiveRun, changes: RunChanges | undefined): string[] {
  const uris = new Set<string>();
  for (const { taskId, state } of changes?.tasks ?? []) {
    if (state !== "success") continue;
    for (const uri of (graph.vertices.get(taskId) as Partial<TaskVertex>).task?.outlets ?? []) uris.add(uri);
  }
  return [...uris];
}

async function endLeftovers({ resets }: Store, { record, interruption, hasHistory }: LiveRun): Promise<void> {
  const { serial, state } = record;
  const now = record.endedAt as number;
  if (interruption?.running === "failed")
    await resets.failRunning(serial, `stopped: ${interruption.reason}`, now);
  // In a run that was taken up again, cleared lanes stay pending if their group is then blocked or skipped.
  if (interruption || hasHistory) {
    await resets.cutShort(serial, interruption || state === "success" ? "skipped" : "upstream_failed", now);
  }
}
