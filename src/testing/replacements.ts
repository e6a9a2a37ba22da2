import type { Dag } from "../model/dag.js";
import { call, returned } from "../runtime/node-runner/call.js";
import { summaryOf } from "../runtime/node-runner/failures.js";
import type { TaskTurn } from "../runtime/node-runner/turn.js";
import type { CallArguments, Question, Result, TaskInfo } from "../runtime/protocol.js";
import { effectOf } from "../runtime/signals.js";
import { type CallResult, INTERRUPTED, type Watcher } from "../runtime/watcher.js";
import { idAmong } from "./task-ids.js";
import type { Replacement, Replacements } from "./types.js";

/** `task` is the position of a task in its DAG. */
export type ReplacementFinder = (dag: Dag, task: number) => { readonly replacement: Replacement } | undefined;

/** Names are of the tasks of `tested`. In a DAG that it triggers, only `*` applies. */
export function replacementFinder(tested: Dag, given: Replacements): ReplacementFinder {
  const { "*": rest, ...named } = given;
  const others = "*" in given ? { replacement: rest } : undefined;
  const byId = new Map(
    Object.entries(named).map(([name, replacement]) => [
      idAmong(name, tested.tasks, "task"),
      { replacement },
    ]),
  );
  return ({ id, tasks }, task) => (id === tested.id ? byId.get(tasks[task]?.id ?? "") : undefined) ?? others;
}

/** Calls a replacement in this process, as a runner calls a task's function in its own. */
export async function callReplacement(
  replacement: Replacement,
  task: TaskInfo,
  job: CallArguments,
  watcher: Watcher,
): Promise<CallResult> {
  const abort = new AbortController();
  const turn: TaskTurn = {
    task,
    job,
    signal: abort.signal,
    ask: <Reply>(question: Question) => watcher.answer(question) as Promise<Reply>,
    mustBeRunning() {},
    channel: {
      sendJson(pushed) {
        const { key, value } = JSON.parse(pushed);
        watcher.push(key, value);
      },
    },
  };
  watcher.started();
  for (;;) {
    const result = await watcher.brake.race(callOnce(replacement, turn));
    if (result === undefined) break;
    if (task.use !== "poke" || !(await turn.ask({ about: "poke", result }))) return result;
  }
  abort.abort(new Error("The task timed out or was cancelled"));
  return INTERRUPTED;
}

async function callOnce(replacement: Replacement, turn: TaskTurn): Promise<Result> {
  try {
    if (replacement instanceof Error) throw replacement;
    const isFunction = typeof replacement === "function";
    const output = isFunction
      ? call((...args) => Reflect.apply(replacement, undefined, args), turn)
      : replacement;
    return returned(await output, turn.task.use);
  } catch (thrown) {
    return effectOf(thrown) ?? { kind: "failed", error: summaryOf(thrown) };
  }
}
