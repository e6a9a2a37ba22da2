import { hostname } from "node:os";
import { Engine } from "../engine/engine.js";
import { Loop } from "../engine/loop.js";
import type { EngineOptions } from "../engine/options.js";
import { isAlive } from "../engine/stored-runs.js";
import type { RunRecord } from "../model/records.js";
import { chunks } from "../store/bulk.js";
import type { Store } from "../store/store.js";
import type { Catalog, DeployedDag } from "./catalog.js";
import type { Duty } from "./duty.js";
import { answerMail, mayBringMail } from "./mailbox.js";
import { patiently } from "./patiently.js";
import { Scheduler } from "./scheduler.js";

const RUNS_PER_TAKE_OVER = 500;
const RETRY_AFTER_MS = 1000;
const WATCH_OTHERS_EVERY_MS = 2000;

/** The work that only one server does at a time: it fires schedules, and drives every run that has no driver. */
export class Leader {
  /** Rejects when a part can go no further, or is stopped. */
  readonly failure: Promise<never>;
  private readonly errands = new Loop(() => this.runErrands());
  private duties: readonly Duty[] = [];
  private readonly tryErrands: () => Promise<boolean>;
  /** A `dagfleet run` that began before this server may end a task or be killed, and nothing announces that. */
  private othersDrive = false;
  private cancelAlarm = (): void => {};
  private stopListening = (): void => {};

  private constructor(
    private readonly options: EngineOptions,
    private readonly catalog: Catalog,
    readonly engine: Engine,
    readonly scheduler: Scheduler,
  ) {
    this.tryErrands = patiently(options, () => this.seeToStore());
    this.failure = Promise.race([engine.failure, scheduler.failure, this.errands.failure]);
    this.failure.catch(() => {});
  }

  /** The caller holds the scheduler's lock, and has brought the catalog up to date. */
  static async start(
    given: EngineOptions,
    catalog: Catalog,
    dags: string,
    startDuties: (leader: Leader) => Promise<Duty[]> = async () => [],
  ): Promise<Leader> {
    const find = async (dagId: string): Promise<DeployedDag | undefined> => {
      const deployed = catalog.dags.get(dagId);
      return deployed?.retiredAt === null ? deployed : undefined;
    };
    const engine = await Engine.start({ ...given, dags: { ...given.dags, find } });
    const { store } = engine;
    const options = { ...given, store };
    let leader: Leader | undefined;
    try {
      await store.notes.set("leader", { engineId: engine.id, dags, host: hostname() });
      // Before any is scheduled, so that they count against `max_active_runs`.
      const othersDrive = await takeOverAbandoned(store, engine, catalog);
      const scheduler = await Scheduler.create({ ...options, engine, catalog });
      leader = new Leader(options, catalog, engine, scheduler);
      leader.othersDrive = othersDrive;
      const { errands } = leader;
      leader.stopListening = await store.bell.listen((news) => mayBringMail(news) && errands.wake());
      leader.duties = await startDuties(leader);
      scheduler.begin();
      errands.wake();
      return leader;
    } catch (error) {
      await (leader ?? engine).stop();
      throw error;
    }
  }

  /** Starts nothing more, and resolves once the running tasks have ended. */
  async drain(): Promise<void> {
    await this.scheduler.stop();
    await this.engine.drain();
  }

  async stop(): Promise<void> {
    this.stopListening();
    // The engine goes first: the others may be waiting on it.
    await this.engine.stop();
    await Promise.all([
      this.errands.stop(),
      this.scheduler.stop(),
      ...this.duties.map((duty) => duty.stop()),
    ]);
    this.cancelAlarm();
  }

  private async runErrands(): Promise<void> {
    const { clock } = this.options;
    this.cancelAlarm();
    const wentThrough = await this.tryErrands();
    if (wentThrough && !this.othersDrive) return;
    const wait = wentThrough ? WATCH_OTHERS_EVERY_MS : RETRY_AFTER_MS;
    this.cancelAlarm = clock.setAlarm(clock.now() + wait, () => this.errands.wake());
  }

  /** Sees to what other processes have left in the store. */
  private async seeToStore(): Promise<void> {
    const { engine, catalog } = this;
    const { store } = this.options;
    await catalog.refresh();
    await takeOver(engine, catalog, await store.runs.unfinished({ unowned: true }));
    // A command on another machine may have started its own engine while no server led.
    this.othersDrive ||= store.isShared && (await store.runs.anyOwnedByOthers(engine.id));
    if (this.othersDrive) {
      this.othersDrive = await takeOverAbandoned(store, engine, catalog);
      engine.reviewPast();
    }
    await answerMail(store, engine);
  }
}

/**
 * Resolves to whether other processes still drive any runs. A run of a DAG that was never deployed here is
 * left alone: it came from another folder, whose code this server lacks.
 */
async function takeOverAbandoned(store: Store, engine: Engine, catalog: Catalog): Promise<boolean> {
  const runs = (await store.runs.unfinished()).filter(
    ({ dagId, owner }) => owner !== engine.id && catalog.dags.has(dagId),
  );
  const living = new Set<string | null>();
  for (const owner of new Set(runs.map((run) => run.owner))) {
    if (owner !== null && (await isAlive(store, owner))) living.add(owner);
  }
  await takeOver(
    engine,
    catalog,
    runs.filter(({ owner }) => !living.has(owner)),
  );
  return living.size > 0;
}

async function takeOver(engine: Engine, { dags }: Catalog, runs: readonly RunRecord[]): Promise<void> {
  for (const chunk of chunks(runs, RUNS_PER_TAKE_OVER)) {
    await engine.takeOver(chunk, ({ dagId, version }) => {
      const deployed = dags.get(dagId);
      return deployed?.version === version ? deployed.dag : undefined;
    });
  }
}
