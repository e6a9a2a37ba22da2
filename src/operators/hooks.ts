/** Calling the functions that arguments such as `response_check` name. */
import type { Callable } from "../model/arg.js";
import { tagOf, type Value } from "../model/value.js";
import type { Resolved } from "../runtime/protocol.js";
import type { Work } from "./operator.js";

/** dag-factory's `_lambda` keys compile to an object, which only Python can build. */
const APPLY: Callable = { runtime: "python", path: "dagfleet._hooks.apply" };

export function isPython(hook: Resolved): boolean {
  return callOf(hook, null)[0].runtime === "python";
}

export function hookResult(work: Work, hook: Resolved, argument: Resolved): Promise<Value> {
  return work.callHook(...callOf(hook, argument));
}

/** Whether the function's result is true, by the rules of its own language. */
export async function hookHolds(work: Work, hook: Resolved, argument: Resolved): Promise<boolean> {
  return (await work.callHook(...callOf(hook, argument), "test")) === true;
}

function callOf(hook: Resolved, argument: Resolved): [Callable, Resolved[]] {
  return tagOf(hook) === "callable"
    ? [(hook as { callable: Callable }).callable, [argument]]
    : [APPLY, [hook, argument]];
}
