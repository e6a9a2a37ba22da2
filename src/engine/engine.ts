import { randomBytes } from "node:crypto";
import type { Dag } from "../model/dag.js";
import type { RunRecord } from "../model/records.js";
import type { Lock } from "../store/backend.js";
import type { Store } from "../store/store.js";
import { type Cleared, clearInstances, type Selection } from "./clearing.js";
import { Driver, type RunObserver } from "./driver.js";
import { LiveRun } from "./live-run.js";
import { type RunRequest, storeRuns } from "./new-run.js";
import type { EngineOptions } from "./options.js";
import { OtherRuns } from "./other-runs.js";
import { findRun, reopenRun } from "./stored-runs.js";

export const CANCELLED = "the run was cancelled";

/** What can be asked of the engine. Each request is carried out between two steps of its loop. */
export class Engine {
  private readonly driver: Driver;

  private constructor(
    private readonly options: EngineOptions,
    /** Marks this engine's runs, and names the lock that shows it to be alive. */
    readonly id: string,
    private readonly lock: Lock,
    private readonly stopping: AbortController,
  ) {
    this.driver = new Driver(options, id, new OtherRuns(this, options));
    // Its runs may be another's by now, so it starts nothing more for them.
    lock.lost.addEventListener("abort", () => this.driver.loop.post(() => Promise.reject(lock.lost.reason)));
  }

  static async start(options: EngineOptions): Promise<Engine> {
    const id = `engine-${randomBytes(8).toString("hex")}`;
    const lock = (await options.store.tryLock(id)) as Lock;
    const stopping = new AbortController();
    const store = options.store.under({ fence: lock, signal: stopping.signal });
    return new Engine({ ...options, store }, id, lock, stopping);
  }

  /** It writes nothing once this engine has been given up for dead. */
  get store(): Store {
    return this.options.store;
  }

  observe(observer: RunObserver): () => void {
    this.driver.observers.add(observer);
    return () => this.driver.observers.delete(observer);
  }

  /** The runs that are queued or running here. */
  get liveRuns(): ReadonlyMap<string, LiveRun> {
    return this.driver.runs;
  }

  /** Who is running and who waits, for reading only. */
  get dispatcher(): Driver["dispatcher"] {
    return this.driver.dispatcher;
  }

  /** Rejects when the engine can go no further, or is stopped. */
  get failure(): Promise<never> {
    return this.driver.loop.failure;
  }

  /** The runs of a DAG that count against its `max_active_runs` when more are scheduled. */
  openRunCount(dagId: string): number {
    return this.driver.admission.openRunCount(dagId);
  }

  /** Resolves once the runs are on disk. What `alongside` writes is in the same transaction. */
  createRuns(
    requests: readonly RunRequest[],
    alongside?: (store: Store) => Promise<void>,
  ): Promise<RunRecord[]> {
    return this.driver.loop.call(async () => {
      const records = await this.options.store.transaction(async (store) => {
        await alongside?.(store);
        return storeRuns(store, requests, this.id, this.options.clock.now());
      });
      const dags = new Map(requests.map(({ version, dag }) => [version, dag]));
      for (const record of records)
        this.driver.takeOn(new LiveRun(record, dags.get(record.version) as Dag, false));
      return records;
    });
  }

  /** Carries on with stored runs that no living engine drives. `known` may spare reading a definition. */
  takeOver(runs: readonly RunRecord[], known: (run: RunRecord) => Dag | undefined): Promise<void> {
    return this.driver.loop.call(async () => {
      const definitions = new Map<string, Dag>();
      const { store } = this.options;
      for (const run of runs) {
        if (!definitions.has(run.version))
          definitions.set(run.version, known(run) ?? (await store.runs.definition(run.version)));
      }
      const owners = new Map(runs.map(({ id, owner }) => [id, owner]));
      for (const record of await store.transaction((writing) => writing.runs.claim(runs, this.id))) {
        const dag = definitions.get(record.version) as Dag;
        this.driver.takeOn(new LiveRun(record, dag, true, owners.get(record.id)));
      }
    });
  }

  /** Has the tasks that wait for the past look again, since another process drives runs too. */
  reviewPast(): void {
    this.driver.loop.post(() => this.driver.pastRuns.noteOutsideChange());
  }

  /** Makes the selected instances run again, or marks them, and drives the run from here. */
  clear(runId: string, selection: Selection): Promise<Cleared> {
    return this.driver.loop.call(async () => {
      const { store, clock } = this.options;
      await this.driver.flush();
      const live = this.driver.runs.get(runId);
      if (!live) {
        const { record, dag, ...cleared } = await reopenRun(store, runId, selection, this.id, clock.now());
        if (cleared.anything) this.driver.takeOn(new LiveRun(record, dag, true));
        return cleared;
      }
      const cleared = await store.transaction((writing) =>
        clearInstances(writing, live.record.serial, live.graph, selection, clock.now()),
      );
      if (cleared.anything) await this.driver.reload(live);
      return cleared;
    });
  }

  /** Fails the runs and kills their tasks. Resolves to the ids of those that were under way here. */
  cancel(runIds: readonly string[], reason = CANCELLED): Promise<string[]> {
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

  /** Resolves once no run is left, those that tasks have triggered included, and no callback. */
  whenIdle(): Promise<void> {
    return this.driver.loop.unlessFailed((resolve) =>
      this.driver.loop.post(() => void this.driver.onIdle.push(resolve)),
    );
  }

  /** Starts nothing more, and resolves once the result of every running task is on disk. */
  drain(): Promise<void> {
    return this.driver.loop.unlessFailed((resolve) => this.driver.drain(resolve));
  }

  /** Kills what runs on this machine and records nothing more: another engine can take the runs up. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.driver.stop();
    await this.lock.release();
  }
}
