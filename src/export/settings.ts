/** What tasks and DAGs are both given. */
import type { Where } from "../compile/index.js";
import { parseDuration } from "../core/duration.js";
import { type Arg, type ArgLeaf, isArgLeaf } from "../model/arg.js";
import type { Callback, Callbacks, GraphNode, Param, Task } from "../model/dag.js";
import { entriesOf, mappingOf } from "../model/value.js";
import { argument } from "./arguments.js";
import type { DagFile } from "./dag-file.js";
import { call, duration, type Keywords, list, type Py, record, str } from "./python.js";

/** Every field of the model must say what becomes of it, so a new one cannot be forgotten. */
export type Fields<Model> = {
  readonly [name in keyof Model]-?:
    | ((value: NonNullable<Model[name]>, file: DagFile, model: Model) => Keywords | undefined)
    | Reason;
};
/** Where a field that gives no keyword is dealt with, or why it needs nothing. */
type Reason = string;

export function keywordsOf<Model extends object>(
  fields: Fields<Model>,
  model: Model,
  file: DagFile,
): Keywords {
  const keywords = {};
  for (const name of Object.keys(fields) as (keyof Model)[]) {
    const [field, value] = [fields[name], model[name]];
    if (typeof field === "function" && value !== undefined && value !== null)
      Object.assign(keywords, field(value, file, model));
  }
  return keywords;
}

export function paramsOf(file: DagFile, params: readonly Param[], task?: Task): Py | undefined {
  const where = { task: task?.id, key: "params" };
  const entries = params.map(({ name, default: given, description, schema }) => {
    const value = given === undefined ? [] : [argument(file, given, { where, task })];
    if (value[0] && description === undefined && !schema) return [name, value[0]];
    const keywords = { description: description && str(description), schema: schema && file.data(schema) };
    return [name, call(file.use("airflow.sdk.Param"), value, keywords)];
  });
  return entries.length > 0 ? record(Object.fromEntries(entries)) : undefined;
}

/** A doc keeps its `$VAR` unfilled, as it does in dagfleet. */
export function docOf(file: DagFile, doc: Arg, where: Where): Py {
  const isText = isArgLeaf(doc) && doc.$ === "template" && !doc.rows;
  const text = isText ? doc.source : doc;
  // Airflow takes a doc that ends in .md for the name of a file, and reads that as it parses the DAG.
  if (typeof text === "string") return str(text.replace(/\.md$/, "$&\n"));
  return argument(file, doc, { where });
}

export function callbacksOf(file: DagFile, callbacks: Callbacks, task?: Task): Keywords {
  const one = (event: string, { callable, args = {} }: Callback): Py => {
    const where = { task: task?.id, key: `on_${event}_callback` };
    const given = Object.entries(args);
    const kwargs =
      given.length > 0 ? [argument(file, mappingOf<ArgLeaf>(given), { where, task, isRendered: true })] : [];
    return call(file.support("callback"), [file.reference(callable, where), str(event), ...kwargs]);
  };
  const calls = new Map(
    Object.entries(callbacks).map(([event, all]) => [event, all.map((each) => one(event, each))]),
  );
  if (task && mayReadIdempotencyKey(file, task))
    calls.set("execute", [...(calls.get("execute") ?? []), file.support("export_idempotency_key")]);
  return Object.fromEntries([...calls].map(([event, all]) => [`on_${event}_callback`, list(all)]));
}

function mayReadIdempotencyKey({ sources }: DagFile, { operator, args, expansion }: Task): boolean {
  if (!/^(run|bash|bash_function|bash_sensor)$/.test(operator)) return false;
  const name = /\bDAGFLEET_IDEMPOTENCY_KEY\b/;
  return name.test(JSON.stringify([args, expansion])) || sources.mentions(name);
}

export function ruleOf(file: DagFile, { triggerRule, inLanes, upstream }: GraphNode, where: Where): Keywords {
  // A lane's first tasks follow the task that lists the rows, and the group's own rule has been met by then.
  if (triggerRule === "all_success" || (inLanes && upstream.length === 0)) return {};
  const at = { ...where, key: "trigger_rule" };
  if (inLanes && triggerRule === "always")
    file.refuse(
      at,
      'Airflow does not allow the rule "always" inside lanes.',
      "Use all_done, or drop the task's dependencies.",
    );
  if (triggerRule !== "all_done_min_one_success" || file.airflow === 3)
    return { trigger_rule: str(triggerRule) };
  file.warn(
    at,
    "Airflow 2 lacks this rule, so the task checks it as it starts, and fails where it would have been upstream_failed.",
  );
  return { trigger_rule: str("all_done"), pre_execute: file.support("require_one_success") };
}

const FUNCTIONS = /^(pre_execute|post_execute|template_undefined|sla_miss_callback|user_defined_filters)$/;
const GONE_IN_3 = /^(default_view|orientation|sla|sla_miss_callback)$/;
const NEVER_PASSED = /^on_execute_callback|^sla_miss_callback_/;

/** Arguments that do nothing in dagfleet, and are kept for this. */
export function airflowOnly(file: DagFile, args: Readonly<Record<string, Arg>>, task?: Task): Keywords {
  const entries = Object.entries(args).map(([key, arg]): [string, Py | undefined] => {
    const where = { task: task?.id, key };
    const imported = (path: Arg): Py =>
      typeof path === "string"
        ? file.loaded({ runtime: "python", path }, where)
        : argument(file, path, { where, task });
    const isLacking =
      NEVER_PASSED.test(key) || (file.airflow === 3 ? GONE_IN_3.test(key) : key === "deadline");
    if (isLacking || (key === "sla" && task?.expansion)) {
      file.warn(
        where,
        `"${key}" is left out: it has no effect in dagfleet, and Airflow ${file.airflow} does not take it here.`,
      );
      return [key, undefined];
    }
    const seconds = key === "sla" && typeof arg !== "object" ? parseDuration(String(arg)) : undefined;
    if (seconds !== undefined) return [key, duration(seconds, file.use)];
    if (!FUNCTIONS.test(key)) return [key, argument(file, arg, { where, task })];
    const named = entriesOf<ArgLeaf>(arg)?.map(([name, path]) => [name, imported(path)]);
    return [key, named ? record(Object.fromEntries(named)) : imported(arg)];
  });
  return Object.fromEntries(entries);
}
