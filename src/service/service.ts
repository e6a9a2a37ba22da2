import type { Clock } from "../engine/clock.js";
import type { EngineOptions } from "../engine/options.js";
import { messageOf, UserError } from "../model/user-error.js";
import { BucketFollower } from "../project/bucket-follower.js";
import { type ServerSettings, serverSettings } from "../project/server-settings.js";
import type { Settings } from "../project/settings.js";
import type { Lock } from "../store/backend.js";
import type { Store } from "../store/store.js";
import { Catalog } from "./catalog.js";
import { Control } from "./control.js";
import { Leader } from "./leader.js";
import { LiveConfig } from "./live-config/index.js";
import type { Log } from "./log.js";
import { startUpkeep } from "./upkeep.js";

const RESTART_AFTER_MS = 1000;
const LONGEST_RESTART_WAIT_MS = 30_000;

/** All that `dagfleet serve` does, short of answering HTTP. */
export class Service {
  readonly store: Store;
  readonly clock: Clock;
  readonly catalog: Catalog;
  readonly control: Control;
  /** Absent for a moment after a failure, until the next has taken the runs up. */
  leader: Leader | undefined;
  /** Why no new work can start, while that is so. */
  trouble: string | undefined;
  config: LiveConfig | undefined;
  bucket: BucketFollower | undefined;
  private readonly leaderListeners = new Set<(leader: Leader) => void>();
  private readonly troubleListeners = new Set<() => void>();
  private supervision: Promise<void> = Promise.resolve();
  private stopping = false;
  private endWait = (): void => {};

  private constructor(
    readonly settings: Settings,
    private readonly options: EngineOptions,
    readonly log: Log,
    private readonly lock: Lock,
    private readonly server: ServerSettings,
  ) {
    this.store = options.store;
    this.clock = options.clock;
    this.catalog = new Catalog(this.store);
    this.control = new Control(this.store, this.clock);
  }

  static async start(
    settings: Settings,
    options: EngineOptions,
    log: Log,
    server = serverSettings(settings.server, {}, settings.env),
  ): Promise<Service> {
    const lock = await options.store.tryLock("scheduler");
    if (!lock) throw new UserError(`another dagfleet server is already using ${settings.home}`);
    const service = new Service(settings, options, log, lock, server);
    try {
      service.bucket = await BucketFollower.start(settings, options.clock, (fault) => log.error({}, fault));
      service.config = new LiveConfig(service);
      await service.config.start();
      service.supervision = service.supervise(await service.lead());
    } catch (error) {
      await service.stop();
      throw error;
    }
    return service;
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
    this.endWait();
    await this.bucket?.stop();
    await this.config?.stop();
    await this.leader?.stop();
    await this.supervision;
    await this.lock.release();
  }

  private async lead(): Promise<Leader> {
    const patience = { storeTrouble: (error: unknown) => this.noteTrouble(error) };
    const leader = await Leader.start(
      { ...this.options, patience },
      this.catalog,
      this.settings.bucket?.url ?? this.settings.dags,
      (starting) => startUpkeep(this, starting, this.server),
    );
    this.leader = leader;
    this.noteTrouble(undefined);
    for (const listener of this.leaderListeners) listener(leader);
    return leader;
  }

  /** A leader that fails is replaced: the store holds all that the next one needs. */
  private async supervise(first: Leader): Promise<void> {
    let leading = Promise.resolve(first);
    for (let wait = RESTART_AFTER_MS; ; wait = Math.min(wait * 2, LONGEST_RESTART_WAIT_MS)) {
      const since = this.clock.now();
      const error = await leading
        .then((leader) => (this.stopping ? undefined : leader.failure))
        .catch((cause) => cause);
      const { leader } = this;
      // Stopping the scheduler for a drain ends the wait too, and the engine must then go on.
      if (this.stopping && error !== undefined) return;
      this.leader = undefined;
      await leader?.stop();
      if (this.stopping) return;
      this.noteTrouble(error);
      if (this.clock.now() - since > LONGEST_RESTART_WAIT_MS) wait = RESTART_AFTER_MS;
      await this.pause(wait);
      if (this.stopping) return;
      leading = this.lead();
    }
  }

  private pause(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.clock.setAlarm(this.clock.now() + milliseconds, resolve);
      this.endWait = () => {
        cancel();
        resolve();
      };
    });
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
