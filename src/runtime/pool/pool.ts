import { availableParallelism } from "node:os";
import { messageOf } from "../../model/user-error.js";
import type { Custody } from "../process/custody.js";
import type { LogAddress } from "../protocol.js";
import { INTERRUPTED } from "../watcher.js";
import type { Call } from "./call.js";
import { type Launch, Runner, type RunnerOwner } from "./runner.js";

const CORES = availableParallelism();
/** Short calls go to one runner until it has this much to do. Waking a second costs more than it saves. */
const BACKLOG_MS = 1;
const MOST_QUEUED = 256;

/** What all the pools of a runtime share. */
export interface Surroundings {
  readonly custody: Custody;
  /** How long a runner may have nothing to do. */
  readonly idleMs: number;
  lateOutput(log: LogAddress, text: string): void;
}

export interface PoolOptions {
  readonly launch: Launch;
  /** What a call costs the runner beyond the user's code. */
  readonly overheadMs: number;
  /** The last runner has gone. */
  emptied?(): void;
}

/** Runners of one kind: as few as keep every call from waiting more than a moment. It sets no limit. */
export class Pool implements RunnerOwner {
  readonly custody: Custody;
  readonly #surroundings: Surroundings;
  readonly #options: PoolOptions;
  /** Oldest first. Calls go to the first that will do, so that the rest fall idle. */
  #runners: Runner[] = [];
  #waiting: Call[] = [];
  #isDispatchDue = false;
  #isStopped = false;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(surroundings: Surroundings, options: PoolOptions) {
    this.custody = surroundings.custody;
    this.#surroundings = surroundings;
    this.#options = options;
  }

  get isEmpty(): boolean {
    return this.#runners.length === 0 && this.#waiting.length === 0;
  }

  submit(call: Call): void {
    call.watcher.brake.onPull = () => this.#interrupt(call);
    this.#waiting.push(call);
    this.changed();
  }

  /** Starts a runner ahead of the first call. */
  warmUp(): void {
    if (this.#runners.length === 0 && !this.#isStopped) this.#start();
  }

  /** Resolves when the runners are dead. One that is still starting is left for the custody to kill. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#idleTimer);
    for (const runner of this.#runners) runner.kill();
    await Promise.all(this.#runners.map((runner) => runner.ended));
  }

  takeBack(calls: readonly Call[]): void {
    this.#waiting.unshift(...calls);
    this.changed();
  }

  changed(): void {
    if (this.#isDispatchDue) return;
    this.#isDispatchDue = true;
    // After the promise jobs, so that calls which arrive together are written together.
    process.nextTick(() => this.#dispatch());
  }

  gone(runner: Runner, failureToStart?: string): void {
    this.#runners = this.#runners.filter((other) => other !== runner);
    if (failureToStart !== undefined) this.#couldNotStart(failureToStart);
    this.changed();
    if (this.isEmpty) this.#options.emptied?.();
  }

  lateOutput(log: LogAddress, text: string): void {
    this.#surroundings.lateOutput(log, text);
  }

  #interrupt(call: Call): void {
    this.#runners.find((runner) => runner.calls.includes(call))?.interrupt(call);
    this.changed();
  }

  #dispatch(): void {
    this.#isDispatchDue = false;
    if (this.#waiting.length > 0) {
      const calls = this.#waiting;
      this.#waiting = [];
      for (const call of calls) this.#place(call);
      for (const runner of this.#runners) runner.flush();
      this.#grow();
    }
    this.#watchIdle();
  }

  #place(call: Call): void {
    if (call.watcher.brake.isPulled || this.#isStopped) {
      call.settle(INTERRUPTED);
      return;
    }
    const runner = this.#choose(call);
    if (runner) runner.assign(call);
    else this.#waiting.push(call);
  }

  #choose(call: Call): Runner | undefined {
    const enough = call.pace.isShort ? BACKLOG_MS : 0;
    let best: Runner | undefined;
    let least = Number.POSITIVE_INFINITY;
    for (const runner of this.#runners) {
      if (!runner.takesCalls || runner.calls.length >= MOST_QUEUED) continue;
      const backlog = this.#backlog(runner);
      if (backlog <= enough) return runner;
      if (backlog < least) [best, least] = [runner, backlog];
    }
    return best;
  }

  #backlog({ calls }: Runner): number {
    return calls.length * ((calls.at(-1)?.pace.ms ?? 0) + this.#options.overheadMs);
  }

  /** At most doubles the runners that are held up, so one slow import does not start a crowd. */
  #grow(): void {
    if (this.#isStopped) return;
    const ready = this.#runners.filter((runner) => runner.state === "ready");
    const starting = this.#runners.filter((runner) => runner.state === "starting").length;
    const heldUp = ready.length === 0 ? 1 : ready.filter((runner) => runner.isHeldUp).length;
    const hasWorkForACore =
      ready.length > 0 &&
      ready.length < CORES &&
      ready.every((runner) => this.#backlog(runner) > 2 * BACKLOG_MS);
    const wanted = Math.max(Math.min(this.#waiting.length, heldUp), hasWorkForACore ? 1 : 0);
    for (let count = starting; count < wanted; count++) this.#start();
  }

  #start(): void {
    try {
      this.#runners.push(new Runner(this.#options.launch, this));
    } catch (error) {
      this.#couldNotStart(`A runner could not be started: ${messageOf(error)}`);
    }
  }

  #couldNotStart(error: string): void {
    for (const call of this.#waiting.splice(0)) call.settle({ kind: "failed", error });
  }

  #watchIdle(): void {
    if (this.#idleTimer !== undefined || this.#isStopped || !this.#runners.some(isIdle)) return;
    const { idleMs } = this.#surroundings;
    const earliest = Math.min(...this.#runners.filter(isIdle).map((runner) => runner.since));
    const dismiss = () => {
      this.#idleTimer = undefined;
      for (const runner of this.#runners.filter(isIdle)) {
        if (performance.now() - runner.since >= idleMs) runner.kill();
      }
      this.#watchIdle();
    };
    this.#idleTimer = setTimeout(dismiss, earliest + idleMs + 1 - performance.now());
  }
}

function isIdle(runner: Runner): boolean {
  return runner.state === "ready" && runner.calls.length === 0;
}
