import type { Capacity } from "../core/dispatch/capacity.js";
import type { Executor, ExecutorListener } from "../execute/executor.js";
import type { Output } from "../model/attempt.js";
import type { Limits } from "../model/limits.js";
import type { Value } from "../model/value.js";
import type { Store } from "../store/store.js";
import type { Clock } from "./clock.js";
import type { RunRequest } from "./new-run.js";

export interface EngineOptions {
  readonly store: Store;
  readonly clock: Clock;
  readonly capacity: Capacity;
  readonly limits: Limits;
  /** `store` is the engine's own, which is fenced. */
  createExecutor(listener: ExecutorListener, engineId: string, store: Store): Executor;
  /** Gives the value of an output that was too large to keep in the store. */
  readOutput(output: Output): Promise<Value>;
  /** A connection or a variable from the files that the settings name. */
  inFiles?(kind: "connections" | "variables", name: string): string | undefined;
  readonly dags: DagSource;
  /** Given by a server, which stays up: it can wait for a person to mend a past run, or to free the disk. */
  readonly patience?: Patience;
}

/** The DAGs that tasks may trigger or wait for. */
export interface DagSource {
  find(dagId: string): Promise<Pick<RunRequest, "dag" | "version"> | undefined>;
  /** Throws if the run could not go through. */
  requestRun(
    target: Pick<RunRequest, "dag" | "version">,
    run: { conf: Value; logicalDate: number },
  ): Promise<RunRequest>;
}

export interface Patience {
  /** A commit has failed and will be tried again, or (with no error) has at last gone through. */
  storeTrouble(error: unknown | undefined): void;
}
