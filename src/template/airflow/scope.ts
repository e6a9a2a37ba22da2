import { type ArgLeaf, describeCallable, type TemplateArg } from "../../model/arg.js";
import { RETURN_VALUE } from "../../model/attempt.js";
import type { Dag, Task } from "../../model/dag.js";
import { entriesOf } from "../../model/value.js";
import { fillVariables } from "../env.js";
import { fail } from "../error.js";
import { getItem } from "../evaluate/access.js";
import { fromValue } from "../evaluate/convert.js";
import type { World } from "../evaluate/frame.js";
import { renderNative, renderText } from "../evaluate/render.js";
import type { TaskInputs } from "../inputs.js";
import { spend } from "../python/budget.js";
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
  const { run, attempt, params, args, env, lookups, limits, added } = inputs;
  const { dag } = run;
  const rows = rowNames(
    dag.fleet ? { [dag.fleet.as]: dag.fleet.row, ...attempt.rows } : (attempt.rows ?? {}),
  );
  const render = withoutCycles((template) => renderArg(template, world, dag));
  const readLeaf = (leaf: ArgLeaf): Py =>
    leaf.$ === "template" ? render(leaf) : readReference(leaf, context);
  const context: Context = {
    ...{ run, attempt, params, args, env, lookups, limits, added, dag },
    task: dag.tasks[attempt.task] as Task,
    outside: new Outside(lookups),
    readArg: (arg, origin) => fromArg(arg, readLeaf, origin),
    readParams: () => paramsOf(context),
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
      if (keyed !== undefined) return trace(keyed, "output");
      const result = trace(outside.output(leaf.task, RETURN_VALUE) ?? null, "output");
      return leaf.key === undefined ? result : getItem(result, leaf.key);
    }
    case "variable": {
      const text = outside.variable(leaf.name, false);
      return text === undefined ? readArg(leaf.otherwise ?? null, undefined) : trace(text, "variable");
    }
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
    params.setLazily(params.has(name) ? name : trace(name, "conf"), () => trace(fromValue(value), "conf"));
  }
  spend(params.size);
  return params;
}
