import type { Arg } from "../model/arg.js";
import type { Attempt, RunInfo } from "../model/attempt.js";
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
  /** The text of a template file, for `{% include %}`. The name has no `..` and no leading slash. */
  file(name: string): string | undefined;
}

export interface TaskInputs {
  readonly run: RunInfo;
  readonly attempt: Attempt;
  /**
   * The params' defaults, as compiled or already resolved. The run's conf is laid over them here.
   * A default that reads a row must stay a template in the `Dag`, or it would pass for the author's text.
   */
  readonly params: Readonly<Record<string, Arg>>;
  /** The task's arguments with the item's laid over them, as compiled or already resolved. */
  readonly args: Readonly<Record<string, Arg>>;
  readonly env: Env;
  readonly lookups: Lookups;
  readonly limits: Limits;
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
