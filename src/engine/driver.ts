import { type Capacity, whyNeverStarts } from "../core/dispatch/capacity.js";
import { Dispatcher } from "../core/dispatch/dispatcher.js";
import { Run, type RunHost, type StoredRun } from "../core/run/run.js";
import type { Executor, ExecutorListener } from "../execute/executor.js";
import type { Attempt, Outcome, Output } from "../model/attempt.js";
import type { Limits } from "../model/limits.js";
import type { RunChanges } from "../model/records.js";
import { UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";
import type { Store } from "../store/store.js";
import { Admission } from "./admission.js";
import type { Clock } from "./clock.js";
import { commitRuns } from "./commit.js";
import { expand } from "./expansion.js";
import { Flights } from "./flights.js";
import type { Interruption, LiveRun } from "./live-run.js";
import { Loop } from "./loop.js";
import { answersFor } from "./queries.js";
import { Timers } from "./timers.js";

export interface EngineOptions {
  readonly store: Store;
  readonly clock: Clock;
  readonly capacity: Capacity;
  readonly limits: Limits;
  createExecutor(listener: ExecutorListener): Executor;
  /** Gives the value of an output that was too large to keep in the store. */
  readOutput(output: Output): Promise<Value>;
}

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
  readonly dispatcher: Dispatcher;
  readonly timers: Timers;
  readonly flights: Flights;
  private readonly executor: Executor;
  private readonly admission = new Admission();
  /** Runs with consequences still to be drawn. */
  private readonly stirred = new Set<LiveRun>();
  private readonly uncommitted = new Set<LiveRun>();

  constructor(private readonly options: EngineOptions) {
    const { clock, store } = options;
    this.timers = new Timers(clock, () => this.loop.wake());
    this.dispatcher = new Dispatcher(options.capacity);
    this.executor = options.createExecutor({
      started: (token) => this.loop.post(() => this.flights.started(token, clock.now())),
      finished: (token, outcome) => this.loop.post(() => this.finished(token, outcome)),
      askFor: (token) => {
        const { run, instance } = this.flights.find(token) ?? {};
        if (run && instance) return answersFor(store, run.record.serial, instance);
        return () => Promise.reject(new UserError("this try has been stopped"));
      },
    });
    this.flights = new Flights(this.dispatcher, this.executor, this.timers);
  }

  takeOn(run: LiveRun): void {
    this.runs.set(run.record.id, run);
    this.admission.add(run);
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

  async stop(): Promise<void> {
    this.timers.disarm();
    await this.executor.stop();
  }

  private finished(token: number, outcome: Outcome): void {
    const run = this.flights.land(token, outcome, this.options.clock.now());
    if (run && !run.hasEnded) this.stirred.add(run);
  }

  private async step(): Promise<void> {
    const { clock } = this.options;
    this.timers.fireDue(clock.now());
    for (const run of this.admission.take()) await this.start(run);
    await this.settle();
    const attempts = this.board(clock.now());
    await this.commit();
    this.dispatch(attempts);
    this.timers.arm(this.dispatcher.nextOpening(clock.now()));
  }

  private async start(run: LiveRun): Promise<void> {
    run.update({ state: "running", startedAt: run.record.startedAt ?? this.options.clock.now() });
    this.executor.openRun(run.info());
    await this.buildMachine(run);
  }

  private async buildMachine(run: LiveRun): Promise<void> {
    const stored = run.hasHistory ? await this.storedState(run) : undefined;
    run.machine = new Run(run.graph, run.record.logicalDate, this.hostOf(run), stored);
    this.stirred.add(run);
    const { runTimeoutSeconds } = run.dag;
    if (runTimeoutSeconds === undefined) return;
    const reason = `the run timed out after ${runTimeoutSeconds} s`;
    // Airflow skips what a timed-out run leaves unfinished, even what was running.
    this.wakeAt(run, (run.record.startedAt as number) + runTimeoutSeconds * 1000, () =>
      this.interrupt(run, { reason, running: "skipped" }),
    );
  }

  private async storedState({ record, graph, dag }: LiveRun): Promise<StoredRun> {
    const { tasks } = this.options.store;
    const mappedInLanes = dag.tasks.filter((task) => task.expansion && task.inLanes).map(({ id }) => id);
    return {
      tasks: await tasks.outsideLanes(
        record.serial,
        graph.root.vertices.map(({ id }) => id),
      ),
      nextIndexes: await tasks.nextIndexes(record.serial, mappedInLanes),
    };
  }

  private hostOf(run: LiveRun): RunHost {
    const { limits, clock, capacity } = this.options;
    return {
      limits,
      now: () => clock.now(),
      wakeAt: (time, wake) => this.wakeAt(run, time, wake),
      enqueue: (instance) => this.dispatcher.enqueue(run.share, instance),
      adopt: (instance) => this.flights.adopt(run, instance),
      checkSettings(settings) {
        const problem = whyNeverStarts(capacity, settings);
        if (problem) throw new UserError(problem);
      },
    };
  }

  private wakeAt(run: LiveRun, time: number, wake: () => void): void {
    const timer = this.timers.add(time, () => {
      run.timers.delete(timer);
      this.stirred.add(run);
      wake();
    });
    run.timers.add(timer);
  }

  private async settle(): Promise<void> {
    for (const run of this.stirred) {
      this.stirred.delete(run);
      const { machine } = run;
      if (!machine || run.hasEnded) continue;
      for (machine.advance(); machine.expansions.length > 0; machine.advance())
        await this.expandAll(run, machine);
      this.uncommitted.add(run);
      if (machine.state !== "running") this.conclude(run, machine.state);
      else if (run.dag.failFast && machine.firstFailure) {
        this.interrupt(run, {
          reason: `${machine.firstFailure.taskId} failed, and fail_fast is on`,
          running: "failed",
        });
      }
    }
  }

  private async expandAll(run: LiveRun, machine: Run): Promise<void> {
    const { store, readOutput } = this.options;
    // Results that are mapped over are read back from the store.
    this.uncommitted.add(run);
    await this.commit();
    for (const node of machine.expansions.splice(0))
      await expand(node, { store, readOutput, run: run.record.serial });
  }

  private conclude(run: LiveRun, state: "success" | "failed"): void {
    run.update({ state, endedAt: this.options.clock.now(), error: run.interruption?.reason ?? null });
    this.abandonMachine(run);
    this.flights.cancelDisowned(run);
    this.admission.remove(run);
    this.uncommitted.add(run);
    this.loop.wake();
  }

  private abandonMachine(run: LiveRun): void {
    run.share.dropQueued();
    this.flights.disown(run);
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
    await commitRuns(this.options.store, batch);
    for (const { run, changes } of batch) {
      for (const observer of this.observers) observer(run, changes);
      if (run.hasEnded) this.close(run);
    }
  }

  private close(run: LiveRun): void {
    this.runs.delete(run.record.id);
    this.dispatcher.gates.forgetRun(run.record.id);
    if (run.machine) this.executor.closeRun(run.record.id);
    for (const notify of run.onEnd) notify(run.record);
  }

  private dispatch(attempts: readonly Attempt[]): void {
    const real = attempts.filter(({ runId, task, token }) => {
      if (this.runs.get(runId)?.dag.tasks[task]?.operator !== "empty") return true;
      this.loop.post(() => this.finished(token, { kind: "success" }));
      return false;
    });
    if (real.length > 0) this.executor.start(real);
  }
}
