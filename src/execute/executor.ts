import type { Ask, Attempt, Outcome, RunInfo } from "../model/attempt.js";
import type { Limits } from "../model/limits.js";

/** Carries out attempts somewhere other than the engine's process. It never retries or limits: the engine does. */
export interface Executor {
  /** Comes before the run's first attempt. */
  openRun(run: RunInfo): void;
  closeRun(runId: string): void;
  /** Each attempt ends in exactly one `finished`, whatever happens to its process. */
  start(attempts: readonly Attempt[]): void;
  /** Kills the attempt and its children. It then finishes as `lost`, unless it had already ended. */
  cancel(token: number): void;
  /** Cancels everything, and resolves when no process is left. */
  stop(): Promise<void>;
}

export interface ExecutorListener {
  /** Only for attempts with `reportStart`. */
  started(token: number): void;
  finished(token: number, outcome: Outcome): void;
  /** Answers queries as seen from that attempt's task and lane. */
  askFor(token: number): Ask;
}

export interface WorkerOptions {
  /** Absolute. */
  readonly dagsFolder: string;
  /** The state folder, absolute. */
  readonly home: string;
  /** The Python interpreter: a path, or a name on `PATH`. */
  readonly python: string;
  readonly limits: Limits;
}
