import { messageOf } from "../../model/user-error.js";
import type { Custody } from "../process/custody.js";
import { GRACE_MS, killGroups, signalGroup, withOffshoots } from "../process/tree.js";
import {
  describeExit,
  type Ending,
  type Exit,
  type LogAddress,
  type Question,
  type RunnerMessage,
} from "../protocol.js";
import { type CallResult, INTERRUPTED } from "../watcher.js";
import type { Call } from "./call.js";
import { Link, type LinkAddress } from "./link.js";

/** After this long in one call, the calls queued behind it move elsewhere. */
const STALL_MS = 10;
/** After this long without even starting a call, a runner is taken to be stuck. */
const STUCK_MS = 1000;

/** Starts a runner's process as the leader of a group. Resolves with how it ended, or `lost` if we broke it. */
export type Launch = (address: LinkAddress) => Promise<Exit | "lost">;

export interface RunnerOwner {
  readonly custody: Custody;
  /** These calls have not started, and need another runner. */
  takeBack(calls: readonly Call[]): void;
  /** The runner has become ready, free or stalled. */
  changed(): void;
  gone(runner: Runner, failureToStart?: string): void;
  lateOutput(log: LogAddress, text: string): void;
}

/** The worker's handle on a process that runs one call at a time, with a few short ones queued behind it. */
export class Runner {
  state: "starting" | "ready" | "ending" = "starting";
  /** The first is running. */
  readonly calls: Call[] = [];
  /** When the first call began, or the last one ended. */
  since = performance.now();
  readonly ended: Promise<void>;
  readonly #owner: RunnerOwner;
  readonly #link: Link;
  #pid: number | undefined;
  /** Its group, and once it has been told to stop, the groups of its descendants. */
  #groups = new Set<number>();
  #isStalled = false;
  #hasStarted = false;
  #isInterrupted = false;
  /** Jobs taken back that the process has yet to pass over. Until then a new ticket would go to one of them. */
  #owed = 0;
  #startOutput = "";
  #timer: NodeJS.Timeout | undefined;

  constructor(launch: Launch, owner: RunnerOwner) {
    this.#owner = owner;
    this.#link = new Link(owner.custody, {
      output: (bytes) => this.#onOutput(bytes),
      message: (message) => this.#onMessage(message),
    });
    this.ended = launch(this.#link.address).then(
      (exit) => this.#onExit(exit),
      (error) => this.#onExit("lost", messageOf(error)),
    );
  }

  get takesCalls(): boolean {
    const last = this.calls.at(-1);
    return this.state === "ready" && !this.isHeldUp && (last === undefined || last.pace.isShort);
  }

  /** It will not be free soon. */
  get isHeldUp(): boolean {
    return this.#isStalled || this.#owed > 0 || this.calls[0]?.pace.isSlow === true;
  }

  assign(call: Call): void {
    this.#link.queue(call.task, call.job);
    if (this.calls.push(call) === 1) this.#begin();
  }

  flush(): void {
    if (this.state === "ready") this.#link.flush();
  }

  /** Stops the call if it has started. Otherwise it goes back to the owner, as do those behind it. */
  interrupt(call: Call): void {
    if (this.state !== "ready") return;
    this.#giveBack(this.calls.length);
    if (this.calls[0] !== call || this.state !== "ready") return;
    this.#isInterrupted = true;
    this.state = "ending";
    this.#groups = withOffshoots(this.#groups);
    for (const group of this.#groups) signalGroup(group, "SIGTERM");
    this.#setTimer(call.task.graceMs ?? GRACE_MS, () => this.kill());
  }

  /** A runner that is still starting dies when it says who it is. */
  kill(): void {
    this.state = "ending";
    for (const group of this.#groups) signalGroup(group, "SIGKILL");
    try {
      // A Python runner steps out of its group for a moment after each task.
      if (this.#pid !== undefined) process.kill(this.#pid, "SIGKILL");
    } catch {
      // It is dead already.
    }
  }

  #begin(): void {
    this.since = performance.now();
    this.calls[0]?.watcher.started();
    if (this.#timer === undefined) this.#setTimer(STALL_MS, () => this.#checkStall());
  }

  #setTimer(ms: number, action: () => void): void {
    this.#clearTimer();
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      action();
    }, ms);
  }

  #clearTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #checkStall(): void {
    this.#link.drain();
    const [call] = this.calls;
    if (call === undefined || this.state !== "ready") return;
    const age = performance.now() - this.since;
    if (age < STALL_MS) {
      this.#setTimer(STALL_MS - age, () => this.#checkStall());
      return;
    }
    this.#isStalled = true;
    call.pace.record(age);
    this.#setTimer(STUCK_MS, () => this.#giveBack(this.#link.isSending ? 0 : this.calls.length));
    this.#giveBack(this.calls.length - 1);
    this.#owner.changed();
  }

  /** Afterwards, if `most` was all of them, at most the running call is left. */
  #giveBack(most: number): void {
    this.#withdraw(most);
    this.#link.drain();
  }

  #withdraw(most: number): void {
    const count = this.#link.takeTickets(most);
    this.#owed += count;
    if (count > 0) this.#owner.takeBack(this.calls.splice(-count));
    if (this.calls.length === 0) this.#isStalled = false;
  }

  #onOutput(bytes: Buffer): void {
    if (this.#hasStarted) this.calls[0]?.watcher.write(bytes);
    else this.#startOutput = (this.#startOutput + bytes).slice(-2000);
  }

  #onMessage(message: RunnerMessage): void {
    const [call] = this.calls;
    switch (message.type) {
      case "done":
        this.#finish(message);
        break;
      case "exited":
        this.#finish(this.#crash(message.exit));
        break;
      case "ready":
        this.#onReady(message.pid);
        break;
      case "passed":
        this.#owed--;
        this.#owner.changed();
        break;
      case "began":
        call?.watcher.began?.();
        break;
      case "ask":
        void this.#answer(call, message.id, message.question);
        break;
      case "push":
        call?.watcher.push(message.key, message.value);
        break;
      case "loaded":
      case "imported":
        call?.imported?.(message, message.type === "loaded");
        break;
      case "late":
        this.#owner.lateOutput(message.log, message.text);
        break;
    }
  }

  #onReady(pid: number): void {
    this.#hasStarted = true;
    this.#pid = pid;
    this.#groups.add(pid);
    this.since = performance.now();
    if (this.state === "ending") this.kill();
    else {
      this.#owner.custody.enter(pid);
      this.state = "ready";
      this.#owner.changed();
    }
  }

  async #answer(call: Call | undefined, id: string, question: Question): Promise<void> {
    try {
      this.#link.answer({ id, value: await call?.watcher.answer(question) });
    } catch (error) {
      this.#link.answer({ id, error: messageOf(error) });
    }
  }

  #crash(exit: Exit): Ending {
    if (!this.#isInterrupted) this.calls[0]?.crashed?.();
    const error = `The task's process ${describeExit(exit)} before the function returned`;
    return { result: { kind: "failed", error }, ms: Number.POSITIVE_INFINITY, retire: true };
  }

  #finish({ result, ms, retire }: Ending): void {
    // An interrupted call ends only when its processes are dead.
    if (retire || this.#isInterrupted) this.kill();
    if (this.#isInterrupted) return;
    const call = this.calls.shift();
    if (retire) this.#withdraw(this.calls.length);
    // A stall has been counted already, unless it was not the function's doing.
    if (!this.#isStalled || ms < STALL_MS) call?.pace.record(ms);
    if (this.#isStalled) this.#clearTimer();
    this.#isStalled = false;
    if (this.calls.length > 0 && this.state === "ready") this.#begin();
    else this.since = performance.now();
    call?.settle(result);
    this.#owner.changed();
  }

  async #onExit(exit: Exit | "lost", launchError?: string): Promise<void> {
    const wasStarting = this.state === "starting";
    this.state = "ending";
    this.#link.drain();
    this.#pid = undefined;
    this.#clearTimer();
    if (this.calls.length > 0) this.#groups = withOffshoots(this.#groups);
    await killGroups(this.#groups);
    for (const group of this.#groups) this.#owner.custody.release(group);
    this.#groups.clear();
    this.#giveBack(this.calls.length);
    this.#link.close();
    this.calls.shift()?.settle(this.#lastResult(exit));
    const cause =
      exit === "lost" ? launchError : `A runner ${describeExit(exit)}: ${this.#startOutput.trim()}`;
    this.#owner.gone(this, wasStarting && !this.#hasStarted ? cause : undefined);
  }

  #lastResult(exit: Exit | "lost"): CallResult {
    return exit === "lost" || this.#isInterrupted ? INTERRUPTED : this.#crash(exit).result;
  }
}
