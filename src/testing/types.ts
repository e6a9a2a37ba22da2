import type { Dag } from "../model/dag.js";
import type { Diagnostic } from "../model/diagnostic.js";
import type { TaskState } from "../model/states.js";
import type { TaskContext } from "../runtime/task-context.js";
import type { Lane } from "../sdk/row-types.js";

/** As the command line's flags of the same names. What is left out comes from where the commands take it. */
export interface LoadOptions {
  readonly defaults?: string;
  /** The state folder, which holds the rows that `dagfleet sync` saved. No run is written to it. */
  readonly home?: string;
  readonly python?: string;
}

export interface LoadedProject {
  readonly dags: readonly Dag[];
  /** Errors and warnings. */
  readonly diagnostics: readonly Diagnostic[];
  readonly errors: readonly Diagnostic[];
}

/** As a method, its `args` may be declared as any object type. */
type StandIn = { call(args: Record<string, unknown>, context: TaskContext): unknown }["call"];

/** A function to call in the task's place, an error for it to fail with, or any other value as its result. */
export type Replacement = StandIn | object | string | number | bigint | boolean | null | undefined;

/** By task id, or by its last part. `*` stands for every task that is not named. */
export type Replacements = Readonly<Record<string, Replacement>>;

export interface RunOptions extends LoadOptions {
  readonly replace?: Replacements;
  readonly conf?: Readonly<Record<string, unknown>>;
  /** Now, by default. */
  readonly logicalDate?: Date | string;
  /** Each a URI or JSON. */
  readonly connections?: Readonly<Record<string, string>>;
  readonly variables?: Readonly<Record<string, string>>;
  /** Callbacks usually tell someone, so they are left out unless this is true. */
  readonly callbacks?: boolean;
}

/** One instance of a task: the task itself, an item of it, or the task in one lane. */
export interface TaskRun {
  readonly taskId: string;
  /** The label of its item or lane. */
  readonly key: string | null;
  /** -1 when the task is neither mapped nor in a lane. */
  readonly mapIndex: number;
  readonly state: TaskState;
  readonly tries: number;
  /** Null when it gave none. */
  readonly result: unknown;
  readonly error: string | null;
  /** What all its tries printed. */
  readonly log: string;
}

/** A run that has ended. Its methods take a full id or the last part of one, and throw for any other. */
export interface TestRun {
  readonly state: "success" | "failed";
  /** Why the run was cut short, if it was. */
  readonly error: string | null;
  /** In the order of the DAG's tasks, and then of their indexes. */
  readonly tasks: readonly TaskRun[];
  /** The state of every instance, by `task` or by `task[key]`. An item with no label has its index. */
  readonly states: Readonly<Record<string, TaskState>>;
  instances(taskId: string): TaskRun[];
  /** The only instance of a task, or the one with this key or map index. */
  task(taskId: string, item?: string | number): TaskRun;
  /** How each lane of a `for_each` ended. */
  lanes(id: string): Lane[];
}
