import type { Callback, CallbackEvent, Callbacks } from "../../model/dag.js";
import { objectOf } from "../dag-factory/typed-object.js";
import { type Fields, fieldsOf } from "../keys/fields.js";
import { type Field, withValue } from "../scope.js";
import { isNull } from "../yaml/index.js";
import { readArgs } from "./arg.js";
import { readCallable, readNamedCallable } from "./code.js";

export const TASK_EVENTS: readonly CallbackEvent[] = ["success", "failure", "retry", "execute", "skipped"];
export const DAG_EVENTS: readonly CallbackEvent[] = ["success", "failure"];

/** The callbacks that `fields` give, laid over inherited ones. Null takes an inherited one away. */
export function readCallbacks(
  fields: Fields,
  events: readonly CallbackEvent[],
  inherited?: Callbacks,
): Callbacks | undefined {
  const callbacks = events.flatMap((event) => {
    const list = callbacksFor(fields, `on_${event}_callback`) ?? inherited?.[event] ?? [];
    return list.length > 0 ? [[event, list] as const] : [];
  });
  return callbacks.length > 0 ? Object.fromEntries(callbacks) : undefined;
}

function callbacksFor(fields: Fields, key: string): Callback[] | undefined {
  const callable = readNamedCallable(fields, key);
  if (callable) return [{ callable }];
  const field = fields.get(key);
  if (!field) return undefined;
  const items = field.value.kind === "list" ? field.value.items : isNull(field.value) ? [] : [field.value];
  return items.flatMap((item) => readCallback(withValue(field, item)) ?? []);
}

function readCallback(field: Field): Callback | undefined {
  const { value, scope } = field;
  if (value.kind !== "mapping") {
    const callable = readCallable(field);
    return callable && { callable };
  }
  // A notifier's class, given as an object, is the same as naming it with its arguments.
  const object = objectOf(field);
  const args = new Map(object?.kwargs ?? fieldsOf(value, scope));
  const named = args.get("callback");
  args.delete("callback");
  if (object?.args.length) return scope.pass.error(value, "A callback takes its arguments by name.");
  if (!object && !named)
    return scope.pass.error(value, `"${field.name}" needs a "callback" that names the function.`);
  const callable = object ? ({ runtime: "python", path: object.type } as const) : readCallable(named);
  const given = readArgs(args.values(), { jinja: true, keepsRows: true });
  return callable && { callable, ...(args.size > 0 && { args: given }) };
}
