import type { Capacity } from "../core/dispatch/capacity.js";
import type { Executor, ExecutorListener } from "../execute/executor.js";
import type { Output } from "../model/attempt.js";
import type { Limits } from "../model/limits.js";
import type { Value } from "../model/value.js";
import type { Store } from "../store/store.js";
import type { Clock } from "./clock.js";

export interface EngineOptions {
  readonly store: Store;
  readonly clock: Clock;
  readonly capacity: Capacity;
  readonly limits: Limits;
  createExecutor(listener: ExecutorListener): Executor;
  /** Gives the value of an output that was too large to keep in the store. */
  readOutput(output: Output): Promise<Value>;
  /** Given by a server, which stays up: it can wait for a person to mend a past run, or to free the disk. */
  readonly patience?: Patience;
}

export interface Patience {
  /** A commit has failed and will be tried again, or (with no error) has at last gone through. */
  storeTrouble(error: unknown | undefined): void;
}
