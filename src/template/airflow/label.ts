import type { ArgLeaf, TemplateArg } from "../../model/arg.js";
import { DEFAULT_LIMITS } from "../../model/limits.js";
import { fieldOf, mappingOf, mergeMappings } from "../../model/value.js";
import { mentionsVariable } from "../env.js";
import { TemplateError } from "../error.js";
import type { World } from "../evaluate/frame.js";
import { GLOBALS } from "../evaluate/globals.js";
import { renderText } from "../evaluate/render.js";
import type { LabelInputs } from "../inputs.js";
import { withBudget } from "../python/budget.js";
import { str } from "../python/print.js";
import { type Py, PyObject } from "../python/types.js";
import { rowNames } from "../rows.js";
import { fromArg, withoutCycles } from "./args.js";

/** Thrown through a render. It is no `Error`, because it may be thrown for each of a million items. */
const NOT_YET_KNOWN = Symbol("not yet known");

function notYetKnown(): never {
  throw NOT_YET_KNOWN;
}

/** An object of which only some attributes are known so far. */
class PartlyKnown extends PyObject {
  constructor(
    readonly typeName: string,
    private readonly known: (name: string) => Py | undefined,
  ) {
    super();
  }

  override attribute(name: string): Py {
    const value = this.known(name);
    return value === undefined ? notYetKnown() : value;
  }

  override repr(): string {
    return notYetKnown();
  }
}

/**
 * A mapped item's label, from what is known when it is expanded. It is undefined when the template needs more,
 * or is at fault: the worker then renders it, and reports any fault.
 */
export function renderLabel(source: string, inputs: LabelInputs): string | undefined {
  const hasRows = Object.keys(inputs.rows ?? {}).length > 0;
  const label: TemplateArg = hasRows ? { $: "template", source, rows: true } : { $: "template", source };
  try {
    return withBudget(DEFAULT_LIMITS, () => str(renderText(label, earlyWorld(inputs))));
  } catch (error) {
    if (error === NOT_YET_KNOWN || error instanceof TemplateError) return undefined;
    throw error;
  }
}

function earlyWorld({ item, args, taskflow, mapIndex, rows = {} }: LabelInputs): World {
  const render = withoutCycles((template) => renderText(template, world));
  const readLeaf = (leaf: ArgLeaf): Py => (leaf.$ === "template" ? render(leaf) : notYetKnown());
  const task = new PartlyKnown("task", (name) => {
    const overlay = taskflow ? { op_kwargs: mergeMappings<ArgLeaf>(args.op_kwargs ?? {}, item) } : item;
    const arg = fieldOf<ArgLeaf>(
      mergeMappings<ArgLeaf>(mappingOf<ArgLeaf>(Object.entries(args)), overlay),
      name,
    );
    return arg === undefined ? undefined : fromArg(arg, readLeaf, undefined);
  });
  const ti = new PartlyKnown("ti", (name) =>
    name === "map_index" ? BigInt(mapIndex) : name === "task" ? task : undefined,
  );
  const byName = rowNames(rows);
  const get = (name: string): Py | undefined => {
    if (Object.hasOwn(rows, name)) return byName.get(name);
    if (name === "task") return task;
    return name === "ti" || name === "task_instance" ? ti : (GLOBALS.get(name) ?? notYetKnown());
  };
  const world: World = {
    names: { get, list: () => [] },
    rows: byName,
    fill: (text) => (mentionsVariable(text) ? notYetKnown() : text),
    file: notYetKnown,
  };
  return world;
}
