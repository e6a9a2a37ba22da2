/** Operators and decorators that dagfleet does not implement. An export does not import their classes. */
import { decoratorName, splitPath } from "../compile/dag-factory/import-paths.js";
import { type ArgLeaf, leavesOf } from "../model/arg.js";
import type { Task } from "../model/dag.js";
import { entriesOf } from "../model/value.js";
import { languageOf, shellScriptIn } from "../operators/foreign/languages.js";
import { COMMON_SQL } from "../operators/sql-query.js";
import { argument, type Slot } from "./arguments.js";
import type { DagFile } from "./dag-file.js";
import { type Convert, converted, expanded, mappedArguments } from "./expansion.js";
import { call, flat, type Keywords, type Py, record } from "./python.js";

const DEFERRED = /\b(Text|Template|Expression|Later|Output|Variable)\(|\.report\b/;
const TEMPLATE_FILES: Readonly<Record<string, readonly string[]>> = {
  shell: [".sh", ".bash"],
  sql: [".sql", ".hql"],
};

export function foreignTask(file: DagFile, task: Task, place: Keywords, settings: Keywords): Py {
  const where = { task: task.id, key: task.decorator ? "decorator" : "operator" };
  const convert = converterFor(file, task);
  const fixed: Slot = { where: { ...where, key: "default_args" }, task, isRendered: true, wantsText: "only" };
  const defaults =
    task.defaultArgs && converted(task.defaultArgs, (name, arg) => [name, argument(file, arg, fixed)]);
  const common = { ...settings, default_args: defaults && record(defaults) };
  const callable = task.callable && file.loaded(task.callable, { task: task.id, key: "callable" });
  const imported = (path: string): Py =>
    path.startsWith("airflow.") ? file.use(path) : file.loaded({ runtime: "python", path }, where);

  if (task.decorator) {
    const own = decoratorName(task.operator);
    const { op_kwargs: kwargs = {}, ...others } = task.args;
    const given = Object.fromEntries(entriesOf<ArgLeaf>(kwargs) ?? []);
    const mapped = task.expansion && mappedArguments(file, task, convert);
    const decorator = own ? `${file.use("airflow.sdk.task")}.${own}` : imported(task.operator);
    return call(
      file.support("decorated"),
      [decorator, callable ?? "None", record(converted(given, convert))],
      {
        ...place,
        ...converted(others, convert),
        ...common,
        ...(mapped &&
          ("inputs" in mapped ? { expand: record(mapped.inputs) } : { expand_kwargs: mapped.items })),
      },
    );
  }

  const name = imported(task.operator);
  const args = Object.entries(converted(task.args, convert));
  // Only the class knows whether it renders a field, and so whether it resolves these.
  const isDeferred = ([, py]: [string, Py | undefined]): boolean => DEFERRED.test(flat(py ?? ""));
  const deferred = args.filter(isDeferred);
  const spread =
    deferred.length > 0
      ? [call(file.support("arguments"), [name, record(Object.fromEntries(deferred))])]
      : [];
  for (const [key] of deferred) {
    const needsRun = leavesOf(task.args[key] ?? null).some(
      (leaf) => leaf.$ !== "template" || task.inLanes || /(?<!\$)\{[{%]/.test(leaf.source),
    );
    if (needsRun)
      file.warn(
        { task: task.id, key },
        `Airflow can load this DAG only if "${key}" is among the template fields of ${task.operator}.`,
      );
  }
  const keywords = {
    ...place,
    python_callable: callable,
    ...Object.fromEntries(args.filter((one) => !isDeferred(one))),
    ...common,
  };
  if (!task.expansion) return call(name, [], keywords, ...spread);
  return expanded(
    call([name, ".partial"], [], keywords, ...spread),
    mappedArguments(file, task, convert, [name, ".template_fields"]),
  );
}

/** Which arguments are code is told from their names, and from the name of the class. */
function converterFor(file: DagFile, task: Task): Convert {
  const classes = [
    splitPath(task.operator)[1],
    ...(task.operator.startsWith(COMMON_SQL) ? ["BaseSQLOperator"] : []),
  ];
  const script = shellScriptIn(task.args);
  return (key, arg) => {
    const found = task.decorator ? undefined : languageOf(key, { classes, renderers: {} }, task.args);
    const language = found === "command" ? "shell" : found;
    const slot: Slot = {
      where: { task: task.id, key },
      task,
      isRendered: true,
      wantsText: true,
      language,
      script,
    };
    return [key, argument(file, arg, { ...slot, extensions: TEMPLATE_FILES[language ?? ""] })];
  };
}
