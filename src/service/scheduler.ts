import { assetsIn, isMet } from "../core/assets.js";
import { nextRun } from "../core/timetable/index.js";
import { updatedAssets } from "../engine/commit.js";
import type { Engine } from "../engine/engine.js";
import { Loop } from "../engine/loop.js";
import type { RunRequest } from "../engine/new-run.js";
import type { EngineOptions } from "../engine/options.js";
import { type Timer, Timers } from "../engine/timers.js";
import type { Dag } from "../model/dag.js";
import type { RunDates, ScheduleState } from "../model/records.js";
import type { Catalog, DeployedDag } from "./catalog.js";
import { patiently } from "./patiently.js";

/** Keeps a step short, so that the API answers while a whole fleet falls due. */
const DAGS_PER_STEP = 200;
const ASSET_EVENTS_PER_STEP = 1000;
const RETRY_AFTER_MS = 1000;
/** A date may have been filled while the DAG was paused. */
const BY_A_BACKFILL = { afterSerial: 0, by: ["backfill"] } as const;

export interface SchedulerParts extends Pick<EngineOptions, "store" | "clock" | "patience"> {
  readonly engine: Engine;
  readonly catalog: Catalog;
}

/** Hears how schedules fare. */
export interface ScheduleWatcher {
  /** A run is due, and `max_active_runs` holds it back. */
  held(dag: Dag, due: RunDates): void;
  /** It no longer is. */
  released(dagId: string): void;
  /** Not told of a DAG's first run, or its first since it was unpaused or edited. */
  created(dag: Dag, run: RunDates, last: RunDates): void;
}

/**
 * Creates runs when their time comes or their assets are updated. A DAG's place in its schedule is written
 * in the same transaction as its new runs, and only moves forward, so a time fires exactly once.
 */
export class Scheduler {
  private readonly loop = new Loop(() => this.step());
  private readonly timers: Timers;
  private readonly timerOf = new Map<string, Timer>();
  private readonly stirred = new Set<string>();
  /** DAGs with a run due that `max_active_runs` holds back. */
  private readonly held = new Set<string>();
  private readonly readersOf = new Map<string, Set<string>>();
  /** DAGs that were unpaused or edited since their last scheduled run. */
  private readonly resumed = new Set<string>();
  private watcher: ScheduleWatcher | undefined;
  private assetsMayHaveChanged = true;
  private readonly tryToSchedule: () => Promise<boolean>;
  private readonly detach: readonly (() => void)[];

  private constructor(
    private readonly parts: SchedulerParts,
    private readonly states: Map<string, ScheduleState>,
    private assetCursor: number,
  ) {
    const { catalog, engine, clock } = parts;
    this.timers = new Timers(clock, () => this.loop.wake());
    this.tryToSchedule = patiently(parts, async () => {
      if (this.assetsMayHaveChanged) await this.takeAssetEvents();
      await this.createDueRuns();
    });
    this.detach = [
      catalog.onChange((changed) => {
        for (const { dagId } of changed) this.resumed.add(dagId);
        this.review(changed);
      }),
      engine.observe((run, changes) => {
        if (run.hasEnded && this.held.has(run.dag.id)) this.stir(run.dag.id);
        if (updatedAssets(run, changes).length === 0) return;
        this.assetsMayHaveChanged = true;
        this.loop.wake();
      }),
    ];
  }

  static async create(parts: SchedulerParts): Promise<Scheduler> {
    const { dags, notes } = parts.store;
    const states = (await dags.list()).map(({ dagId, lastScheduled, updatedAssets }) => {
      return [dagId, { dagId, lastScheduled, updatedAssets }] as const;
    });
    return new Scheduler(parts, new Map(states), (await notes.get("assetCursor")) ?? 0);
  }

  /** Nothing is scheduled before this, so that a watcher misses nothing. */
  begin(): void {
    this.review([...this.parts.catalog.dags.values()]);
    this.loop.wake();
  }

  watch(watcher: ScheduleWatcher): () => void {
    this.watcher = watcher;
    return () => {
      this.watcher = undefined;
    };
  }

  get failure(): Promise<never> {
    return this.loop.failure;
  }

  async stop(): Promise<void> {
    for (const detach of this.detach) detach();
    await this.loop.stop();
    this.timers.disarm();
  }

  private review(changed: readonly DeployedDag[]): void {
    for (const { dagId, dag } of changed) {
      for (const uri of dag.schedule.kind === "assets" ? assetsIn(dag.schedule.condition) : []) {
        this.readersOf.set(uri, (this.readersOf.get(uri) ?? new Set()).add(dagId));
      }
      this.stir(dagId);
    }
  }

  private stir(dagId: string): void {
    this.stirred.add(dagId);
    this.loop.wake();
  }

  private async step(): Promise<void> {
    const { clock } = this.parts;
    this.timers.fireDue(clock.now());
    if (!(await this.tryToSchedule())) {
      this.timers.arm(clock.now() + RETRY_AFTER_MS);
      return;
    }
    if (this.stirred.size > 0 || this.assetsMayHaveChanged) this.loop.wake();
    this.timers.arm(Infinity);
  }

  /** As in Airflow, a paused DAG does not collect updates. */
  private async takeAssetEvents(): Promise<void> {
    const { store } = this.parts;
    this.assetsMayHaveChanged = false;
    try {
      const events = await store.assets.after(this.assetCursor, ASSET_EVENTS_PER_STEP);
      const cursor = events.at(-1)?.serial;
      if (cursor === undefined) return;
      const moved = new Map<string, ScheduleState>();
      for (const uri of new Set(events.map((event) => event.uri))) {
        for (const dagId of this.readersOf.get(uri) ?? []) {
          const state = moved.get(dagId) ?? this.stateOf(dagId);
          if (!this.activeDag(dagId) || state.updatedAssets.includes(uri)) continue;
          moved.set(dagId, { ...state, updatedAssets: [...state.updatedAssets, uri] });
        }
      }
      await store.transaction(async ({ dags, notes }) => {
        await dags.saveScheduleStates(moved.values());
        await notes.set("assetCursor", cursor);
      });
      this.assetCursor = cursor;
      this.assetsMayHaveChanged ||= events.length === ASSET_EVENTS_PER_STEP;
      for (const state of moved.values()) {
        this.states.set(state.dagId, state);
        this.stirred.add(state.dagId);
      }
    } catch (error) {
      this.assetsMayHaveChanged = true;
      throw error;
    }
  }

  private async createDueRuns(): Promise<void> {
    const now = this.parts.clock.now();
    const requests: RunRequest[] = [];
    const moved: ScheduleState[] = [];
    let looked = 0;
    for (const dagId of this.stirred) {
      if (looked++ === DAGS_PER_STEP) break;
      this.stirred.delete(dagId);
      this.held.delete(dagId);
      const due = this.dueRun(dagId, now);
      if (!this.held.has(dagId)) this.watcher?.released(dagId);
      if (!due) continue;
      requests.push(due.request);
      moved.push(due.state);
    }
    // Each is looked at again, whether or not this goes through: it may be due again, or needs its next timer.
    for (const { dagId } of moved) this.stirred.add(dagId);
    if (requests.length === 0) return;
    await this.parts.engine.createRuns(requests, ({ dags }) => dags.saveScheduleStates(moved));
    for (const state of moved) {
      const { dagId, lastScheduled: run } = state;
      const last = this.stateOf(dagId).lastScheduled;
      const dag = this.activeDag(dagId)?.dag;
      if (run !== last && !this.resumed.delete(dagId) && dag && run && last)
        this.watcher?.created(dag, run, last);
      this.states.set(dagId, state);
    }
  }

  /** The run to create now, if any. Otherwise arranges to look again when there may be one. */
  private dueRun(dagId: string, now: number): { request: RunRequest; state: ScheduleState } | undefined {
    const timer = this.timerOf.get(dagId);
    if (timer) this.timers.cancel(timer);
    this.timerOf.delete(dagId);
    const { dag, version } = this.activeDag(dagId) ?? {};
    if (!dag || !version) return undefined;
    const state = this.stateOf(dagId);
    const byTime = nextRun(dag, { last: state.lastScheduled ?? undefined, now });
    const timeHasCome = byTime !== undefined && byTime.runAfter <= now;
    if (
      !timeHasCome &&
      !(dag.schedule.kind === "assets" && isMet(dag.schedule.condition, state.updatedAssets))
    ) {
      if (byTime)
        this.timerOf.set(
          dagId,
          this.timers.add(byTime.runAfter, () => this.stirred.add(dagId)),
        );
      return undefined;
    }
    if (
      this.parts.engine.openRunCount(dagId) >= (dag.schedule.kind === "continuous" ? 1 : dag.maxActiveRuns)
    ) {
      this.held.add(dagId);
      if (timeHasCome && dag.schedule.kind !== "continuous") this.watcher?.held(dag, byTime);
      return undefined;
    }
    const common = { dag, version, versionIsStored: true };
    return timeHasCome
      ? {
          request: { ...common, ...byTime, type: "scheduled", unlessTaken: BY_A_BACKFILL },
          state: { ...state, lastScheduled: byTime },
        }
      : { request: { ...common, type: "asset_triggered" }, state: { ...state, updatedAssets: [] } };
  }

  private activeDag(dagId: string): DeployedDag | undefined {
    const deployed = this.parts.catalog.dags.get(dagId);
    return deployed?.paused === false && deployed.retiredAt === null ? deployed : undefined;
  }

  private stateOf(dagId: string): ScheduleState {
    return this.states.get(dagId) ?? { dagId, lastScheduled: null, updatedAssets: [] };
  }
}
