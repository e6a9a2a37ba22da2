import { randomBytes } from "node:crypto";
import { graphOf } from "../core/graph.js";
import type { RunRecord } from "../model/records.js";
import { UserError } from "../model/user-error.js";
import type { Lock } from "../store/backend.js";
import type { Store } from "../store/store.js";
import { type Cleared, clearInstances, type Selection } from "./clearing.js";
import { Driver, type EngineOptions, type RunObserver } from "./driver.js";
import { LiveRun } from "./live-run.js";
import { newRunRecord, type RunRequest } from "./new-run.js";

/** What can be asked of the engine. Each request is carried out between two steps of its loop. */
export class Engine {
  private constructor(
    private readonly options: EngineOptions,
    private readonly driver: Driver,
    /** Marks this engine's runs, and names the lock that shows it to be alive. */
    private readonly id: string,
    private readonly lock: Lock,
  ) {}

  static async start(options: EngineOptions): Promise<Engine> {
    const id = `engine-${randomBytes(8).toString("hex")}`;
    const lock = (await options.store.tryLock(id)) as Lock;
    return new Engine(options, new Driver(options), id, lock);
  }

  observe(observer: RunObserver): () => void {
    this.driver.observers.add(observer);
    return () => this.driver.observers.delete(observer);
  }

  /** The runs that are queued or running here. */
  get liveRuns(): ReadonlyMap<string, LiveRun> {
    return this.driver.runs;
  }

  /** Resolves once the runs are on disk. */
  createRuns(requests: readonly RunRequest[]): Promise<RunRecord[]> {
    return this.driver.loop.call(async () => {
      const now = this.options.clock.now();
      const records = await this.options.store.transaction(async ({ runs }) => {
        await runs.saveVersions(new Map(requests.map((request) => [request.version, request])).values(), now);
        return runs.create(requests.map((request) => newRunRecord(request, this.id, now)));
      });
      for (const [index, record] of records.entries()) {
        this.driver.takeOn(new LiveRun(record, (requests[index] as RunRequest).dag, false));
      }
      return records;
    });
  }

  /**
   * Makes the selected instances run again, along with whatever the run never finished, and drives the
   * run from here.
   */
  clear(runId: string, selection: Selection): Promise<Cleared> {
    return this.driver.loop.call(async () => {
      await this.driver.flush();
      const live = this.driver.runs.get(runId);
      if (!live) return this.reopen(runId, selection);
      const { record, graph } = live;
      const cleared = await this.options.store.transaction(({ resets }) =>
        clearInstances(resets, record.serial, graph, selection),
      );
      if (cleared.anything) await this.driver.reload(live);
      return cleared;
    });
  }

  /** Fails the runs and kills their tasks. Resolves to the ids of those that were under way here. */
  cancel(runIds: readonly string[], reason = "the run was cancelled"): Promise<string[]> {
    return this.driver.loop.call(async () => {
      await this.driver.flush();
      const runs = runIds.flatMap((id) => this.driver.runs.get(id) ?? []);
      for (const run of runs) this.driver.interrupt(run, { reason, running: "failed" });
      await this.driver.flush();
      return runs.map(({ record }) => record.id);
    });
  }

  /** Resolves once the run's end is on disk, or at once if this engine does not drive it. */
  async whenEnded(runId: string): Promise<RunRecord> {
    const run = this.driver.runs.get(runId);
    if (run) return this.driver.loop.unlessFailed((resolve) => run.onEnd.push(resolve));
    return findRun(this.options.store, runId);
  }

  /** Kills what is running and records nothing more: another engine can take the runs up. */
  async stop(): Promise<void> {
    await this.driver.loop
      .call(() => this.driver.loop.end(new UserError("the engine has stopped")))
      .catch(() => {});
    await this.driver.stop();
    await this.lock.release();
  }

  private async reopen(runId: string, selection: Selection): Promise<Cleared> {
    const { run, cleared } = await this.options.store.transaction(async (store) => {
      const record = await findRun(store, runId);
      if (await isDriven(store, record))
        throw new UserError(`run ${runId} is still being run by another process`);
      const dag = await store.runs.definition(record.version);
      const cleared = await clearInstances(store.resets, record.serial, graphOf(dag), selection);
      const ranToItsEnd = record.endedAt !== null && record.error === null;
      if (ranToItsEnd && !cleared.anything) return { cleared };
      await store.resets.takeUpAgain(record.serial);
      Object.assign(record, { state: "queued", startedAt: null, endedAt: null, error: null, owner: this.id });
      await store.runs.update(record);
      return { run: new LiveRun(record, dag, true), cleared };
    });
    if (run) this.driver.takeOn(run);
    return { ...cleared, anything: run !== undefined };
  }
}

async function findRun(store: Store, runId: string): Promise<RunRecord> {
  const record = await store.runs.find(runId);
  if (!record) throw new UserError(`there is no run "${runId}"`);
  return record;
}

/** Whether the run is unfinished and its engine is still alive. */
export async function isDriven(store: Store, { state, owner }: RunRecord): Promise<boolean> {
  if (owner === null || state === "success" || state === "failed") return false;
  const lock = await store.tryLock(owner);
  await lock?.release();
  return lock === undefined;
}
