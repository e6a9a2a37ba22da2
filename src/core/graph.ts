import { type Arg, isArgLeaf, leavesOf } from "../model/arg.js";
import type { Dag, LaneGroup, Task } from "../model/dag.js";
import { didYouMean } from "../model/suggest.js";
import { UserError } from "../model/user-error.js";

/** The nodes that run together: those of a whole run, or of each lane of one group. */
export interface Scope {
  readonly group?: GroupVertex;
  /** Upstream nodes come first. */
  readonly vertices: Vertex[];
}

interface VertexBase {
  readonly id: string;
  readonly scope: Scope;
  /** Its place in `scope.vertices`. */
  slot: number;
  readonly upstream: Vertex[];
  readonly downstream: Vertex[];
  /** The nodes beside it whose results it is mapped over. */
  readonly sources: Vertex[];
  /** A branch or a short circuit may yet skip it, whatever its trigger rule says. */
  steerable: boolean;
}

export interface TaskVertex extends VertexBase {
  readonly task: Task;
  /** Its place in `dag.tasks`. */
  readonly index: number;
  /** Something is mapped over its result, which must therefore be a list or a mapping. */
  feedsExpansion: boolean;
}

export interface GroupVertex extends VertexBase {
  readonly lanes: LaneGroup;
  readonly inner: Scope;
}

export type Vertex = TaskVertex | GroupVertex;

/** A `Dag` with its ids turned into links. */
export class Graph {
  readonly root: Scope = { vertices: [] };
  /** Outer scopes come first. */
  readonly scopes: Scope[] = [this.root];
  readonly vertices = new Map<string, Vertex>();

  constructor(readonly dag: Dag) {
    for (const lanes of dag.laneGroups) {
      const inner: { group?: GroupVertex; vertices: Vertex[] } = { vertices: [] };
      inner.group = this.add({ ...this.unlinked(lanes), lanes, inner });
      this.scopes.push(inner);
    }
    for (const [index, task] of dag.tasks.entries()) {
      this.add({ ...this.unlinked(task), task, index, feedsExpansion: false });
    }
    for (const vertex of this.vertices.values()) this.link(vertex);
    for (const scope of this.scopes) {
      sortUpstreamFirst(scope.vertices);
      markSteerable(scope.vertices);
    }
  }

  /** The node that a task means by `name`: a full id, or a short one within the task's own groups. */
  find(name: string, from: Task): Vertex | undefined {
    const exact = this.vertices.get(name);
    if (exact || !from.inLanes) return exact;
    for (let prefix = from.group; prefix; prefix = this.parentGroup(prefix)) {
      const near = this.vertices.get(`${prefix}.${name}`);
      if (near) return near;
    }
    return undefined;
  }

  /** The tasks that an id stands for: a task itself, or all those in a group. */
  tasksOf(id: string): Task[] {
    const vertex = this.vertices.get(id);
    if (vertex && "task" in vertex) return [vertex.task];
    return this.dag.tasks.filter((task) => {
      let group = task.group;
      while (group && group !== id) group = this.parentGroup(group);
      return group === id || task.inLanes === id;
    });
  }

  /** The tasks that a person means by a task's or a group's id, in full or short. Throws unless it names exactly one. */
  tasksNamed(name: string): Task[] {
    const ids = [...this.dag.tasks, ...this.dag.groups].map(({ id }) => id);
    const meant = ids.includes(name) ? [name] : ids.filter((each) => each.endsWith(`.${name}`));
    if (meant.length > 1)
      throw new UserError(`"${name}" could be any of ${meant.join(", ")}. Give the id in full.`);
    if (meant[0] !== undefined) return this.tasksOf(meant[0]);
    const names = ids.flatMap((each) => [each, each.slice(each.lastIndexOf(".") + 1)]);
    throw new UserError(`${this.dag.id} has no task or group "${name}".${didYouMean(name, names)}`);
  }

  private parentGroup(id: string): string | undefined {
    return this.dag.groups.find((group) => group.id === id)?.parent;
  }

  private unlinked({ id, inLanes }: Task | LaneGroup): VertexBase {
    const scope = inLanes ? (this.vertices.get(inLanes) as GroupVertex).inner : this.root;
    return { id, scope, slot: 0, upstream: [], downstream: [], sources: [], steerable: false };
  }

  private add<V extends Vertex>(vertex: V): V {
    this.vertices.set(vertex.id, vertex);
    vertex.scope.vertices.push(vertex);
    return vertex;
  }

  private link(vertex: Vertex): void {
    for (const id of new Set(nodeOf(vertex).upstream)) {
      const upstream = this.vertices.get(id) as Vertex;
      vertex.upstream.push(upstream);
      upstream.downstream.push(vertex);
    }
    for (const input of expansionInputs(vertex)) {
      for (const leaf of leavesOf(input)) {
        if (leaf.$ !== "output" && leaf.$ !== "lanes") continue;
        const source = this.vertices.get(leaf.$ === "output" ? leaf.task : leaf.group) as Vertex;
        const beside = seenFrom(vertex.scope, source);
        if (beside && beside !== vertex) vertex.sources.push(beside);
      }
      if (!isArgLeaf(input) || input.$ !== "output" || input.key !== undefined) continue;
      const producer = this.vertices.get(input.task) as TaskVertex;
      if (!producer.task.expansion && encloses(producer.scope, vertex.scope)) producer.feedsExpansion = true;
    }
  }
}

const graphs = new WeakMap<Dag, Graph>();

export function graphOf(dag: Dag): Graph {
  let graph = graphs.get(dag);
  if (!graph) {
    graph = new Graph(dag);
    graphs.set(dag, graph);
  }
  return graph;
}

export function nodeOf(vertex: Vertex): Task | LaneGroup {
  return "task" in vertex ? vertex.task : vertex.lanes;
}

/** What a node is mapped over. */
export function expansionInputs(vertex: Vertex): readonly Arg[] {
  if ("lanes" in vertex) return [vertex.lanes.rows];
  const { expansion } = vertex.task;
  if (!expansion) return [];
  return expansion.kind === "kwargs" ? [expansion.items] : expansion.inputs.map(([, items]) => items);
}

/** The vertex itself if it is in `scope`, or the lane group there that holds it. */
export function seenFrom(scope: Scope, vertex: Vertex): Vertex | undefined {
  let current: Vertex | undefined = vertex;
  while (current && current.scope !== scope) current = current.scope.group;
  return current;
}

function encloses(outer: Scope, inner: Scope): boolean {
  return outer === inner || (inner.group !== undefined && encloses(outer, inner.group.scope));
}

/** The given vertices and all that come after them in their scope. */
export function withDescendants(vertices: Iterable<Vertex>): Set<Vertex> {
  const found = new Set(vertices);
  for (const vertex of found) for (const next of vertex.downstream) found.add(next);
  return found;
}

/** Every task of a scope, those in nested lanes included. */
export function tasksIn(scope: Scope): TaskVertex[] {
  return scope.vertices.flatMap((vertex) => ("task" in vertex ? [vertex] : tasksIn(vertex.inner)));
}

function sortUpstreamFirst(vertices: Vertex[]): void {
  const waitingOn = new Map(vertices.map((vertex) => [vertex, vertex.upstream.length]));
  const sorted = vertices.filter((vertex) => vertex.upstream.length === 0);
  for (const [slot, vertex] of sorted.entries()) {
    vertex.slot = slot;
    vertices[slot] = vertex;
    for (const next of vertex.downstream) {
      const left = (waitingOn.get(next) as number) - 1;
      waitingOn.set(next, left);
      if (left === 0) sorted.push(next);
    }
  }
}

function markSteerable(vertices: readonly Vertex[]): void {
  const after = (operator: string): Vertex[] =>
    vertices.flatMap((vertex) =>
      "task" in vertex && vertex.task.operator === operator ? vertex.downstream : [],
    );
  for (const vertex of [...after("branch"), ...withDescendants(after("short_circuit"))])
    vertex.steerable = true;
}

/** A task's own id, or the ids of the tasks in a lane group. */
export function taskIdsOf(vertex: Vertex): string[] {
  return "task" in vertex ? [vertex.id] : tasksIn(vertex.inner).map(({ id }) => id);
}
