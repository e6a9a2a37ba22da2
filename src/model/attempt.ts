import type { Arg } from "./arg.js";
import type { CallbackEvent, Dag } from "./dag.js";
import type { Value } from "./value.js";

/** What all the attempts of one run share. Times are milliseconds since the epoch. */
export interface RunInfo {
  /** Generated, and safe in a path. */
  readonly id: string;
  readonly dag: Dag;
  readonly type: "manual" | "scheduled" | "backfill" | "asset_triggered";
  readonly logicalDate: number;
  readonly dataIntervalStart: number;
  readonly dataIntervalEnd: number;
  readonly runAfter: number;
  readonly startedAt: number;
  /** A mapping. */
  readonly conf: Value;
}

/** One start of one task instance. */
export interface Attempt {
  /** Never reused by an engine. A result with any other token is refused. */
  readonly token: number;
  readonly runId: string;
  /** The task's position in `dag.tasks`. */
  readonly task: number;
  /** -1 when the task is neither mapped nor in a lane. */
  readonly mapIndex: number;
  /** The label of the item or lane. */
  readonly key?: string;
  /** Counts from 1. A postponed attempt starts again under the same number. */
  readonly tryNumber: number;
  /** Airflow's `max_tries`: the try after this number is the last. */
  readonly maxTries: number;
  readonly timeoutSeconds?: number;
  /** This item's arguments, for a mapped task: a mapping, laid over the task's own. */
  readonly item?: Arg;
  /** The rows of the lanes around the task, by their `as` names. A fleet's row is in the DAG. */
  readonly rows?: Readonly<Record<string, Value>>;
  /** Outputs that the arguments refer to, by task id. Any that are not here must be asked for. */
  readonly inputs?: Readonly<Record<string, Outputs>>;
  /** Set once this try has been postponed: how often, and when it first started. */
  readonly postponed?: { readonly count: number; readonly since: number };
  /** The engine wants to hear when the task's own code begins. */
  readonly reportStart?: true;
  /** Call the callbacks for this event, and not the task itself. */
  readonly callback?: CallbackCause;
  /** With a broker: the worker on which it has a slot. A callback takes none, and names its task's queue. */
  readonly worker?: string;
  readonly queue?: string;
}

export interface CallbackCause {
  readonly of: "task" | "dag";
  readonly event: CallbackEvent;
  /** Of the task instance, or of the run. */
  readonly state: string;
  readonly error: string | null;
}

export const RETURN_VALUE = "return_value";

/** A task's outputs by key. A result of `None`, `null` or `undefined` is left out. */
export type Outputs = Readonly<Record<string, Output>>;
export type Output = Value | StoredOutput;

/** A large output: the JSON of its `Value`, synced to a file before the outcome is reported. */
export interface StoredOutput {
  readonly $: "stored";
  /** Its name among the run files. */
  readonly file: string;
  readonly bytes: number;
  /** It is a list or a mapping, so it can be mapped over. */
  readonly iterable: boolean;
  /** It holds a secret, so `file` has it masked. This is the file of the true value, encrypted. */
  readonly sealed?: string;
}

export function isStored(output: Output): output is StoredOutput {
  return typeof output === "object" && output !== null && (output as { $?: unknown }).$ === "stored";
}

/** What a branch or short circuit decided about the tasks after it. */
export type Steering =
  /** Full ids of tasks or groups, known to exist. */
  { readonly follow: readonly string[] } | { readonly skip: "children" | "descendants" };

export type Outcome =
  | {
      readonly kind: "success";
      readonly outputs?: Outputs;
      /** The result's keys are outputs too, so a missing key reads as `None` and is no error. */
      readonly multipleOutputs?: true;
      readonly steering?: Steering;
      /** The item's label, when `map_index_template` needed something that only the task knew. */
      readonly label?: string;
    }
  /** `wholeLane` also skips all that has not started in the task's lane. */
  | { readonly kind: "skipped"; readonly reason: string; readonly wholeLane?: true }
  /** `error` is one short paragraph; the traceback is in the log. `final` forgoes any retries. */
  | { readonly kind: "failed"; readonly error: string; readonly final?: true; readonly outputs?: Outputs }
  /** Start again later, on the same try. `slow_down` also pauses the task's rate limit. */
  | { readonly kind: "postponed"; readonly why: "reschedule" | "slow_down"; readonly seconds: number }
  /** dagfleet's own process died under the task, or the attempt was cancelled. */
  | { readonly kind: "lost" }
  /** It is certain that no worker began it, so it costs the task nothing. */
  | { readonly kind: "unstarted" };

/** What a running task, or a template of its, may ask of the engine. */
export interface Queries {
  /** `task` is a full id, or a short one within the asker's groups. An unknown task has no outputs. */
  output: {
    ask: { task: string; key: string; mapIndexes?: readonly number[]; cursor?: number };
    answer: { many: false; output?: Output; multipleOutputs: boolean; succeeded: boolean } | Page<Output>;
  };
  lanes: { ask: { group: string; cursor?: number }; answer: Page<Value> };
  /** Asking again in the same try gives the same run. `existed` is a run of that name or date that another made. */
  triggerRun: {
    ask: {
      dagId: string;
      conf: Value;
      logicalDate?: number;
      name?: string;
      reset: boolean;
      unlessPaused: boolean;
    };
    answer: { runId: string; existed?: true };
  };
  /** The state of a run, or with `tasks` (or groups) the states that their instances are in. None without a run. */
  runStates: {
    ask: { dagId: string; runId?: string; logicalDate?: number; tasks: readonly string[] };
    answer: { states: readonly string[]; unknown?: string };
  };
  /** Answers a URI or JSON. */
  getConnection: { ask: { id: string }; answer: { text?: string } };
  /** With the store's key, for this run only. */
  encrypt: { ask: { text: string }; answer: { text: string } };
  decrypt: { ask: { text: string }; answer: { text: string } };
  getVariable: { ask: { name: string }; answer: { value?: string } };
  /** With no value, deletes. Answers once the change is on disk. */
  setVariable: { ask: { name: string; value?: string }; answer: Record<string, never> };
}

/** Part of the results of a mapped task or of lanes, in order. Ask again with `cursor` while there is one. */
export interface Page<Item> {
  many: true;
  items: readonly Item[];
  cursor?: number;
}

export type Ask = <Kind extends keyof Queries>(
  kind: Kind,
  query: Queries[Kind]["ask"],
) => Promise<Queries[Kind]["answer"]>;
