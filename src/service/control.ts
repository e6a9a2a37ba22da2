import { type Cleared, FAILURES, type Selection } from "../engine/clearing.js";
import type { Clock } from "../engine/clock.js";
import { CANCELLED } from "../engine/engine.js";
import { type RunRequest, storeRuns } from "../engine/new-run.js";
import { cancelStoredRun, DrivenElsewhere, isAlive, reopenRun } from "../engine/stored-runs.js";
import type { RunRecord } from "../model/records.js";
import { chunks } from "../store/bulk.js";
import type { NoteValues } from "../store/notes.js";
import { pacer } from "../store/pace.js";
import type { Store } from "../store/store.js";
import { askEngine } from "./mailbox.js";

const RETRIES_PER_COMMIT = 10;

/**
 * What people can do to DAGs and runs. It works through the store alone, so it is the same for the command
 * line and the API, in any process, whether or not a server is up. A run that it queues waits for a server.
 */
export class Control {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** The server that schedules, if one is up. */
  async server(): Promise<NoteValues["leader"] | undefined> {
    const leader = await this.store.notes.get("leader");
    return leader && (await isAlive(this.store, leader.engineId)) ? leader : undefined;
  }

  async trigger(requests: readonly RunRequest[]): Promise<RunRecord[]> {
    const runs = await this.store.transaction((store) => storeRuns(store, requests, null, this.clock.now()));
    await this.store.bell.ring();
    return runs;
  }

  /** Pausing stops a DAG's schedule. Runs that are under way, or started by hand, go on. */
  async setPaused(dagIds: readonly string[], paused: boolean): Promise<void> {
    await this.store.transaction(({ dags }) => dags.setPaused(dagIds, paused));
    await this.store.bell.ring();
  }

  /** Clears or marks part of a run. */
  async clear(runId: string, selection: Selection): Promise<Cleared> {
    try {
      const { tasks, anything } = await reopenRun(this.store, runId, selection, null, this.clock.now());
      await this.store.bell.ring();
      return { tasks, anything };
    } catch (error) {
      const answer = await askEngine(this.store, driverOf(error), "clear", { runId, selection });
      return answer ?? this.clear(runId, selection);
    }
  }

  /** Retries those of many runs that have failed, and resolves to their ids. */
  async retry(runIds: readonly string[]): Promise<string[]> {
    const retried: string[] = [];
    const pace = pacer();
    for (const ids of chunks(runIds, RETRIES_PER_COMMIT)) {
      const reopened = await this.store.transaction(async (store) => {
        const found: string[] = [];
        for (const id of ids) {
          if ((await store.runs.find(id))?.state !== "failed") continue;
          if ((await reopenRun(store, id, FAILURES, null, this.clock.now())).anything) found.push(id);
        }
        return found;
      });
      retried.push(...reopened);
      await pace();
    }
    await this.store.bell.ring();
    return retried;
  }

  /** Resolves to the ids of the runs that had not yet ended. */
  async cancel(runIds: readonly string[], reason = CANCELLED): Promise<string[]> {
    const cancelled: string[] = [];
    const byEngine = new Map<string, string[]>();
    const pace = pacer();
    for (const id of runIds) {
      await pace();
      try {
        if (await cancelStoredRun(this.store, id, reason, this.clock.now())) cancelled.push(id);
      } catch (error) {
        const ids = byEngine.get(driverOf(error)) ?? [];
        byEngine.set(driverOf(error), ids);
        ids.push(id);
      }
    }
    for (const [engineId, ids] of byEngine) {
      const answer = await askEngine(this.store, engineId, "cancel", { runIds: ids, reason });
      for (const id of answer ?? (await this.cancel(ids, reason))) cancelled.push(id);
    }
    return cancelled;
  }
}

/** Throws any other error on. */
function driverOf(error: unknown): string {
  if (error instanceof DrivenElsewhere) return error.run.owner as string;
  throw error;
}
