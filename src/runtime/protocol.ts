/**
 * What a worker and its runners say to each other. `python/dagfleet/_runner/protocol.py` mirrors it.
 *
 * A runner has four pipes. On `jobs` come lines: `t` and a `[slot, TaskInfo]`, or `j` and a `[slot, Job]`.
 * Each job has one byte on `tickets`, and a runner starts a job only if it can read that byte. The worker
 * takes queued jobs back by reading their bytes itself, so the kernel settles the race and none runs twice.
 * `answers` carries a line for each question. `output` is the runner's stdout and stderr, with its messages
 * framed in between, so the worker knows exactly which task wrote what.
 */

import { resolve } from "node:path";
import type { Callable } from "../model/arg.js";
import type { CallbackCause } from "../model/attempt.js";
import type { Data, Value } from "../model/value.js";

/** An argument with everything filled in but what only the task's own process can make. */
export type Resolved = Data<ResolvedLeaf>;
export type ResolvedLeaf =
  | { readonly $: "callable"; readonly callable: Callable }
  | {
      readonly $: "object";
      readonly type: string;
      readonly args: readonly Resolved[];
      readonly kwargs: Readonly<Record<string, Resolved>>;
    }
  | { readonly $: "stream"; readonly source: StreamSource };

export type StreamSource = { readonly task: string; readonly key: string } | { readonly group: string };

/** What is wanted of a function. */
export type Use =
  /** Its result. */
  | "value"
  /** Only that it runs: the result need not be storable. */
  | "effect"
  /** Whether its result is true, and the result if that can be stored. */
  | "condition"
  /** A sensor's: whether it is done. After each call the runner asks whether to call again. */
  | "poke"
  /** A name or any iterable of names. */
  | "names"
  /** Its result, from arguments that dagfleet chose, which no name of the context clashes with. */
  | "hook"
  /** As `hook`, but its result becomes `true` or `false`. */
  | "test"
  /** The function is a `BuiltIn`, and its one argument is passed as it is. */
  | "built-in"
  /** Only that it runs. A Python function gets the whole context as its one positional argument. */
  | "callback"
  /** No call at all, but its `Signature`. */
  | "signature";

/** A function of dagfleet's own that runs in a Node runner. The message of what it throws fails the task. */
export type BuiltIn<Request> = (request: Request, turn: Stoppable) => Promise<Value>;

export interface Stoppable {
  /** Until this is read, a time-out or a cancel kills the runner at once. */
  readonly signal: AbortSignal;
}

/** What all calls for one task in one run share. A runner keeps it, so it is sent once. */
export interface TaskInfo {
  readonly callable: Callable;
  readonly use: Use;
  readonly outputBytes: number;
  /** An argument that the function does not take is an error. */
  readonly strict?: boolean;
  /** How long it has to tidy up after it is told to stop, if not the usual time. */
  readonly graceMs?: number;
  /** Node: the bundle of the callable's file. */
  readonly bundle?: string;
  /** Absent for a call outside any run. */
  readonly run?: RunFacts;
}

export interface RunFacts {
  readonly runId: string;
  readonly runType: string;
  readonly dagId: string;
  readonly taskId: string;
  /** The task's position in its DAG. */
  readonly task: number;
  readonly logicalDate: number;
  readonly ds: string;
  readonly dataIntervalStart: number;
  readonly dataIntervalEnd: number;
  readonly runAfter: number;
  readonly startedAt: number;
  readonly params: Value;
  readonly conf: Value;
  /** The `as` name of the innermost `for_each`. */
  readonly rowName?: string;
  readonly airflow2Names: boolean;
  /** The `AIRFLOW_CTX_*` variables, all but the try number. */
  readonly env: Readonly<Record<string, string>>;
  /** The task's `map_index_template`, which may read names that the function adds to its context. */
  readonly label?: string;
  readonly inlets?: readonly string[];
  readonly outlets?: readonly string[];
  /** With Airflow 2's names: the logical dates of the runs before and after. */
  readonly previousDate?: number;
  readonly nextDate?: number;
}

export interface CallArguments {
  /** A list. */
  readonly args?: Resolved;
  /** A mapping. */
  readonly kwargs?: Resolved;
  readonly templatesDict?: Resolved;
  readonly instance?: InstanceFacts;
  /** For a `BuiltIn`: any JSON. */
  readonly request?: unknown;
}

export interface InstanceFacts {
  readonly mapIndex: number;
  readonly tryNumber: number;
  readonly maxTries: number;
  readonly key?: string;
  readonly rows?: Readonly<Record<string, Value>>;
  readonly reschedules?: number;
  readonly callback?: CallbackCause;
  /** Say `began`. A rate limit counts from there, since an import may take any time. */
  readonly reportStart?: true;
}

export interface Job extends CallArguments {
  /** Python: say `loaded` once the module is imported, even if that took nothing new. */
  readonly scout?: true;
}

export interface Returned {
  readonly kind: "returned";
  readonly value?: Value;
  /** For a condition or a poke, by the rules of the function's own language. */
  readonly truthy?: boolean;
  /** The function is annotated as returning a mapping. */
  readonly returnsMapping?: boolean;
  readonly signature?: Signature;
  /** What a labelled task added to its context. */
  readonly added?: Readonly<Record<string, Value>>;
}

export interface Failed {
  readonly kind: "failed";
  readonly error: string;
  readonly final?: true;
  /** The place in the user's code. */
  readonly at?: { readonly file: string; readonly line: number };
  /** Something named was not found among these. */
  readonly missing?: { readonly name: string; readonly among: readonly string[] };
}

export type Result =
  | Returned
  | Failed
  | { readonly kind: "skipped"; readonly reason: string; readonly wholeLane?: true }
  | { readonly kind: "postponed"; readonly why: "reschedule" | "slow_down"; readonly seconds: number };

export interface Signature {
  readonly parameters: readonly {
    readonly name: string;
    readonly required: boolean;
    readonly kind: "positional_only" | "either" | "keyword_only";
  }[];
  /** It has `*args`. */
  readonly takesAnyPositional: boolean;
  /** It has `**kwargs`. */
  readonly takesAnyKeyword: boolean;
}

export type Question =
  /** Answers `{many, value?}`. With a `mapIndex` it is never many. */
  | {
      readonly about: "output";
      readonly task: string;
      readonly key: string;
      readonly mapIndex?: number;
    }
  /** Answers a `StreamPage`. */
  | { readonly about: "stream"; readonly source: StreamSource; readonly from?: StreamPlace }
  /** Answers a `Connection`, or null. */
  | { readonly about: "connection"; readonly id: string }
  /** Answers the text, or null. */
  | { readonly about: "variable"; readonly name: string }
  | { readonly about: "setVariable"; readonly name: string; readonly value?: string }
  /** Answers the attributes of Airflow's `task` or `dag`. */
  | { readonly about: "definition"; readonly of: "task" | "dag" }
  /** Answers the ids of the tasks that come before this one, nearest first. */
  | { readonly about: "ancestors" }
  /** For an operator that is not ours. See `src/operators/foreign/protocol.ts`. */
  | { readonly about: "operator"; readonly request: unknown }
  /** Answers, after the sensor's wait, whether to poke again. */
  | { readonly about: "poke"; readonly result: Result };

export interface StreamPlace {
  readonly cursor?: number;
  readonly skip: number;
}

export interface StreamPage {
  readonly items: readonly Value[];
  readonly next?: StreamPlace;
}

export interface Answer {
  readonly id: string;
  readonly value?: unknown;
  readonly error?: string;
}

/** What a Python task has imported so far. */
export interface Imports {
  /** Modules that a parent could have imported for it, in order. */
  readonly libraries: readonly string[];
  /** The top-level names among them that are not in the standard library. */
  readonly packages: readonly string[];
  /** The user's own source files. */
  readonly files: readonly string[];
}

export interface LogAddress {
  readonly runId: string;
  readonly task: number;
  readonly mapIndex: number;
  readonly tryNumber: number;
}

export interface Ending {
  readonly result: Result;
  /** How long the user's code took. */
  readonly ms: number;
  /** The task left something behind, so this runner takes no other. */
  readonly retire?: boolean;
}

export type Exit = { readonly code: number } | { readonly signal: string };

export type RunnerMessage =
  | { readonly type: "ready"; readonly pid: number }
  /** A job's ticket was gone. */
  | { readonly type: "passed" }
  | { readonly type: "began" }
  | { readonly type: "ask"; readonly id: string; readonly question: Question }
  | { readonly type: "push"; readonly key: string; readonly value: Value }
  | ({ readonly type: "loaded" | "imported" } & Imports)
  | ({ readonly type: "done" } & Ending)
  /** A fork ended with no result. */
  | { readonly type: "exited"; readonly exit: Exit }
  /** Output of a task that has ended. */
  | { readonly type: "late"; readonly log: LogAddress; readonly text: string };

export function idempotencyKey(runId: string, taskId: string, mapIndex: number): string {
  return `${runId}:${taskId}:${mapIndex}`;
}

export function describeExit(exit: Exit): string {
  if ("code" in exit) return `exited with code ${exit.code}`;
  const hint = exit.signal === "SIGKILL" ? " (out of memory, perhaps)" : "";
  return `was killed by ${exit.signal}${hint}`;
}

/** The callable with its file made absolute, as a runner needs it. */
export function locate(callable: Callable, dagsFolder: string): Callable {
  return "file" in callable ? { ...callable, file: resolve(dagsFolder, callable.file) } : callable;
}
