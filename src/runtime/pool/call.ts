import type { Imports, TaskInfo } from "../protocol.js";
import type { CallResult, Watcher } from "../watcher.js";

/** One call of a function, from when it is queued until it ends. */
export interface Call {
  readonly task: TaskInfo;
  /** The `Job`, as JSON. */
  readonly job: string;
  readonly pace: Pace;
  readonly watcher: Watcher;
  /** Python only. `isLoaded` when they are what importing the function's module took. */
  imported?(imports: Imports, isLoaded: boolean): void;
  /** The process died under it. */
  crashed?(): void;
  settle(result: CallResult): void;
}

const SHORT_MS = 2;
const UNPROVEN = 2;

/** What the past calls of a function say of the next. One outlier, as on a busy machine, changes nothing. */
export class Pace {
  /** What a short call takes. */
  ms = 0;
  #slowInARow = UNPROVEN;

  get isShort(): boolean {
    return this.#slowInARow < UNPROVEN;
  }

  get isSlow(): boolean {
    return this.#slowInARow > UNPROVEN;
  }

  record(ms: number): void {
    if (ms < SHORT_MS) this.ms = ms;
    this.#slowInARow = ms < SHORT_MS ? 0 : this.#slowInARow + 1;
  }
}
