/** Airflow's own mapping. */
import { type Arg, type ArgLeaf, isArgLeaf } from "../model/arg.js";
import type { Expansion, Task } from "../model/dag.js";
import { entriesOf, itemsOf } from "../model/value.js";
import { argument, outputOf } from "./arguments.js";
import type { DagFile } from "./dag-file.js";
import { call, type Keywords, list, type Py, record } from "./python.js";

/** One argument of one item, under Airflow's name. */
export type Convert = (name: string, arg: Arg) => [string, Py] | undefined;

export type Mapped = { readonly inputs: Keywords } | { readonly items: Py };

/** TaskFlow refuses to map over these. */
const CONTEXT_NAMES =
  /^(conf|conn|dag|dag_run|data_interval_(start|end)|ds|ds_nodash|exception|inlets|logical_date|macros|outlets|params|reason|run_id|start_date|task|task_instance|templates_dict|ti|try_number|ts|ts_nodash|var)$/;

export function mappedArguments(file: DagFile, task: Task, convert: Convert, fields?: Py): Mapped {
  const expansion = task.expansion as Expansion;
  const where = { task: task.id, key: expansion.kind === "product" ? "expand" : "expand_kwargs" };
  const resultOf = (source: ArgLeaf): Py => {
    const producer =
      source.$ === "output" && source.key === undefined ? file.tasks.get(source.task) : undefined;
    if (producer && !producer.inLanes && task.triggerRule !== "always") return outputOf(file, producer);
    const message =
      producer && !producer.inLanes
        ? 'Airflow cannot map over a result under the rule "always".'
        : "Airflow maps only over a list, or over the whole result of a task outside lanes.";
    return file.refuse(
      where,
      message,
      "Add a task that returns the items, and map over that under another rule than always.",
    );
  };
  if (task.inLanes)
    file.refuse(
      where,
      "Airflow cannot map a task inside lanes.",
      "Loop over the items in the task's function.",
    );

  if (expansion.kind === "kwargs") {
    const { items } = expansion;
    if (isArgLeaf(items))
      return {
        items: call([resultOf(items), ".map"], [call(file.support("as_data"), fields ? [fields] : [])]),
      };
    const sets = itemsOf<ArgLeaf>(items) ?? [];
    file.checkMapLength(sets.length, where);
    const converted = sets.map((set) =>
      (entriesOf<ArgLeaf>(set) ?? []).map(([name, arg]) => convert(String(name), arg)),
    );
    return {
      items: list(
        converted.map((set) => record(Object.fromEntries(set.filter((entry) => entry !== undefined)))),
      ),
    };
  }

  const sizeOf = (input: Arg): number => (itemsOf<ArgLeaf>(input) ?? entriesOf<ArgLeaf>(input))?.length ?? 1;
  file.checkMapLength(
    expansion.inputs.reduce((length, [, input]) => length * sizeOf(input), 1),
    where,
  );
  const inputs = expansion.inputs.map(([name, input]): [string, Py] => {
    if (task.taskflow && CONTEXT_NAMES.test(name))
      file.refuse(
        where,
        `Airflow cannot map over "${name}", which is a name in its context.`,
        "Rename the argument.",
      );
    const [own = name] = convert(name, null) ?? [];
    if (isArgLeaf(input)) return [own, resultOf(input)];
    const items = itemsOf<ArgLeaf>(input);
    if (!items) return [own, argument(file, input, { where, task, isRendered: true })];
    return [own, list(items.map((item) => convert(name, item)?.[1] ?? "None"))];
  });
  return { inputs: Object.fromEntries(inputs) };
}

export function expanded(partial: Py, mapped: Mapped): Py {
  if ("inputs" in mapped) return call([partial, ".expand"], [], mapped.inputs);
  return call([partial, ".expand_kwargs"], [mapped.items], { strict: "False" });
}

export function converted(args: Readonly<Record<string, Arg>>, convert: Convert): Keywords {
  return Object.fromEntries(
    Object.entries(args)
      .map(([name, arg]) => convert(name, arg))
      .filter((entry) => entry !== undefined),
  );
}
