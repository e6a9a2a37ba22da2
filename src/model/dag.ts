import type { Arg, Callable } from "./arg.js";
import type { RowRules } from "./columns.js";
import type { DateBound, Schedule } from "./schedule.js";
import type { TriggerRule } from "./states.js";
import type { Value } from "./value.js";

/** The one normal form of a pipeline: read-only JSON, with no source positions. */
export interface Dag {
  readonly id: string;
  readonly displayName?: string;
  readonly description?: string;
  readonly doc?: Arg;
  /** A function that returns the doc. */
  readonly docFunction?: Callback;
  readonly tags: readonly string[];
  readonly params: readonly Param[];
  readonly schedule: Schedule;
  readonly timezone: string;
  readonly startDate?: DateBound;
  readonly endDate?: DateBound;
  readonly catchup: boolean;
  readonly startsPaused: boolean;
  readonly maxActiveRuns: number;
  /** In each run, as in Airflow 3. */
  readonly maxActiveTasks: number;
  readonly runTimeoutSeconds?: number;
  /** A run that has not ended this long after it was due raises an alert. */
  readonly lateAfterSeconds?: number;
  /** The first failed task stops the run. */
  readonly failFast?: true;
  readonly templates: TemplateOptions;
  readonly callbacks?: Callbacks;
  /** Airflow's arguments that do nothing here, kept for export. */
  readonly airflowOnly?: Readonly<Record<string, Arg>>;
  /** Set when a `for_each` made this DAG from a row. */
  readonly fleet?: FleetMember;
  readonly groups: readonly Group[];
  /** Outer groups come before the groups inside them. */
  readonly laneGroups: readonly LaneGroup[];
  readonly tasks: readonly Task[];
}

export interface Param {
  readonly name: string;
  /** Absent when a run must give the value. May hold `$VAR` templates. */
  readonly default?: Arg;
  readonly description?: string;
  /** JSON Schema keywords that a value must meet. */
  readonly schema?: Readonly<Record<string, Value>>;
}

export interface TemplateOptions {
  /** `render_template_as_native_obj`. */
  readonly native: boolean;
  /** Templates and functions also get Airflow 2's names, such as `execution_date`. */
  readonly airflow2Names: boolean;
  /** Where template files are looked for, in order. Relative to the DAG folder, or absolute. */
  readonly searchPath: readonly string[];
  /** `user_defined_macros`. */
  readonly macros?: Readonly<Record<string, Arg>>;
}

export interface FleetMember {
  /** The DAG id as the template spells it, shared by the whole fleet. */
  readonly template: string;
  readonly key: string;
  readonly as: string;
  readonly row: Value;
}

export type CallbackEvent = "success" | "failure" | "retry" | "execute" | "skipped";
export type Callbacks = { readonly [event in CallbackEvent]?: readonly Callback[] };
export interface Callback {
  readonly callable: Callable;
  readonly args?: Readonly<Record<string, Arg>>;
}

/** A folder of tasks. Its edges are already spelt out on the tasks. */
export interface Group {
  readonly id: string;
  readonly parent?: string;
  readonly tooltip?: string;
}

/**
 * What the engine schedules. An edge joins two nodes with the same `inLanes`: one that crosses the
 * border of a lane group is moved to the group itself.
 */
export interface GraphNode {
  readonly id: string;
  /** The innermost lane group around this node. */
  readonly inLanes?: string;
  readonly upstream: readonly string[];
  readonly triggerRule: TriggerRule;
}

/** A `for_each` on a group, which shares the group's id, or on a task, where the id is `task[]`. */
export interface LaneGroup extends GraphNode, RowRules {
  /** A list or a mapping, a reference, or a template that reads an outer row. */
  readonly rows: Arg;
  /** `rows` is a mapping of lists from `expand`, and the rows are their cross product. */
  readonly crossProduct?: true;
  readonly maxActive: number;
  readonly tolerateFailures: { readonly count: number } | { readonly percent: number };
}

/** The id of the group or the task on which a lane group is written. Any other node's id is its own. */
export function partId(nodeId: string): string {
  return nodeId.replace(/\[\]$/, "");
}

export interface Task extends GraphNode, TaskSettings {
  readonly group?: string;
  /** The name of one of our operators, or the import path of any other. */
  readonly operator: string;
  readonly callable?: Callable;
  /** Under Airflow's names. A function's own arguments are `op_args` and `op_kwargs`. */
  readonly args: Readonly<Record<string, Arg>>;
  /** For an operator that is not ours: `default_args` that apply only if its class takes them. */
  readonly defaultArgs?: Readonly<Record<string, Arg>>;
  /** Airflow's arguments that do nothing here, kept for export. */
  readonly airflowOnly?: Readonly<Record<string, Arg>>;
  /** `operator` is the import path of a TaskFlow decorator that is not ours. */
  readonly decorator?: true;
  /** A `call` or a decorator: as with TaskFlow, an argument that the function does not take is an error. */
  readonly taskflow?: true;
  readonly expansion?: Expansion;
  readonly owner: string;
  readonly doc?: Arg;
  readonly params?: readonly Param[];
  /** `do_xcom_push`. */
  readonly keepsOutput: boolean;
  /** Absent when the function's return annotation decides. */
  readonly multipleOutputs?: boolean;
  readonly reuseProcess?: true;
  readonly exponentialBackoff?: true;
  readonly weightRule?: "downstream" | "upstream" | "absolute";
  readonly maxActivePerDag?: number;
  readonly maxActivePerRun?: number;
  readonly dependsOnPast?: true;
  readonly waitForDownstream?: true;
  readonly startDate?: DateBound;
  readonly endDate?: DateBound;
  readonly inlets?: readonly string[];
  readonly outlets?: readonly string[];
  readonly callbacks?: Callbacks;
  /** Templates over `${{ row }}` that give each lane its own value of a setting. */
  readonly laneSettings?: { readonly [setting in keyof TaskSettings]?: string };
}

/** Our operators have short names, and any other its import path. */
export function isOurs({ operator }: Task): boolean {
  return !operator.includes(".");
}

/** The settings that may differ from lane to lane. */
export interface TaskSettings {
  /** Absent means none, but unlike an explicit 0 it lets a try lost in a crash run again. */
  readonly retries?: number;
  readonly retryDelaySeconds: number;
  readonly maxRetryDelaySeconds?: number;
  readonly timeoutSeconds?: number;
  readonly priority: number;
  readonly pool?: string;
  readonly poolSlots: number;
  /** The name of a shared limit, or a rate such as `5/s` for this task alone. */
  readonly rateLimit?: string;
  readonly queue: string;
}

/** Airflow's mapping. Each item is a mapping of arguments, which go into `op_kwargs` for a TaskFlow task. */
export type Expansion = (
  | { readonly kind: "product"; readonly inputs: readonly (readonly [name: string, items: Arg])[] }
  | { readonly kind: "kwargs"; readonly items: Arg }
) & {
  /** `map_index_template`. */
  readonly label?: string;
};
