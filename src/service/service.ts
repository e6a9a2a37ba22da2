import { type Clock, sleepUntil } from "../engine/clock.js";
import type { EngineOptions } from "../engine/options.js";
import { messageOf, UserError } from "../model/user-error.js";
import { BucketFollower } from "../project/bucket-follower.js";
import { requireDags } from "../project/load-project.js";
import { type ServerSettings, serverSettings } from "../project/server-settings.js";
import type { Settings } from "../project/settings.js";
import { LeaseLost } from "../store/postgres/faults.js";
import type { Store } from "../store/store.js";
import { Catalog } from "./catalog.js";
import { Control } from "./control.js";
import { Leader } from "./leader.js";
import { LiveConfig } from "./live-config/index.js";
import type { Log } from "./log.js";
import { Term } from "./term.js";
import { startUpkeep } from "./upkeep.js";

const TRY_TO_LEAD_EVERY_MS = 250;
const RESTART_AFTER_MS = 1000;
const LONGEST_RESTART_WAIT_MS = 30_000;

/** All that `dagfleet serve` does, short of answering HTTP. */
export class Service {
  readonly store: Store;
  readonly clock: Clock;
  readonly catalog: Catalog;
  readonly control: Control;
  /** Absent on a standby, and for a moment after a failure, until the next has taken the runs up. */
  leader: Leader | undefined;
  /** Why no new work can start, while that is so. */
  trouble: string | undefined;
  config: LiveConfig | undefined;
  bucket: BucketFollower | undefined;
  private readonly leaderListeners = new Set<(leader: Leader) => void>();
  private readonly troubleListeners = new Set<() => void>();
  private supervision: Promise<void> = Promise.resolve();
  private term: Term | undefined;
  private stopping = false;
  private readonly stopped = new AbortController();
  private readonly stopWatching: () => void;

  private constructor(
    readonly settings: Settings,
    private readonly options: EngineOptions,
    readonly log: Log,
    private readonly server: ServerSettings,
  ) {
    // Whoever calls the API hears of an outage at once. Only the leader's own work waits for its end.
    this.store = options.store.under({ patienceMs: 0, signal: this.stopped.signal });
    this.clock = options.clock;
    this.catalog = new Catalog(this.store);
    this.control = new Control(this.store, this.clock);
    this.stopWatching = this.store.watchReach((fault) => this.noteTrouble(fault));
  }

  /** Resolves once it leads, or stands by for the server that does. */
  static async start(
    settings: Settings,
    options: EngineOptions,
    log: Log,
    server = serverSettings(settings.server, {}, settings.env),
  ): Promise<Service> {
    const service = new Service(settings, options, log, server);
    try {
      await service.begin();
    } catch (error) {
      await service.stop();
      throw error;
    }
    service.supervision = service.supervise();
    return service;
  }

  get role(): "leader" | "standby" {
    return this.leader ? "leader" : "standby";
  }

  /** Calls `listener` with the present leader, and with each that replaces it. */
  onLeader(listener: (leader: Leader) => void): void {
    this.leaderListeners.add(listener);
    if (this.leader) listener(this.leader);
  }

  /** Calls `listener` whenever `trouble` changes. */
  onTrouble(listener: () => void): void {
    this.troubleListeners.add(listener);
  }

  /** Starts nothing more, and resolves once the running tasks have ended. */
  async drain(): Promise<void> {
    this.stopping = true;
    await this.leader?.drain().catch(() => {});
  }

  /** Tasks that are still running are killed, and run again after the next start. */
  async stop(): Promise<void> {
    this.stopping = true;
    this.stopped.abort();
    this.stopWatching();
    await this.bucket?.stop();
    await this.stopLeading();
    await this.supervision;
    // It may have been in the middle of taking over.
    await this.stopLeading();
    await this.term?.end();
  }

  private async begin(): Promise<void> {
    const { store, settings, clock, log } = this;
    if (store.isShared) await store.checkKey();
    this.term = await Term.begin(store);
    if (!this.term && !store.isShared)
      throw new UserError(`another dagfleet server is already using ${settings.home}`);
    this.bucket = await BucketFollower.start(settings, clock, (fault) => log.error({}, fault));
    if (this.term) {
      await this.followFolder(this.term);
      await this.lead(this.term);
      return;
    }
    if (!settings.bucket) await requireDags(settings);
    await this.catalog.refresh();
    log.info({}, "Another server leads, so this one stands by.");
  }

  private async followFolder({ store }: Term): Promise<void> {
    const { settings, catalog, clock, log, bucket } = this;
    const config = new LiveConfig({ settings, store, catalog, clock, log, bucket });
    this.config = config;
    await config.start();
  }

  private async lead({ store }: Term): Promise<Leader> {
    const patience = { storeTrouble: (error: unknown) => this.noteTrouble(error) };
    const leader = await Leader.start(
      { ...this.options, store, patience },
      this.catalog,
      this.settings.bucket?.url ?? this.settings.dags,
      (starting) => startUpkeep(this, starting, this.server),
    );
    this.leader = leader;
    this.noteTrouble(undefined);
    for (const listener of this.leaderListeners) listener(leader);
    return leader;
  }

  /** A leader that fails is replaced, here or by a standby: the store holds all that the next one needs. */
  private async supervise(): Promise<void> {
    for (let wait = RESTART_AFTER_MS; ; wait = Math.min(wait * 2, LONGEST_RESTART_WAIT_MS)) {
      const since = this.clock.now();
      const error = await this.leadWhenFree().catch((cause) => cause);
      // Stopping the scheduler for a drain ends the wait too, and the engine must then go on.
      if (this.stopping) return;
      await this.stepDown();
      if (this.stopping) return;
      if (error instanceof LeaseLost) this.log.warn({}, `This server stands by: ${error.message}.`);
      else this.noteTrouble(error);
      if (error instanceof LeaseLost || this.clock.now() - since > LONGEST_RESTART_WAIT_MS)
        wait = RESTART_AFTER_MS;
      await this.pause(wait);
    }
  }

  /** Rejects with what ends the lead. */
  private async leadWhenFree(): Promise<void> {
    while (!this.term && !this.stopping) await this.standBy();
    const { term } = this;
    if (!term || this.stopping) return;
    // Work goes on with what the last leader deployed, while the folder is read.
    if (!this.config) await this.catalog.refresh();
    const leader = this.leader ?? (await this.lead(term));
    if (!this.config && !this.stopping) await this.followFolder(term);
    if (!this.stopping) await Promise.race([leader.failure, term.loss]);
  }

  private async standBy(): Promise<void> {
    try {
      this.term = await Term.begin(this.store);
      this.noteTrouble(undefined);
    } catch (error) {
      this.noteTrouble(error);
    }
    if (this.term) this.log.info({}, "No other server leads, so this one takes over.");
    else if (!this.stopping) await this.pause(TRY_TO_LEAD_EVERY_MS);
  }

  /** Where there may be a standby, it gets its chance: the fault may be this machine's. */
  private async stepDown(): Promise<void> {
    const { leader, term } = this;
    if (!this.store.isShared) {
      this.leader = undefined;
      return leader?.stop();
    }
    await this.stopLeading();
    this.term = undefined;
    await term?.end();
    // Another may have deployed meanwhile. If the database is away, its bell rings when it is back.
    await this.catalog.refresh().catch(() => {});
  }

  private async stopLeading(): Promise<void> {
    const { config, leader, term } = this;
    this.config = this.leader = undefined;
    term?.stopWaiting();
    await Promise.all([config?.stop(), leader?.stop()]);
  }

  private pause(milliseconds: number): Promise<void> {
    return sleepUntil(this.clock, this.clock.now() + milliseconds, this.stopped.signal);
  }

  private noteTrouble(error: unknown): void {
    const cause = this.store.isPassingFault(error)
      ? "the database cannot be written"
      : "the engine has failed";
    const trouble =
      error === undefined ? undefined : `No new work can start: ${cause} (${messageOf(error)}).`;
    if (trouble === this.trouble) return;
    this.trouble = trouble;
    for (const listener of this.troubleListeners) listener();
    if (trouble)
      this.log.error({ err: error }, `${trouble} dagfleet keeps trying, and carries on by itself.`);
    else this.log.info({}, "Work has resumed.");
  }
}
