import { graphOf } from "../core/graph.js";
import type { Dag } from "../model/dag.js";
import type { RunRecord } from "../model/records.js";
import { UserError } from "../model/user-error.js";
import type { Store } from "../store/store.js";
import { type Cleared, clearInstances, type Selection } from "./clearing.js";

// Changes to runs that no engine is driving.

export class NoSuchRun extends UserError {
  constructor(runId: string) {
    super(`there is no run "${runId}"`);
  }
}

/** The run is in the hands of a living engine, which must be asked instead. */
export class DrivenElsewhere extends UserError {
  constructor(readonly run: RunRecord) {
    super(`run ${run.id} is still being run by another process`);
  }
}

export async function findRun(store: Store, runId: string): Promise<RunRecord> {
  const record = await store.runs.find(runId);
  if (!record) throw new NoSuchRun(runId);
  return record;
}

/** An engine holds the lock named after it for as long as it lives. */
export function isAlive(store: Store, engineId: string): Promise<boolean> {
  return store.isHeld(engineId);
}

export async function isDriven(store: Store, { endedAt, owner }: RunRecord): Promise<boolean> {
  return owner !== null && endedAt === null && isAlive(store, owner);
}

export interface Reopened extends Cleared {
  readonly record: RunRecord;
  readonly dag: Dag;
}

/** Clears part of a run, and queues it for `owner` (or for any server) unless that left nothing to do. */
export function reopenRun(
  store: Store,
  runId: string,
  selection: Selection,
  owner: string | null,
  now: number,
): Promise<Reopened> {
  return store.transaction(async (writing) => {
    const record = await undrivenRun(writing, runId);
    const dag = await writing.runs.definition(record.version);
    const cleared = await clearInstances(writing, record.serial, graphOf(dag), selection, now);
    const ranToItsEnd = record.endedAt !== null && record.error === null;
    if (!cleared.anything && (ranToItsEnd || !selection.carryOn)) return { ...cleared, record, dag };
    await writing.resets.takeUpAgain(record.serial);
    Object.assign(record, { state: "queued", startedAt: null, endedAt: null, error: null, owner });
    await writing.runs.update([record]);
    return { ...cleared, anything: true, record, dag };
  });
}

/** False if the run had already ended. */
export function cancelStoredRun(store: Store, runId: string, reason: string, now: number): Promise<boolean> {
  return store.transaction(async (writing) => {
    const record = await undrivenRun(writing, runId);
    if (record.endedAt !== null) return false;
    await writing.runs.update([{ ...record, state: "failed", endedAt: now, error: reason }]);
    await writing.resets.failRunning(record.serial, `stopped: ${reason}`, now);
    await writing.resets.cutShort(record.serial, "skipped", now);
    return true;
  });
}

async function undrivenRun(store: Store, runId: string): Promise<RunRecord> {
  const record = await findRun(store, runId);
  if (await isDriven(store, record)) throw new DrivenElsewhere(record);
  return record;
}
