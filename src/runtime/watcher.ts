import type { Limits } from "../model/limits.js";
import type { Value } from "../model/value.js";
import type { Question, Result } from "./protocol.js";

export interface RuntimeOptions {
  /** Absolute. */
  readonly dagsFolder: string;
  /** The state folder, where bundles are kept from one command to the next. Without it none are. */
  readonly home?: string;
  /** The Python interpreter: a path, or a name on `PATH`. */
  readonly python: string;
  readonly limits: Limits;
}

/** Whoever started a function or a command, as the runtime sees them. */
export interface Watcher {
  /** A process has been given the work. May come more than once. */
  started(): void;
  /** The function's module is loaded and it is being called, if its job asked to say so; or the command runs. */
  began?(): void;
  /** The bytes are valid only during the call. */
  write(output: Buffer): void;
  answer(question: Question): Promise<unknown>;
  push(key: string, value: Value): void;
  readonly brake: Brake;
}

/** The work was braked, or one of dagfleet's own processes died under it. Its processes are dead. */
export interface Interrupted {
  readonly kind: "interrupted";
}
export const INTERRUPTED: Interrupted = { kind: "interrupted" };

export type CallResult = Result | Interrupted;

/** Stops whichever one thing an attempt is waiting for. An `AbortController` costs as much as a short task. */
export class Brake {
  isPulled = false;
  /** Set by whatever is being waited for, and cleared when it ends. */
  onPull: (() => void) | undefined;

  pull(): void {
    if (this.isPulled) return;
    this.isPulled = true;
    this.onPull?.();
  }

  /** Waits for something that needs no stopping. Gives undefined if the brake is pulled first. */
  race<Result>(promise: Promise<Result>): Promise<Result | undefined> {
    return new Promise((resolve, reject) => {
      this.onPull = () => resolve(undefined);
      if (this.isPulled) resolve(undefined);
      promise.then(resolve, reject);
    });
  }
}
