import type { Offer } from "../core/dispatch/crew.js";
import type { Ask, Attempt, Outcome, RunInfo } from "../model/attempt.js";
import type { Dag } from "../model/dag.js";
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
  /** Resolves when it has no process left. What runs on this machine is killed. */
  stop(): Promise<void>;
  readonly remote?: Remote;
}

/** What an executor adds when its workers come and go, and outlive the engine. */
export interface Remote {
  /** Looks for attempts that the store shows as running under `former`. Each ends in one `finished`. */
  inherit(former: string | null, attempts: readonly Attempt[]): void;
  /** These results are in the store. */
  recorded(tokens: readonly number[]): void;
}

export interface ExecutorListener {
  /** Only for attempts with `reportStart`. */
  started(token: number): void;
  finished(token: number, outcome: Outcome): void;
  /** Answers queries as seen from that attempt's task and lane. */
  askFor(token: number): Ask;
  /** From a remote executor, whenever its workers change. */
  offered?(offers: readonly Offer[]): void;
}

export interface WorkerOptions {
  /** Absolute. */
  readonly dagsFolder: string;
  /** The state folder, absolute. */
  readonly home: string;
  /** The Python interpreter: a path, or a name on `PATH`. */
  readonly python: string;
  readonly limits: Limits;
  /** The URL of the database that takes logs and large outputs. With none they go to `home`. */
  readonly db?: string;
  /** Where the DAG folder is a copy: resolves once it has the code of this DAG. */
  awaitCode?(dag: Dag): Promise<true> | undefined;
}
