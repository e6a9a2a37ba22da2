import type { Connection } from "../model/connection.js";

/** The last argument of a TypeScript or JavaScript task function. */
export interface TaskContext<Row = unknown> {
  /** In a callback, what it is called for. */
  readonly event:
    | {
        readonly name: "success" | "failure" | "retry" | "execute" | "skipped";
        readonly error: string | undefined;
      }
    | undefined;
  readonly runId: string;
  readonly dagId: string;
  readonly taskId: string;
  /** -1 when the task is neither mapped nor in a lane. */
  readonly mapIndex: number;
  /** The label of the item or lane, or else the key of the fleet's row. */
  readonly key: string | undefined;
  /** The row of the innermost `for_each`, whether that makes lanes or DAGs. */
  readonly row: Row;
  /** The rows of every `for_each` around the task, by their `as` names. */
  readonly rows: Readonly<Record<string, unknown>>;
  /** Counts from 1. */
  readonly tryNumber: number;
  readonly logicalDate: Date;
  /** The logical date in UTC, as `2026-03-15`. */
  readonly ds: string;
  readonly dataIntervalStart: Date;
  readonly dataIntervalEnd: Date;
  /** The DAG's and the task's params, with the run's conf laid over them. */
  readonly params: Readonly<Record<string, unknown>>;
  readonly conf: Readonly<Record<string, unknown>>;
  /** The same on every try of this task instance, and different for every other. */
  readonly idempotencyKey: string;
  /** Aborts on a time-out or a cancel, shortly before the process is killed. */
  readonly signal: AbortSignal;
  /** A task's result or named output: a list when that task is mapped, and undefined when there is none. */
  pull<Output = unknown>(taskId: string, key?: string): Promise<Output | undefined>;
  /** Keeps a named output, which other tasks read as `+task['key']`. */
  push(key: string, value: unknown): void;
  /** Undefined when there is none of that id. From here on its secrets are masked in the log. */
  connection(id: string): Promise<Connection | undefined>;
  readonly variables: Variables;
}

export interface Variables {
  get(name: string): Promise<string | undefined>;
  set(name: string, value: string): Promise<void>;
  delete(name: string): Promise<void>;
}
