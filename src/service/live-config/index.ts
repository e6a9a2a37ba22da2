import { projectOf } from "../../compile/index.js";
import type { Clock } from "../../engine/clock.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { messageOf } from "../../model/user-error.js";
import type { BucketFollower } from "../../project/bucket-follower.js";
import { CONFIG_FILE } from "../../project/config-file.js";
import { serverSettings } from "../../project/server-settings.js";
import type { Settings } from "../../project/settings.js";
import type { Store } from "../../store/store.js";
import type { Catalog, Deployable } from "../catalog.js";
import { answerConfigRequests } from "../config-requests.js";
import type { Log } from "../log.js";
import { RowFunctions } from "./row-functions.js";
import { SnapshotAges } from "./snapshot-ages.js";
import { type Findings, notice, StatusBoard } from "./status.js";
import { WorkshopThread } from "./thread.js";
import { Watcher } from "./watcher.js";
import type { Look } from "./workshop.js";

export interface LiveConfigParts {
  readonly settings: Settings;
  readonly store: Store;
  readonly catalog: Catalog;
  readonly clock: Clock;
  readonly log: Log;
  readonly bucket?: BucketFollower;
}

/** One save makes several events. */
const GATHER_MS = 25;
const DEFINITIONS_PER_MESSAGE = 500;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;

/** Keeps what is deployed in step with the files. Only the server that holds the scheduler's lock has one. */
export class LiveConfig {
  readonly thread: WorkshopThread;
  isStopped = false;
  private readonly watcher = new Watcher(() => this.lookAt(this.parts.clock.now() + GATHER_MS));
  private readonly functions: RowFunctions;
  private readonly ages: SnapshotAges;
  private readonly board: StatusBoard;
  private readonly settleMs: number;
  private verdict: Findings["verdict"] | undefined;
  private mustJudge = true;
  private lastLook: Look | undefined;
  private settingsAtStart: readonly string[] | undefined;
  private alarm: { readonly time: number; readonly cancel: () => void } | undefined;
  private lastWork: Promise<unknown> = Promise.resolve();
  private isLookQueued = false;
  private failures = 0;
  /** The copy of a bucket may be older than what is deployed, until it has been whole once. */
  private isCopyTrusted = false;
  private stopFollowing: (() => void) | undefined;
  private stopAnswering = (): void => {};

  constructor(readonly parts: LiveConfigParts) {
    const { settings, store, catalog, clock, log } = parts;
    const { dags, dagsFolder, settingsFiles, env, python } = settings;
    const project = {
      ...projectOf({ ...settings, env: { ...env } }, dagsFolder),
      copyOf: settings.bucket?.url,
    };
    this.settleMs = serverSettings(settings.server, {}, env).settleSeconds * 1000;
    this.thread = new WorkshopThread(
      { dags, project, python, settingsFiles, settleMs: this.settleMs },
      catalog,
    );
    this.functions = new RowFunctions(project, python, clock, () => this.lookAt(clock.now()));
    this.ages = new SnapshotAges(store, project.home);
    this.board = new StatusBoard(store, project, log);
  }

  /** Resolves once what the folder holds now is deployed. */
  async start(): Promise<void> {
    await this.ages.dropOutdated();
    await Promise.all([this.thread.call("look", this.parts.clock.now()), this.parts.catalog.refresh()]);
    this.stopFollowing = this.parts.bucket?.onFaults(() => this.lookAt(this.parts.clock.now()));
    await this.catchUp();
    this.stopAnswering = await answerConfigRequests(this);
    if (this.isStopped) this.stopAnswering();
  }

  /** Looks at the files now, and waits for those that settle in the usual time. */
  async catchUp(): Promise<void> {
    const { clock } = this.parts;
    await this.parts.bucket?.catchUp();
    let deadline: number | undefined;
    for (;;) {
      const { nextLookAt } = await this.inTurn(() => this.step());
      deadline ??= clock.now() + this.settleMs + FIRST_RETRY_MS;
      if (nextLookAt === undefined || Math.max(nextLookAt, clock.now()) > deadline) return;
      await new Promise<void>((resolve) => clock.setAlarm(nextLookAt + 1, resolve));
    }
  }

  /** Nothing is deployed while `work` lasts, except by its own steps. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.lastWork.then(work);
    this.lastWork = done.catch(() => {});
    return done;
  }

  /**
   * A look at the files, and the deployment of what has settled. Call it in a turn. `whole` is the digest of a
   * file that this server has just written, which need not wait.
   */
  async step(whole?: string): Promise<Look> {
    const { store, clock } = this.parts;
    try {
      const look = await this.look(whole);
      if (this.isStopped) return look;
      this.lastLook = look;
      if (this.watcher.follow(look.watches) && look.nextLookAt === undefined) this.lookAt(clock.now());
      if (look.nextLookAt !== undefined) this.lookAt(look.nextLookAt + 1);
      this.functions.follow(look.sources);
      await this.ages.note(look.sources.map(({ snapshot }) => snapshot));
      const confirmed = (await store.notes.get("confirmedChanges")) ?? [];
      this.isCopyTrusted ||= !this.parts.bucket?.faults.length;
      if (this.isCopyTrusted && (this.mustJudge || confirmed.length > 0)) await this.deploy(confirmed);
      // Until every file is read, what is held would seem to have been undone.
      if (!look.isPartial) await this.publish(confirmed);
      this.failures = 0;
      return look;
    } catch (error) {
      await this.noteFailure(error);
      throw error;
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.alarm?.cancel();
    this.stopAnswering();
    this.stopFollowing?.();
    this.watcher.stop();
    await Promise.all([this.functions.stop(), this.thread.stop()]);
    await this.lastWork;
  }

  /** What needs no more time is compiled by one look, and taken in by a second. */
  private async look(whole: string | undefined): Promise<Look> {
    const { clock } = this.parts;
    const first = await this.thread.call("look", clock.now(), whole);
    this.mustJudge ||= first.isNews;
    if ((first.nextLookAt ?? Infinity) > clock.now()) return first;
    const second = await this.thread.call("look", clock.now(), whole);
    this.mustJudge ||= second.isNews;
    return second;
  }

  private lookAt(time: number): void {
    if (this.isStopped || (this.alarm && this.alarm.time <= time)) return;
    this.alarm?.cancel();
    const cancel = this.parts.clock.setAlarm(time, () => {
      this.alarm = undefined;
      if (this.isLookQueued) return;
      this.isLookQueued = true;
      // A step that fails has said so, and arranged the next.
      this.inTurn(() => {
        this.isLookQueued = false;
        return this.step();
      }).catch(() => {});
    });
    this.alarm = { time, cancel };
  }

  private async deploy(confirmed: readonly string[]): Promise<void> {
    const { catalog, store, clock, log } = this.parts;
    const { changed, retired, held, report } = await this.thread.call("judge", confirmed);
    const live: Deployable[] = [];
    for (let taken = 0; taken < changed; taken += DEFINITIONS_PER_MESSAGE)
      live.push(...(await this.thread.call("take", DEFINITIONS_PER_MESSAGE)));
    if (live.length < changed) throw new Error("the compiling thread has ended");
    const added = live.filter(({ dag }) => catalog.dags.get(dag.id)?.retiredAt !== null).length;
    await catalog.deploy(live, retired, clock.now(), store);
    this.verdict = { held, report };
    this.mustJudge = false;
    if (changed + retired.length > 0)
      log.info({ added, changed: changed - added, retired: retired.length }, "Deployed.");
  }

  private async publish(judged: readonly string[], more: readonly Diagnostic[] = []): Promise<void> {
    const { verdict, lastLook, functions } = this;
    if (!verdict || !lastLook) return;
    const findings = {
      verdict,
      functions,
      settling: lastLook.settling,
      notices: [...more, ...this.notices(lastLook)],
    };
    await this.board.publish(findings, judged, this.parts.clock.now());
  }

  private notices({ settingsDigests }: Look): Diagnostic[] {
    this.settingsAtStart ??= settingsDigests;
    const notices = this.parts.settings.settingsFiles
      .filter((_, index) => settingsDigests[index] !== this.settingsAtStart?.[index])
      .map((file) =>
        notice("warning", file, `${CONFIG_FILE} has changed, and takes effect only after a restart.`),
      );
    for (const fault of this.parts.bucket?.faults ?? [])
      notices.push(
        notice("error", this.parts.settings.dags, `${fault}.`, "What is deployed stays as it is."),
      );
    const { fault } = this.watcher;
    if (!fault) return notices;
    const hint = "Until that is mended, POST /api/v1/config/reload after each change.";
    return [...notices, notice("error", fault.folder, `Changes here go unseen: ${fault.cause}.`, hint)];
  }

  private async noteFailure(error: unknown): Promise<void> {
    const { clock, log, settings } = this.parts;
    if (this.isStopped) return;
    this.mustJudge = true;
    this.lookAt(clock.now() + Math.min(FIRST_RETRY_MS * 2 ** this.failures, LONGEST_RETRY_MS));
    if (this.failures++ > 0) return;
    const message = `Changes cannot be deployed: ${messageOf(error)}. dagfleet keeps trying.`;
    await this.publish([], [notice("error", settings.dags, message)]).catch(() =>
      log.error({ err: error }, message),
    );
  }
}
