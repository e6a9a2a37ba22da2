import type { Arg } from "../model/arg.js";
import type { Attempt, RunInfo } from "../model/attempt.js";
import type { Connection } from "../model/connection.js";
import type { Limits } from "../model/limits.js";
import type { Value } from "../model/value.js";

/** Rows by their `as` names. */
export type Rows = Readonly<Record<string, Value>>;
export type Env = Readonly<Record<string, string | undefined>>;

/** What a template may ask for. Whatever one of these throws passes through the render untouched. */
export interface Lookups {
  /** A list for a mapped task, and undefined for none. `mapIndexes` holds at most one index. */
  output(taskId: string, key: string, mapIndexes?: readonly number[]): Value | undefined;
  variable(name: string): string | undefined;
  connection?(id: string): Connection | undefined;
  /** Told of each `$VAR` that is filled in. */
  filled?(name: string, text: string): void;
  /** The text of a template file, for `{% include %}`. The name has no `..` and no leading slash. */
  file(name: string): string | undefined;
  /** The scheduled time before the run's logical date, for Airflow 2's `prev_ds` and its kin. */
  previousLogicalDate?(): number;
}

export interface TaskInputs {
  readonly run: RunInfo;
  readonly attempt: Attempt;
  /**
   * The params' defaults, as compiled, so that a row which one reads is still known to be a row.
   * The run's conf is laid over them here.
   */
  readonly params: Readonly<Record<string, Arg>>;
  /** The task's arguments with the item's laid over them, as compiled or already resolved. */
  readonly args: Readonly<Record<string, Arg>>;
  readonly env: Env;
  readonly lookups: Lookups;
  readonly limits: Limits;
  /** Names that the task's code added to its context, for `map_index_template`. */
  readonly added?: Readonly<Record<string, Value>>;
}

export interface LabelInputs {
  /** The item's arguments: a mapping. */
  readonly item: Arg;
  /** The task's own arguments. */
  readonly args: Readonly<Record<string, Arg>>;
  readonly taskflow?: boolean;
  readonly mapIndex: number;
  readonly rows?: Rows;
}
