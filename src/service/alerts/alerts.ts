import type { Clock } from "../../engine/clock.js";
import { CANCELLED } from "../../engine/engine.js";
import { Loop } from "../../engine/loop.js";
import { Timers } from "../../engine/timers.js";
import type { Alert } from "../../model/alert.js";
import type { Dag } from "../../model/dag.js";
import type { RunRecord } from "../../model/records.js";
import { messageOf } from "../../model/user-error.js";
import { RunReport, withoutKey } from "../../project/run-report.js";
import { pacer } from "../../store/pace.js";
import type { Store } from "../../store/store.js";
import type { Duty } from "../duty.js";
import type { Leader } from "../leader.js";
import type { Log } from "../log.js";
import { digestOf } from "./digest.js";
import { Lateness } from "./lateness.js";

/** A digest waits for a quiet `digest_window`, but no longer than this many. */
const MOST_WINDOWS = 6;
const CALL_TIMEOUT_MS = 10_000;
const LONGEST_RETRY_MS = 600_000;
/** The oldest are dropped past this, should the webhook stay down. */
const MOST_PENDING = 100_000;

export interface AlertParts {
  readonly store: Store;
  readonly clock: Clock;
  readonly log: Log;
  readonly leader: Leader;
}

export interface AlertSettings {
  readonly webhook: string;
  readonly digestSeconds: number;
  readonly lateAfterSeconds?: number;
}

/** Tells a webhook of failed, late and missed runs. What happens together is sent together. */
export class Alerts implements Duty {
  private readonly loop = new Loop(() => this.step());
  private readonly timers: Timers;
  private readonly stopping = new AbortController();
  private readonly detach: readonly (() => void)[];
  private readonly failedRuns: string[] = [];
  /** What the last server left unsent. A run that is still late is noticed again, and must count once. */
  private readonly inherited: Set<string>;
  private pending: Alert[] = [];
  /** The end of the last failed run in `pending`. */
  private reached = 0;
  /** Whether the store has the late and missed runs that `pending` does. */
  private isSaved = true;
  private firstAt = Infinity;
  private lastAt = 0;
  private retry = { at: 0, waitMs: 0 };

  private constructor(
    private readonly parts: AlertParts,
    private readonly settings: AlertSettings,
    unsent: readonly Alert[],
  ) {
    const { clock, leader } = parts;
    this.timers = new Timers(clock, () => this.loop.wake());
    for (const alert of unsent) this.add(alert);
    this.inherited = new Set(unsent.map(identityOf));
    const lateness = new Lateness({
      timers: this.timers,
      wake: () => this.loop.wake(),
      since: clock.now(),
      lateAfterSeconds: settings.lateAfterSeconds,
      raise: (dag, alert) => this.raise(dag, alert),
    });
    for (const run of leader.engine.liveRuns.values()) lateness.noteRun(run);
    this.detach = [
      leader.scheduler.watch(lateness),
      leader.engine.observe((run) => {
        lateness.noteRun(run);
        if (run.record.state !== "failed") return;
        this.failedRuns.push(run.record.id);
        this.loop.wake();
      }),
    ];
    this.loop.failure.catch((error) => {
      if (!this.stopping.signal.aborted) parts.log.error({ err: error }, "Alerts have stopped.");
    });
  }

  /** What the last server did not get to report is reported now. */
  static async start(parts: AlertParts, settings: AlertSettings): Promise<Alerts> {
    const { store, clock } = parts;
    const reportedUntil = await store.notes.get("failuresReportedUntil");
    if (reportedUntil === undefined) await store.notes.set("failuresReportedUntil", clock.now() - 1);
    const alerts = new Alerts(parts, settings, (await store.notes.get("unsentAlerts")) ?? []);
    for (const { id } of await store.failures.runsSince((reportedUntil ?? clock.now()) + 1))
      alerts.failedRuns.push(id);
    alerts.loop.wake();
    return alerts;
  }

  async stop(): Promise<void> {
    for (const detach of this.detach) detach();
    this.stopping.abort();
    await this.loop.stop();
    this.timers.disarm();
  }

  private raise(dag: Dag, finding: Pick<Alert, "kind" | "reason" | "runId">): void {
    const alert = { ...finding, dagId: dag.id, fleet: dag.fleet?.template };
    if (this.inherited.delete(identityOf(alert))) return;
    if (alert.kind !== "failed") this.isSaved = false;
    this.add(alert);
    this.loop.wake();
  }

  private add(alert: Alert): void {
    this.pending.push(alert);
    this.lastAt = this.parts.clock.now();
    this.firstAt = Math.min(this.firstAt, this.lastAt);
  }

  private get sendAt(): number {
    const windowMs = this.settings.digestSeconds * 1000;
    if (this.pending.length === 0) return Infinity;
    return Math.max(this.retry.at, Math.min(this.lastAt + windowMs, this.firstAt + MOST_WINDOWS * windowMs));
  }

  private async step(): Promise<void> {
    const { clock, store, log } = this.parts;
    this.timers.fireDue(clock.now());
    try {
      const pace = pacer();
      for (const id of new Set(this.failedRuns.splice(0))) {
        const run = await store.runs.find(id);
        if (run?.state === "failed" && run.error !== CANCELLED) await this.raiseFailure(run);
        await pace();
      }
      await this.save();
      if (clock.now() >= this.sendAt) await this.send();
    } catch (error) {
      const waitMs = Math.min(Math.max(this.retry.waitMs * 2, 5000), LONGEST_RETRY_MS);
      this.retry = { at: clock.now() + waitMs, waitMs };
      this.pending = this.pending.slice(-MOST_PENDING);
      // The URL is often a secret, so it is never logged.
      const cause = messageOf((error as Error).cause ?? error);
      if (!this.stopping.signal.aborted)
        log.warn({ cause, retry_in_s: waitMs / 1000 }, "Could not send an alert.");
    }
    this.timers.arm(this.sendAt);
  }

  private async raiseFailure(run: RunRecord): Promise<void> {
    const report = await RunReport.of(this.parts.store, run);
    const [first] = await report.failures(0);
    const reason = run.error ?? (first ? `${first.id}: ${first.error}` : "failed");
    this.raise(report.dag, {
      kind: "failed",
      runId: run.id,
      reason: withoutKey(reason, report.dag.fleet?.key ?? null),
    });
    this.reached = Math.max(this.reached, run.endedAt as number);
  }

  /** A store that cannot be written must not hold an alert back. */
  private async save(): Promise<void> {
    if (this.isSaved) return;
    this.isSaved = true;
    const unsent = this.pending.filter(({ kind }) => kind !== "failed");
    await this.parts.store.notes.set("unsentAlerts", unsent).catch(() => {
      this.isSaved = false;
    });
  }

  private async send(): Promise<void> {
    const { length } = this.pending;
    const response = await fetch(this.settings.webhook, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(digestOf(this.pending)),
      redirect: "error",
      signal: AbortSignal.any([this.stopping.signal, AbortSignal.timeout(CALL_TIMEOUT_MS)]),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`the webhook answered ${response.status}`);
    if (this.pending.splice(0, length).some(({ kind }) => kind !== "failed")) this.isSaved = false;
    this.firstAt = this.pending.length > 0 ? this.lastAt : Infinity;
    this.retry = { at: 0, waitMs: 0 };
    if (this.reached > 0) await this.parts.store.notes.set("failuresReportedUntil", this.reached);
    await this.save();
  }
}

function identityOf({ kind, dagId, runId, reason }: Alert): string {
  return JSON.stringify([kind, dagId, runId, reason]);
}
