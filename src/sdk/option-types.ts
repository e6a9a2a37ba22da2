/** Each option is the YAML key of the same name, in camel case. `after` is `dependencies`. */
import type { TriggerRule } from "../model/states.js";
import type { TaskContext } from "../runtime/task-context.js";
import type { PythonFunction, PythonObject } from "./python.js";
import type { Input, Ref, Setting, Upstream } from "./value-types.js";

/** Seconds, or text such as `5m` or `2 hours`. */
export type Duration = number | string;

export type TaskFunction<Args, Result> =
  ((args: Args, context: TaskContext) => Result) | PythonFunction<Args, Result>;

type Callback = TaskFunction<Record<string, unknown>, unknown>;
type Callbacks = Callback | readonly Callback[] | null;
type Texts = readonly Setting<string>[] | Ref<readonly string[] | string | null, "row">;
type DateSetting = Setting<string | Date>;
type Assets = readonly (Setting<string> | PythonObject)[];
type AssetCondition =
  Setting<string> | { readonly and: readonly AssetCondition[] } | { readonly or: readonly AssetCondition[] };

/** Cron, a preset, a duration with its unit, assets that must all update, or a timetable object. */
export type Schedule =
  | AssetCondition
  | readonly AssetCondition[]
  | { readonly datasets: readonly AssetCondition[]; readonly timetable: string | PythonObject }
  | PythonObject
  | null;

export interface TaskSettings {
  /** How the tasks before it must have ended. */
  readonly triggerRule?: Setting<TriggerRule>;
  /** Further tries after a failure. An explicit 0 also forbids one after a crash. */
  readonly retries?: Setting<number>;
  readonly retryDelay?: Setting<Duration>;
  readonly retryExponentialBackoff?: Setting<boolean>;
  readonly maxRetryDelay?: Setting<Duration>;
  /** A try that takes longer fails. */
  readonly executionTimeout?: Setting<Duration> | null;
  readonly pool?: Setting<string>;
  readonly poolSlots?: Setting<number>;
  /** The name of a shared limit, or a rate such as `5/s`. */
  readonly rateLimit?: Setting<string>;
  /** Higher starts first. */
  readonly priorityWeight?: Setting<number>;
  readonly weightRule?: Setting<"downstream" | "upstream" | "absolute">;
  readonly queue?: Setting<string>;
  /** Instances at a time, over all runs. */
  readonly maxActiveTisPerDag?: Setting<number>;
  /** Instances at a time, in one run. */
  readonly maxActiveTisPerDagrun?: Setting<number>;
  /** Python tasks may share a process: faster, but globals stay. */
  readonly reuseProcess?: Setting<boolean>;
  readonly dependsOnPast?: Setting<boolean>;
  readonly waitForDownstream?: Setting<boolean>;
  readonly startDate?: DateSetting;
  readonly endDate?: DateSetting;
  readonly timezone?: Setting<string>;
  /** Keep the task's result. */
  readonly doXcomPush?: Setting<boolean>;
  /** Each key of the result is an output of its own. Passing on a field of the result turns it on. */
  readonly multipleOutputs?: boolean;
  /** Jinja for the label of a mapped item. */
  readonly mapIndexTemplate?: string;
  readonly params?: Readonly<Record<string, unknown>>;
  readonly owner?: Setting<string>;
  readonly docMd?: Setting<string>;
  readonly inlets?: Assets;
  readonly outlets?: Assets;
  readonly onSuccessCallback?: Callbacks;
  readonly onFailureCallback?: Callbacks;
  readonly onRetryCallback?: Callbacks;
  readonly onExecuteCallback?: Callbacks;
  readonly onSkippedCallback?: Callbacks;
}

export interface Ordering {
  /** Tasks and groups that come first, beside those whose outputs are used. */
  readonly after?: Upstream | readonly Upstream[];
}

export interface TaskOptions extends TaskSettings, Ordering {}

export interface CommandSettings {
  /** The command's whole environment, unless `appendEnv` is set. */
  readonly env?: Input<Record<string, string | number | boolean>>;
  readonly appendEnv?: boolean;
  readonly cwd?: Input<string>;
  readonly outputEncoding?: string;
  readonly skipOnExitCode?: number | readonly number[] | null;
}

export interface SensorSettings {
  readonly pokeInterval?: Setting<Duration>;
  readonly timeout?: Setting<Duration>;
  /** With `reschedule` the sensor holds no slot between pokes. */
  readonly mode?: "poke" | "reschedule";
  readonly softFail?: Setting<boolean>;
  readonly silentFail?: Setting<boolean>;
  readonly neverFail?: Setting<boolean>;
  readonly exponentialBackoff?: Setting<boolean>;
  readonly maxWait?: Setting<Duration>;
}

export interface ShortCircuitSettings {
  /** When false, only the next tasks are skipped, and those after them follow their trigger rules. */
  readonly ignoreDownstreamTriggerRules?: boolean;
}

export interface DefaultArgs extends TaskSettings, CommandSettings, SensorSettings {}

export interface GroupOptions extends Ordering {
  readonly defaultArgs?: DefaultArgs;
  /** The ids inside start with the group's. True by default. */
  readonly prefixGroupId?: boolean;
  readonly tooltip?: Setting<string>;
}

export interface DagOptions {
  /** Without one, the DAG runs only when it is triggered. */
  readonly schedule?: Schedule;
  readonly timezone?: Setting<string>;
  readonly startDate?: DateSetting;
  readonly endDate?: DateSetting;
  /** Also run the times missed since `startDate`. */
  readonly catchup?: Setting<boolean>;
  readonly isPausedUponCreation?: Setting<boolean>;
  readonly maxActiveRuns?: Setting<number>;
  readonly maxActiveTasks?: Setting<number>;
  readonly dagrunTimeout?: Setting<Duration> | null;
  /** A run that has not ended this long after it was due raises an alert. */
  readonly lateAfter?: Setting<Duration> | null;
  /** The first failed task stops the run. */
  readonly failFast?: Setting<boolean>;
  /** Settings for every task. */
  readonly defaultArgs?: DefaultArgs;
  /** Values that templates and functions read, and a trigger may override. */
  readonly params?: Readonly<Record<string, unknown>>;
  readonly tags?: Texts;
  readonly description?: Setting<string>;
  readonly dagDisplayName?: Setting<string>;
  readonly docMd?: Setting<string>;
  readonly docMdFilePath?: Setting<string>;
  readonly renderTemplateAsNativeObj?: boolean;
  readonly templateSearchpath?: Texts;
  readonly userDefinedMacros?: Readonly<Record<string, unknown>>;
  readonly onSuccessCallback?: Callbacks;
  readonly onFailureCallback?: Callbacks;
}
