import { type Arg, type ArgLeaf, isArgLeaf, type TemplateArg } from "../../model/arg.js";
import { entriesOf, itemsOf, tagOf, type Value } from "../../model/value.js";
import { fromValue } from "../evaluate/convert.js";
import { deeper, spend } from "../python/budget.js";
import { trace } from "../python/origins.js";
import { Collection, Dict, type Origin, type Py } from "../python/types.js";

/**
 * A compiled argument as a template sees it. A mapping's values are worked out only when they are read,
 * so one argument may read another, and a label needs only the arguments that it names.
 */
export function fromArg(arg: Arg, readLeaf: (leaf: ArgLeaf) => Py, origin: Origin | undefined): Py {
  const read = (part: Arg): Py => deeper(() => fromArg(part, readLeaf, origin));
  if (isArgLeaf(arg)) return trace(readLeaf(arg), origin);
  const items = itemsOf<ArgLeaf>(arg)?.map(read);
  if (items) return Array.isArray(arg) ? items : new Collection(tagOf(arg) as "tuple" | "set", items);
  const entries = entriesOf<ArgLeaf>(arg);
  if (!entries) return trace(fromValue(arg as Value), origin);
  spend(entries.length);
  const dict = new Dict();
  for (const [key, part] of entries) dict.setLazily(trace(fromValue(key), origin), () => read(part));
  return dict;
}

/** Renders templates that may read each other. One that reads itself sees its own source, as in Airflow. */
export function withoutCycles(render: (template: TemplateArg) => Py): (template: TemplateArg) => Py {
  const open = new Set<TemplateArg>();
  return (template) => {
    if (open.has(template)) return template.source;
    open.add(template);
    const value = render(template);
    open.delete(template);
    return value;
  };
}
