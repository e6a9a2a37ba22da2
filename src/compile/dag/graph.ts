import type { GraphNode, Group, Task } from "../../model/dag.js";
import { noteMappedAfterBranch } from "../dag-factory/run-differences.js";
import { type Fields, fieldsOf, noteKey, reportUnknownKey } from "../keys/fields.js";
import { GROUP_KEYS } from "../keys/group.js";
import { TASK_DEFAULTS } from "../keys/task.js";
import { GROUP_VOCABULARY, SETTING_VOCABULARY } from "../keys/vocabularies.js";
import { readText } from "../read/basic.js";
import type { Pass, Scope } from "../scope.js";
import { entryOf } from "../yaml/index.js";
import { type Inherited, inheritFrom, readDefaultArgs, reportUntaken } from "./default-args.js";
import { type Edges, resolveEdges } from "./edges.js";
import { type Lanes, readLanes } from "./lanes.js";
import { type Item, Layout, lanesAround } from "./layout.js";
import { Links } from "./links.js";
import { givenField } from "./operator.js";
import type { RowFreeTasks } from "./row-free-tasks.js";
import { readTriggerRule } from "./settings.js";
import { readTask, type Writable } from "./task.js";

export interface Graph {
  readonly layout: Layout;
  readonly groups: readonly Group[];
  /** `maxActive` is absent where it is the DAG's. */
  readonly laneGroups: readonly (GraphNode & Lanes["rules"])[];
  readonly tasks: readonly Writable<Task>[];
}

/** What holds for everything inside a group. */
interface Inside {
  readonly scope: Scope;
  readonly inherited: Inherited;
}

export function readGraph(dag: Fields, scope: Scope, inherited: Inherited, rowFree?: RowFreeTasks): Graph {
  const { pass } = scope;
  const { rowReads } = pass;
  const layout = new Layout(dag, scope);
  const links = new Links(layout, pass);
  const insides = new Map<Item | undefined, Inside>([[undefined, { scope, inherited }]]);
  const inside = (group: Item | undefined): Inside => insides.get(group) ?? { scope, inherited };
  const groups: Group[] = [];
  const laneGroups = new Map<Item, Writable<GraphNode> & Lanes["rules"]>();

  for (const item of layout.groups) {
    const outside = inside(item.parent);
    const fields = fieldsOf(item.node, outside.scope);
    const lanes = item.hasLanes ? readLanes(item, fields, outside.scope, links) : undefined;
    const own = { scope: lanes?.scope ?? outside.scope, inherited: outside.inherited };
    if (item.kind === "group") {
      groups.push(readGroup(item, fields, links));
      own.inherited = inheritFrom(
        outside.inherited,
        readDefaultArgs(fieldsOf(item.node, own.scope).get("default_args")),
      );
    }
    if (lanes) laneGroups.set(item, { ...nodeOf(item, fields), ...lanes.rules });
    insides.set(item, own);
  }

  const tasks = new Map<Item, Writable<Task>>();
  const reusable = pass.rowReads === rowReads ? rowFree : undefined;
  for (const item of layout.tasks) {
    const around = inside(item.parent);
    const read = (): Writable<Task> | undefined => readTask(item, around.scope, around.inherited, links);
    const task = reusable ? reusable.reuseOr(read, item, layout, links, pass) : read();
    if (!task) continue;
    tasks.set(item, task);
    const ownLanes = item.parent?.kind === "task lanes" ? laneGroups.get(item.parent) : undefined;
    if (ownLanes) [ownLanes.triggerRule, task.triggerRule] = [task.triggerRule, TASK_DEFAULTS.triggerRule];
  }

  const edges = resolveEdges(layout, links.all, pass);
  for (const [item, upstream] of edges) {
    const node = tasks.get(item) ?? laneGroups.get(item);
    if (node) node.upstream = Array.from(upstream.keys(), ({ id }) => id).sort();
    const task = tasks.get(item);
    if (task?.expansion)
      noteMappedAfterBranch(
        task,
        Array.from(upstream.keys(), (one) => tasks.get(one)),
        item.at,
        pass,
      );
  }
  const mayTakeAnything = tasks.size < layout.tasks.length || [...tasks.values()].some(isForeign);
  for (const { inherited } of insides.values()) reportUntaken(inherited.arguments, mayTakeAnything);
  if (layout.groups.length > 0) checkGroups(layout, links, edges, pass);
  return { layout, groups, laneGroups: [...laneGroups.values()], tasks: [...tasks.values()] };
}

function isForeign({ operator }: Task): boolean {
  return operator.includes(".");
}

function readGroup(item: Item, fields: Fields, links: Links): Group {
  for (const field of fields.values()) {
    if (GROUP_VOCABULARY.has(field.name)) noteKey(field, GROUP_KEYS);
    else if (field.name === "tasks") {
      field.scope.pass.error(
        field.key,
        'A group has no "tasks".',
        'List them under the DAG, each with "task_group_name".',
      );
    } else reportUnknownKey(field, GROUP_VOCABULARY, "a group", hintForGroupKey(field.name));
  }
  const rule = givenField(fields, "trigger_rule");
  if (rule && !item.hasLanes) {
    rule.scope.pass.error(
      rule.key,
      'Only a group with lanes has a "trigger_rule".',
      "Give it to the group's first tasks.",
    );
  }
  links.addDependencies(item, fields.get("dependencies"));
  const tooltip = readText(fields.get("tooltip"));
  return { id: item.id, ...(item.parent && { parent: item.parent.id }), ...(tooltip && { tooltip }) };
}

function hintForGroupKey(name: string): string | undefined {
  if (/^(max_active|tolerate_failures|rows|key|columns|where|as)$/.test(name))
    return 'It belongs under "for_each".';
  return SETTING_VOCABULARY.has(name) ? 'It belongs under the group\'s "default_args".' : undefined;
}

function nodeOf(item: Item, fields: Fields): Writable<GraphNode> {
  const lanes = lanesAround(item);
  const rule = item.kind === "group" ? readTriggerRule(fields.get("trigger_rule")) : undefined;
  return {
    id: item.id,
    ...(lanes && { inLanes: lanes.id }),
    upstream: [],
    triggerRule: rule ?? TASK_DEFAULTS.triggerRule,
  };
}

function checkGroups({ groups, tasks }: Layout, links: Links, edges: Edges, pass: Pass): void {
  if (pass.isPartial) return;
  const parents = new Set([...tasks, ...groups].map(({ parent }) => parent));
  for (const group of groups.filter((one) => !parents.has(one))) {
    const [message, hint] = [
      `The group "${group.name}" has no tasks.`,
      `A task joins it with task_group_name: ${group.name}.`,
    ];
    if (group.hasLanes) pass.error(group.at, message, hint);
    else pass.warning(group.at, message, hint);
  }
  const firstOf = new Map<Item, number>();
  for (const task of tasks) {
    for (let group = task.parent; group && !firstOf.has(group); group = group.parent)
      firstOf.set(group, task.index);
  }
  for (const { from, to, at } of links.all) {
    if (from.kind === "group" && to.kind === "task" && to.index < (firstOf.get(from) ?? 0)) {
      pass.differs(
        at,
        `This waits for the last tasks of "${from.name}". Listed before them, in dag-factory it waits for all.`,
      );
    }
    const lanes = to.kind === "task" && !edges.has(to) ? lanesAround(to) : undefined;
    const rule =
      lanes?.kind === "group" && !entryOf(lanes.node, "trigger_rule") && entryOf(to.node, "trigger_rule");
    if (rule) {
      const hint = `Put it on the group "${lanes.name}".`;
      pass.warning(
        rule.key,
        "This rule has no effect: the lanes as a whole wait for the tasks outside them.",
        hint,
      );
    }
  }
}
