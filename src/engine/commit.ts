import type { RunChanges } from "../model/records.js";
import type { Store } from "../store/store.js";
import type { LiveRun } from "./live-run.js";

export interface RunCommit {
  readonly run: LiveRun;
  readonly changes: RunChanges | undefined;
}

/** Writes what the runs have changed, in one synced transaction. */
export async function commitRuns(store: Store, batch: readonly RunCommit[]): Promise<void> {
  await store.transaction(async (writing) => {
    await writing.write(
      batch.flatMap(({ run, changes }) => (changes ? [[run.record.serial, changes] as const] : [])),
    );
    for (const { run } of batch) {
      if (run.recordChanged) await writing.runs.update(run.record);
      if (run.hasEnded) await endLeftovers(writing, run);
    }
  });
  for (const { run } of batch) run.recordChanged = false;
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
