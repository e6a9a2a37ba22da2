import { Crew } from "../core/dispatch/crew.js";
import { Dispatcher } from "../core/dispatch/dispatcher.js";
import { Run } from "../core/run/run.js";
import type { Executor, ExecutorListener } from "../execute/executor.js";
import type { Attempt, Outcome } from "../model/attempt.js";
import type { RunChanges } from "../model/records.js";
import { UserError } from "../model/user-error.js";
import { Admission } from "./admission.js";
import { Callbacks } from "./callbacks.js";
import { commitRuns } from "./commit.js";
import { expand } from "./expansion.js";
import { Flights } from "./flights.js";
import { hostOf, storedState } from "./hosts.js";
import type { Interruption, LiveRun } from "./live-run.js";
import { Loop } from "./loop.js";
import type { EngineOptions } from "./options.js";
import type { OtherRuns } from "./other-runs.js";
import { PastRuns } from "./past-runs.js";
import { answersFor } from "./queries.js";
import { Timers } from "./timers.js";

/** Keeps a step short when a whole fleet starts at once. */
const RUN_STARTS_PER_STEP = 100;

/** Hears of each run that a commit changed, once the change is on disk. */
export type RunObserver = (run: LiveRun, changes: RunChanges | undefined) => void;

/**
 * Moves runs along. Each step takes the events that have come, asks `core` what follows, commits
 * once, and only then starts anything. Its methods may be called only from within `loop`.
 */
export class Driver {
  readonly loop = new Loop(() => this.step());
  readonly runs = new Map<string, LiveRun>();
  readonly observers = new Set<RunObserver>();
  readonly admission = new Admission();
  readonly dispatcher: Dispatcher;
  readonly flights: Flights;
  readonly pastRuns: PastRuns;
  private readonly callbacks = new Callbacks(() => this.flights.newToken());
  private readonly timers: Timers;
  private readonly executor: Executor;
  /** Runs with consequences still to be drawn. */
  private readonly stirred = new Set<LiveRun>();
  private readonly uncommitted = new Set<LiveRun>();
  /** The tokens of results that the next commit holds. */
  private readonly landed: number[] = [];
  readonly onIdle: (() => void)[] = [];
  private onDrained: (() => void) | undefined;
  private stopping = false;

  constructor(
    readonly options: EngineOptions,
    engineId: string,
    otherRuns: OtherRuns,
  ) {
    const { clock, store, patience } = options;
    this.timers = new Timers(clock, () => this.loop.wake());
    this.pastRuns = new PastRuns(store, clock, ({ id }) => patience !== undefined || this.runs.has(id));
    const listener: ExecutorListener = {
      started: (token) => this.loop.post(() => this.flights.started(token, clock.now())),
      finished: (token, outcome) => this.loop.post(() => this.finished(token, outcome)),
      offered: (offers) => this.loop.post(() => this.dispatcher.crew?.update(offers)),
      askFor: (token) => {
        const { run, instance } = this.flights.find(token) ?? {};
        if (run && instance) return answersFor(options, otherRuns, run.record, instance);
        const call = this.callbacks.find(token);
        if (call) return answersFor(options, otherRuns, call.run.record, call);
        return () => Promise.reject(new UserError("this try has been stopped"));
      },
    };
    this.executor = options.createExecutor(listener, engineId, store);
    this.dispatcher = new Dispatcher(options.capacity, this.executor.remote && new Crew());
    this.flights = new Flights(this.dispatcher, this.executor, this.timers);
  }

  takeOn(run: LiveRun): void {
    this.runs.set(run.record.id, run);
    this.admission.add(run);
    // A run that is waiting for this one's past may have to make way for it.
    for (const held of this.pastRuns.heldRuns(run.dag.id)) this.stirred.add(held);
  }

  /** Ends a run now, and kills its tasks. */
  interrupt(run: LiveRun, interruption: Interruption): void {
    if (run.hasEnded) return;
    run.interruption = interruption;
    this.conclude(run, "failed");
  }

  /** Takes up a run's records again after they were edited in the store. Attempts that are still wanted go on. */
  async reload(run: LiveRun): Promise<void> {
    run.hasHistory = true;
    this.pastRuns.noteCommit(run, undefined);
    if (!run.machine) return;
    this.abandonMachine(run);
    await this.buildMachine(run);
    await this.settle();
    this.flights.cancelDisowned(run);
  }

  /** Draws every consequence of what has happened, and writes it. */
  async flush(): Promise<void> {
    await this.settle();
    await this.commit();
  }

  wakeAt(run: LiveRun, time: number, wake: () => void): void {
    const timer = this.timers.add(time, () => {
      run.timers.delete(timer);
      this.stirred.add(run);
      wake();
    });
    run.timers.add(timer);
  }

  drain(onDrained: () => void): void {
    this.onDrained = onDrained;
    this.loop.wake();
  }

  /** May be called from anywhere. */
  async stop(): Promise<void> {
    this.stopping = true;
    await this.loop.stop();
    this.timers.disarm();
    await this.executor.stop();
  }

  private finished(token: number, outcome: Outcome): void {
    if (this.executor.remote) this.landed.push(token);
    const { run, instance } = this.flights.land(token, outcome, this.options.clock.now()) ?? {};
    if (run && instance) {
      this.callbacks.afterTry(run, instance);
      this.stirred.add(run);
    }
    const calledBack = run ? undefined : this.callbacks.finished(token);
    if (calledBack?.hasEnded && this.runs.get(calledBack.record.id) !== calledBack) this.letGo(calledBack);
  }

  private async step(): Promise<void> {
    const { clock } = this.options;
    const draining = this.onDrained !== undefined;
    this.timers.fireDue(clock.now());
    const admitted = draining ? [] : this.admission.take(RUN_STARTS_PER_STEP);
    for (const run of admitted) await this.start(run);
    await this.settle();
    const attempts = draining ? [] : this.board(clock.now());
    await this.commit();
    this.executor.remote?.recorded(this.landed.splice(0));
    this.flights.seekInherited();
    this.dispatch(attempts);
    this.timers.arm(
      draining ? Infinity : Math.min(this.dispatcher.nextOpening(clock.now()), this.pastRuns.nextReview),
    );
    if (admitted.length === RUN_STARTS_PER_STEP || this.pastRuns.needsReview) this.loop.wake();
    if (this.flights.size + this.callbacks.size > 0) return;
    this.onDrained?.();
    if (this.runs.size === 0) for (const notify of this.onIdle.splice(0)) notify();
  }

  private async start(run: LiveRun): Promise<void> {
    run.update({ state: "running", startedAt: run.record.startedAt ?? this.options.clock.now() });
    this.executor.openRun(run.info());
    await this.buildMachine(run);
  }

  private async buildMachine(run: LiveRun): Promise<void> {
    const stored = run.hasHistory ? await storedState(this.options.store, run) : undefined;
    run.machine = new Run(run.graph, run.record.logicalDate, await hostOf(run, this), stored);
    this.stirred.add(run);
    const { runTimeoutSeconds } = run.dag;
    if (runTimeoutSeconds === undefined) return;
    const reason = `the run timed out after ${runTimeoutSeconds} s`;
    // Airflow skips what a timed-out run leaves unfinished, even what was running.
    this.wakeAt(run, (run.record.startedAt as number) + runTimeoutSeconds * 1000, () =>
      this.interrupt(run, { reason, running: "skipped" }),
    );
  }

  private async settle(): Promise<void> {
    while (this.stirred.size > 0 || this.pastRuns.needsReview) {
      const runs = [...this.stirred];
      this.stirred.clear();
      for (const run of runs) if (run.machine && !run.hasEnded) await this.advance(run, run.machine);
      if (this.pastRuns.needsReview) {
        await this.commit();
        for (const run of await this.pastRuns.review()) this.stirred.add(run);
      }
      for (const run of runs) if (this.standsInTheWay(run)) await this.requeue(run);
    }
  }

  private async advance(run: LiveRun, machine: Run): Promise<void> {
    const { store, readOutput } = this.options;
    for (machine.advance(); machine.expansions.length > 0; machine.advance()) {
      // Results that are mapped over are read back from the store.
      this.uncommitted.add(run);
      await this.commit();
      for (const node of machine.expansions.splice(0))
        await expand(node, { store, readOutput, run: run.record.serial });
    }
    this.uncommitted.add(run);
    if (machine.state !== "running") this.conclude(run, machine.state);
    else if (run.dag.failFast && machine.firstFailure) {
      this.interrupt(run, {
        reason: `${machine.firstFailure.taskId} failed, and fail_fast is on`,
        running: "failed",
      });
    }
  }

  /** It does nothing but wait for the past, while keeping an earlier run from starting. */
  private standsInTheWay(run: LiveRun): boolean {
    const isIdle = run.flights.size === 0 && run.share.queues.size === 0 && !this.stirred.has(run);
    return this.pastRuns.holds(run) && isIdle && this.admission.keepsOutEarlier(run);
  }

  private async requeue(run: LiveRun): Promise<void> {
    run.update({ state: "queued", startedAt: null });
    this.uncommitted.add(run);
    await this.commit();
    this.abandonMachine(run);
    this.executor.closeRun(run.record.id);
    run.machine = undefined;
    run.hasHistory = true;
    this.admission.remove(run);
    this.admission.add(run);
    this.loop.wake();
  }

  private conclude(run: LiveRun, state: "success" | "failed"): void {
    run.update({ state, endedAt: this.options.clock.now(), error: run.interruption?.reason ?? null });
    this.abandonMachine(run);
    this.flights.cancelDisowned(run);
    this.admission.remove(run);
    this.callbacks.afterRun(run);
    this.uncommitted.add(run);
    this.loop.wake();
  }

  private abandonMachine(run: LiveRun): void {
    run.share.dropQueued();
    this.flights.disown(run);
    this.pastRuns.forget(run);
    for (const timer of run.timers) this.timers.cancel(timer);
    run.timers.clear();
  }

  private board(now: number): Attempt[] {
    return this.dispatcher.takeTurns(now).map((turn) => {
      const run = this.runs.get(turn.queue.share.runId) as LiveRun;
      this.uncommitted.add(run);
      return this.flights.board(run, turn);
    });
  }

  private async commit(): Promise<void> {
    if (this.uncommitted.size === 0) return;
    const batch = [...this.uncommitted].map((run) => ({ run, changes: run.machine?.takeChanges() }));
    this.uncommitted.clear();
    await commitRuns(this.options, batch, () => this.stopping);
    for (const { run, changes } of batch) {
      if (run.hasEnded) this.close(run);
      this.pastRuns.noteCommit(run, changes);
      for (const observer of this.observers) observer(run, changes);
    }
  }

  private close(run: LiveRun): void {
    this.runs.delete(run.record.id);
    this.dispatcher.gates.forgetRun(run.record.id);
    this.letGo(run);
  }

  /** For a run whose end is on disk. Its callbacks may still need the executor to know it. */
  private letGo(run: LiveRun): void {
    if (run.openCallbacks > 0) return;
    const { id } = run.record;
    if (run.machine && !this.runs.get(id)?.machine) this.executor.closeRun(id);
    for (const notify of run.onEnd) notify(run.record);
  }

  private dispatch(attempts: readonly Attempt[]): void {
    const real = attempts.filter(({ runId, task, token }) => {
      if (this.runs.get(runId)?.dag.tasks[task]?.operator !== "empty") return true;
      this.loop.post(() => this.finished(token, { kind: "success" }));
      return false;
    });
    real.push(...this.callbacks.take());
    if (real.length > 0) this.executor.start(real);
  }
}
