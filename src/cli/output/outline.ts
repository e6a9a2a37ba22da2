import { describeCallable } from "../../model/arg.js";
import { type Dag, type GraphNode, type LaneGroup, partId, type Task } from "../../model/dag.js";
import { itemsOf } from "../../model/value.js";
import { describeArg } from "../../project/describe-values.js";
import { plural } from "./text.js";

/** A task or a group as its author sees it: a task with its own `for_each` is one part, not two. */
export interface Part {
  readonly id: string;
  /** Without the prefix of the group that it is in. */
  readonly name: string;
  readonly task?: Task;
  readonly lanes?: LaneGroup;
  /** Ids of parts. */
  readonly upstream: readonly string[];
  readonly parts: readonly Part[];
}

/** The DAG's top-level parts. A group stands where its first task does. */
export function outlineOf(dag: Dag): Part[] {
  const lanesById = new Map(dag.laneGroups.map((lanes) => [partId(lanes.id), lanes]));
  const parents = new Map(dag.groups.map(({ id, parent }) => [id, parent]));
  const contents = new Map<string | undefined, Part[]>([[undefined, []]]);
  const add = (id: string, parent: string | undefined, parts: Part[], task?: Task): void => {
    const lanes = lanesById.get(id);
    const name = parent !== undefined && id.startsWith(`${parent}.`) ? id.slice(parent.length + 1) : id;
    const node: GraphNode | undefined = lanes ?? task;
    contentsOf(parent).push({ id, name, task, lanes, upstream: node?.upstream.map(partId) ?? [], parts });
  };
  const contentsOf = (group: string | undefined): Part[] => {
    const parts = contents.get(group) ?? [];
    if (group !== undefined && !contents.has(group)) add(group, parents.get(group), parts);
    contents.set(group, parts);
    return parts;
  };
  for (const task of dag.tasks) add(task.id, task.group, [], task);
  return contentsOf(undefined);
}

/** What a task runs, as in `call tasks.ts#fetch`. */
export function describeWork({ operator, callable, args }: Task): string {
  const name = operator.slice(operator.lastIndexOf(".") + 1);
  if (callable) return `${name} ${describeCallable(callable)}`;
  const command = args.command ?? args.bash_command;
  if (command === undefined) return name;
  const text = describeArg(command);
  return `${name} ${text.startsWith('"') ? JSON.parse(text).trim() : text}`;
}

export function describeLanes({ rows, crossProduct }: LaneGroup): string {
  if (crossProduct) return `a lane for each combination of ${describeArg(rows)}`;
  const count = itemsOf(rows)?.length;
  return count === undefined
    ? `a lane for each of ${describeArg(rows)}`
    : `lanes from ${plural(count, "row")}`;
}

export function describeMapping({ expansion }: Task): string | undefined {
  if (expansion?.kind === "kwargs") return "mapped over expand_kwargs";
  return expansion && `mapped over ${expansion.inputs.map(([name]) => name).join(" × ")}`;
}
