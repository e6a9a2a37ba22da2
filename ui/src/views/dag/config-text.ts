import { dump } from "js-yaml";
import { type Arg, describeCallable, isArgLeaf } from "../../../../src/model/arg";
import type { Dag } from "../../../../src/model/dag";
import { printExact } from "../../api/client";
import type { Source } from "../../api/types";

export type Resolved = Source["resolved"][number];

export interface ConfigLine {
  readonly indent: number;
  /** As in `retries: ` or `- `. */
  readonly key: string;
  readonly value?: string;
  readonly entry?: Resolved;
}

/** Text that would read as something else is quoted. */
function scalarText(value: unknown): string {
  if (typeof value !== "string") return printExact(value);
  return /^$|^\s|\s$|^(true|false|null|-?[\d.]+)$/.test(value) && !value.includes("\n")
    ? JSON.stringify(value)
    : value.trimEnd();
}

/** The resolved values, laid out as the YAML that they would be. */
export function configLines(resolved: readonly Resolved[]): ConfigLine[] {
  const lines: ConfigLine[] = [];
  let previous: Resolved["path"] = [];
  for (const entry of resolved) {
    const { path, value, from_row } = entry;
    let indent = Math.max(
      0,
      path.findIndex((step, depth) => step !== previous[depth]),
    );
    let key = "";
    for (let depth = indent; depth < path.length; depth++) {
      key += typeof path[depth] === "number" ? "- " : `${path[depth]}: `;
      if (depth === path.length - 1 || typeof path[depth] === "number") continue;
      lines.push({ indent, key });
      [indent, key] = [depth + 1, ""];
    }
    lines.push({ indent, key, value: scalarText(from_row ? from_row.value : value), entry });
    previous = path;
  }
  return lines;
}

/** References and templates are spelt as their author would spell them. */
function readable(data: unknown): unknown {
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map(readable);
  const arg = data as Arg;
  if (isArgLeaf(arg)) {
    if (arg.$ === "template") return arg.source;
    if (arg.$ === "callable") return describeCallable(arg.callable);
    if (arg.$ === "lanes" && !arg.stream) return `+${arg.group}`;
    if (arg.$ === "output" && !arg.stream)
      return `+${arg.task}${arg.key === undefined ? "" : `['${arg.key}']`}`;
  }
  return Object.fromEntries(Object.entries(data).map(([key, part]) => [key, readable(part)]));
}

/** A compiled DAG as YAML, with each task and group under its id, so that a diff names what changed. */
export function definitionText(definition: Record<string, unknown>): string {
  const { params, tasks, groups, laneGroups, ...settings } = definition as unknown as Dag;
  const byId = (nodes: readonly { id: string }[]): object =>
    Object.fromEntries(nodes.map(({ id, ...rest }) => [id, rest]));
  const named = tasks.map((task) =>
    task.callable ? { ...task, callable: describeCallable(task.callable) } : task,
  );
  return dump(
    readable({
      ...settings,
      params: Object.fromEntries(params.map(({ name, ...rest }) => [name, rest])),
      groups: byId(groups),
      laneGroups: byId(laneGroups),
      tasks: byId(named),
    }),
    { lineWidth: -1 },
  );
}
