import type { Graph, GraphTask, Stage, StateCounts, TaskState } from "../../api/types";

export type LaneGroup = Graph["lane_groups"][number];

/** A task, or a group with all that is in it. */
export interface TreeNode {
  readonly id: string;
  /** The id, less that of its group. */
  readonly label: string;
  readonly depth: number;
  readonly parent?: TreeNode;
  readonly task?: GraphTask;
  /** Set when it has a `for_each` of its own. */
  readonly lanes?: LaneGroup;
  readonly children: TreeNode[];
  /** Itself, or those in it at any depth. */
  readonly taskIds: string[];
}

export interface TaskTree {
  readonly roots: readonly TreeNode[];
  readonly byId: ReadonlyMap<string, TreeNode>;
}

/** A lane group on a task is called `task[]`. */
export function ownerOf(laneGroupId: string): string {
  return laneGroupId.replace(/\[\]$/, "");
}

export function shortName(id: string, within: string | null | undefined): string {
  return within && id.startsWith(`${within}.`) ? id.slice(within.length + 1) : id;
}

/** Upstream tasks come first, and a group stands where its first task would. */
export function taskTree({ tasks, groups, lane_groups }: Graph): TaskTree {
  const roots: TreeNode[] = [];
  const byId = new Map<string, TreeNode>();
  const parents = new Map(groups.map(({ id, parent }) => [id, parent]));
  const lanes = new Map(lane_groups.map((group) => [ownerOf(group.id), group]));
  const add = (id: string, group: string | null, task?: GraphTask): TreeNode => {
    const parent = group === null ? undefined : (byId.get(group) ?? add(group, parents.get(group) ?? null));
    const depth = parent ? parent.depth + 1 : 0;
    const node = {
      id,
      label: shortName(id, group),
      depth,
      parent,
      task,
      lanes: lanes.get(id),
      children: [],
      taskIds: [],
    };
    byId.set(id, node);
    (parent?.children ?? roots).push(node);
    return node;
  };
  for (const task of tasks) {
    for (let node: TreeNode | undefined = add(task.id, task.group, task); node; node = node.parent)
      node.taskIds.push(task.id);
  }
  return { roots, byId };
}

/** Each node, and after an open group what is in it. */
export function visibleNodes(nodes: readonly TreeNode[], isOpen: (id: string) => boolean): TreeNode[] {
  return nodes.flatMap((node) => [node, ...(isOpen(node.id) ? visibleNodes(node.children, isOpen) : [])]);
}

export function hasInstances({ mapped, lane_group }: GraphTask): boolean {
  return mapped || lane_group !== null;
}

export type Stages = ReadonlyMap<string, Stage>;

export function stagesById(stages: readonly Stage[]): Stages {
  return new Map(stages.map((stage) => [stage.task_id, stage]));
}

export function countsOf({ taskIds }: TreeNode, stages: Stages): StateCounts {
  const sums: StateCounts = {};
  for (const id of taskIds) {
    for (const [state, count] of Object.entries(stages.get(id)?.counts ?? {}) as [TaskState, number][])
      sums[state] = (sums[state] ?? 0) + count;
  }
  return sums;
}
