import { type ArgLeaf, describeCallable, type TemplateArg } from "../../model/arg.js";
import { RETURN_VALUE } from "../../model/attempt.js";
import type { Dag, Task } from "../../model/dag.js";
import { entriesOf } from "../../model/value.js";
import { fillVariables } from "../env.js";
import { fail } from "../error.js";
import { getItem } from "../evaluate/access.js";
import { fromOutside, fromValue } from "../evaluate/convert.js";
import type { World } from "../evaluate/frame.js";
import { renderNative, renderText } from "../evaluate/render.js";
import type { TaskInputs } from "../inputs.js";
import { trace } from "../python/origins.js";
import { Dict, type Py } from "../python/types.js";
import { rowNames } from "../rows.js";
import { fromArg, withoutCycles } from "./args.js";
import { contextNames } from "./names.js";
import type { Context } from "./objects.js";
import { Outside } from "./outside.js";

/** What the templates of one attempt can read. Making one costs nothing: each render works out what it needs. */
export interface TaskScope {
  readonly inputs: TaskInputs;
}

export function taskScope(inputs: TaskInputs): TaskScope {
  return { inputs };
}

/** A fresh world for each render, so that no template can change what another sees. */
export function worldOf({ inputs }: TaskScope): World {
  const { run, attempt, params, args, env, lookups, added } = inputs;
  const { dag } = run;
  const rows = rowNames(
    dag.fleet ? { [dag.fleet.as]: dag.fleet.row, ...attempt.rows } : (attempt.rows ?? {}),
  );
  const render = withoutCycles((template) => renderArg(template, world, dag));
  const readLeaf = (leaf: ArgLeaf): Py =>
    leaf.$ === "template" ? render(leaf) : readReference(leaf, context);
  let merged: Dict | undefined;
  const context: Context = {
    run,
    attempt,
    params,
    args,
    lookups,
    added,
    dag,
    task: dag.tasks[attempt.task] as Task,
    outside: new Outside(lookups),
    readArg: (arg, origin) => fromArg(arg, readLeaf, origin),
    readParams: () => (merged ??= paramsOf(context)),
  };
  const world: World = {
    names: contextNames(context, rows),
    rows,
    fill: (text) => fillVariables(text, env, lookups.filled),
    file: (name) => lookups.file(name),
  };
  return world;
}

export function renderArg(arg: TemplateArg, world: World, dag: Dag): Py {
  return dag.templates.native && arg.jinja !== false ? renderNative(arg, world) : renderText(arg, world);
}

function readReference(leaf: Exclude<ArgLeaf, TemplateArg>, { outside, readArg }: Context): Py {
  switch (leaf.$) {
    case "output": {
      const keyed = leaf.key === undefined ? undefined : outside.output(leaf.task, leaf.key);
      if (keyed !== undefined) return keyed;
      const result = outside.output(leaf.task, RETURN_VALUE) ?? null;
      return leaf.key === undefined ? result : getItem(result, leaf.key);
    }
    case "variable":
      return outside.variable(leaf.name, false) ?? readArg(leaf.otherwise ?? null, undefined);
    case "lanes":
      return fail(`A template cannot read the lanes of "${leaf.group}".`);
    default: {
      const name = leaf.$ === "object" ? leaf.type : describeCallable(leaf.callable);
      return fail(`A template reads only plain data, and ${name} is code.`);
    }
  }
}

/** The author's defaults, under the run's conf. */
function paramsOf(context: Context): Dict {
  const params = new Dict();
  for (const [name, value] of Object.entries(context.params)) {
    params.setLazily(name, () => context.readArg(value, undefined));
  }
  for (const [key, value] of entriesOf(context.run.conf) ?? []) {
    const name = fromValue(key);
    params.setLazily(params.has(name) ? name : trace(name, "conf"), () => fromOutside(value, "conf"));
  }
  return params;
}
