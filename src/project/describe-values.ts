import { type Arg, type ArgLeaf, describeCallable, isArgLeaf } from "../model/arg.js";
import { printJson } from "../model/json.js";
import type { DateBound } from "../model/schedule.js";
import { entriesOf, itemsOf, type TaggedScalar } from "../model/value.js";

/** An argument much as its author wrote it, in YAML's flow style. */
export function describeArg(arg: Arg): string {
  if (typeof arg === "string") return describeText(arg);
  if (isArgLeaf(arg)) return describeLeaf(arg);
  const items = itemsOf<ArgLeaf>(arg);
  if (items) return `[${items.map(describeArg).join(", ")}]`;
  const entries = entriesOf<ArgLeaf>(arg);
  if (!entries) return printJson(arg as TaggedScalar);
  const parts = entries.map(([key, part]) => `${describeArg(key)}: ${describeArg(part)}`);
  return parts.length === 0 ? "{}" : `{ ${parts.join(", ")} }`;
}

/** In quotes, unless it is a word that could be nothing but text. */
export function describeText(text: string): string {
  const isWord = /^(\p{L}|\.{0,2}\/)[\p{L}\p{N}_./#-]*$/u.test(text);
  return isWord && !/^(true|false|null|yes|no|on|off)$/i.test(text) ? text : JSON.stringify(text);
}

function describeLeaf(leaf: ArgLeaf): string {
  switch (leaf.$) {
    case "template":
      return describeText(leaf.source);
    case "output":
      return `+${leaf.task}${leaf.key === undefined ? "" : `['${leaf.key}']`}${leaf.stream ? " (streamed)" : ""}`;
    case "lanes":
      return `+${leaf.group}${leaf.stream ? " (streamed)" : ""}`;
    case "variable":
      return `the variable ${leaf.name}${leaf.otherwise === undefined ? "" : `, or ${describeArg(leaf.otherwise)}`}`;
    case "callable":
      return describeCallable(leaf.callable);
    case "object": {
      const named = Object.entries(leaf.kwargs).map(([name, part]) => `${name}=${describeArg(part)}`);
      return `${leaf.type}(${[...leaf.args.map(describeArg), ...named].join(", ")})`;
    }
  }
}

const UNITS = { d: 86_400, h: 3600, m: 60 };

/** In the largest unit that is exact. */
export function describeSeconds(seconds: number): string {
  const [unit, length] = Object.entries(UNITS).find(([, size]) => seconds > 0 && seconds % size === 0) ?? [
    "s",
    1,
  ];
  return `${seconds / length}${unit}`;
}

export function describeDate(date: DateBound): string {
  if (typeof date !== "string")
    return `${describeSeconds(date.secondsBeforeMidnight)} before the last midnight`;
  return date.replace(".000Z", "Z");
}
