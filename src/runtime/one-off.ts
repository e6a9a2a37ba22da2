/** Users' functions outside any run: looking at them for `check`, and calling one for its rows. */
import { availableParallelism } from "node:os";
import type { Callable } from "../model/arg.js";
import { parseConnection } from "../model/connection.js";
import { pastLimit } from "../model/limits.js";
import { UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";
import {
  type Failed,
  locate,
  type Resolved,
  type Result,
  type Returned,
  type Signature,
  type TaskInfo,
} from "./protocol.js";
import { Runtime } from "./runtime.js";
import { connectionFromEnv, variableFromEnv } from "./variables.js";
import { Brake, type RuntimeOptions, type Watcher } from "./watcher.js";

/** Enough that a few imports which hang do not hold up the rest. */
const MODULES_AT_ONCE = availableParallelism() * 2;

export type Inspection =
  /** Only a Python function has a `signature`, and one written in C may not. */
  | { readonly found: true; readonly signature?: Signature }
  /** `at` is the place in the user's code, when the cause lies there. */
  | { readonly found: false; readonly cause: string; readonly at?: Failed["at"] };

/** Imports each callable in a child process, within `limits.dag_file_seconds`. Answers in the same order. */
export async function inspectCallables(
  options: RuntimeOptions,
  callables: readonly Callable[],
): Promise<Inspection[]> {
  const modules = new Map<string, Map<string, Callable>>();
  for (const callable of callables) {
    const module = "file" in callable ? callable.file : callable.path.replace(/\.[^.]*$/, "");
    modules.set(module, (modules.get(module) ?? new Map()).set(JSON.stringify(callable), callable));
  }
  const runtime = new Runtime(options);
  const found = new Map<string, Inspection>();
  const queue = modules.values();
  const inspectModules = async () => {
    for (const members of queue) {
      let timedOut: Result | undefined;
      for (const [key, callable] of members) {
        const result = timedOut ?? (await callOnce(runtime, options, callable, "signature"));
        if (result.kind === "failed" && result.final) timedOut = result;
        found.set(key, inspectionOf(result));
      }
    }
  };
  try {
    await Promise.all(Array.from({ length: MODULES_AT_ONCE }, inspectModules));
  } finally {
    await runtime.stop();
  }
  return callables.map((callable) => found.get(JSON.stringify(callable)) as Inspection);
}

/** The function did not give a value. */
export class CallError extends UserError {
  constructor(
    message: string,
    readonly at?: Failed["at"],
  ) {
    super(message);
  }
}

/**
 * Calls a function once, with a mapping of named arguments and no context, within `limits.dag_file_seconds`.
 * Throws a `CallError`. What the function prints is dropped.
 */
export async function callFunction(
  options: RuntimeOptions,
  callable: Callable,
  args: Value = {},
  signal?: AbortSignal,
): Promise<Value> {
  const runtime = new Runtime(options);
  try {
    const result = await callOnce(runtime, options, callable, "value", args, signal);
    if (result.kind === "returned") return result.value ?? null;
    const { error, at } = failureOf(result);
    throw new CallError(error, at);
  } finally {
    await runtime.stop();
  }
}

/** Calls functions as `callFunction` does, one after another, in processes that they share. */
export async function callEach(
  options: RuntimeOptions,
  calls: readonly { readonly callable: Callable; readonly kwargs: Resolved }[],
): Promise<(Returned | Failed)[]> {
  if (calls.length === 0) return [];
  const runtime = new Runtime({ ...options, home: undefined });
  const results: (Returned | Failed)[] = [];
  try {
    for (const { callable, kwargs } of calls) {
      const result = await callOnce(runtime, options, callable, "value", kwargs);
      results.push(result.kind === "returned" ? result : failureOf(result));
    }
  } finally {
    await runtime.stop();
  }
  return results;
}

async function callOnce(
  runtime: Runtime,
  { dagsFolder, limits }: RuntimeOptions,
  callable: Callable,
  use: TaskInfo["use"],
  kwargs?: Resolved,
  signal?: AbortSignal,
): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const watcher: Watcher = {
    brake: new Brake(),
    started() {
      timer ??= setTimeout(() => watcher.brake.pull(), limits.dag_file_seconds * 1000);
    },
    write() {},
    push() {},
    async answer(question) {
      if (question.about === "variable") return variableFromEnv(question.name) ?? null;
      if (question.about === "connection") {
        const text = connectionFromEnv(question.id);
        return text === undefined ? null : parseConnection(question.id, text);
      }
      throw new UserError("That can be done only while a task runs");
    },
  };
  const task = {
    callable: locate(callable, dagsFolder),
    use,
    strict: true,
    outputBytes: limits.output_bytes,
  };
  const stop = (): void => watcher.brake.pull();
  signal?.throwIfAborted();
  signal?.addEventListener("abort", stop);
  const result = await runtime.call(task, { kwargs }, watcher).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  });
  if (result.kind !== "interrupted") return result;
  if (!watcher.brake.isPulled) return { kind: "failed", error: "Its process was killed" };
  const finding = `${use === "signature" ? "Importing it" : "The call"} took too many seconds`;
  return { kind: "failed", error: pastLimit(finding, "dag_file_seconds", limits), final: true };
}

function inspectionOf(result: Result): Inspection {
  if (result.kind === "returned") return { found: true, signature: result.signature };
  const { error, at } = failureOf(result);
  return { found: false, cause: error, at };
}

function failureOf(result: Exclude<Result, { kind: "returned" }>): Failed {
  if (result.kind === "failed") return result;
  return { kind: "failed", error: "Only a task can skip or slow down, and this code runs outside any task" };
}
