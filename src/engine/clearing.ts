import type { Graph, GroupVertex, Scope, Vertex } from "../core/graph.js";
import type { InstanceFilter, InstanceRef, Resets } from "../store/resets.js";

/** Which task instances to run again. Each filter that is given narrows the choice. */
export interface Selection extends InstanceFilter {
  /** Tasks or groups. */
  readonly tasks?: readonly string[];
  /** Also all that depends on them. */
  readonly downstream: boolean;
}

export const FAILURES: Selection = { states: ["failed", "upstream_failed"], downstream: true };

type LanesByVertex = Map<Vertex, Set<number>>;

export interface Cleared {
  readonly tasks: number;
  /** Something is to be done again. It may be only a lane group that failed before it had lanes. */
  readonly anything: boolean;
}

/** Resets the selected instances in the store, and reopens the lanes and groups around them. */
export async function clearInstances(
  resets: Resets,
  run: number,
  graph: Graph,
  selection: Selection,
): Promise<Cleared> {
  return new Clearing(resets, run, graph, selection).carryOut();
}

class Clearing {
  private count = 0;
  /** The lanes in which each node has something to do again. */
  private readonly touched: LanesByVertex = new Map();

  constructor(
    private readonly resets: Resets,
    private readonly run: number,
    private readonly graph: Graph,
    private readonly selection: Selection,
  ) {}

  async carryOut(): Promise<Cleared> {
    const chosen = this.chosenVertices();
    const keyed = await this.lanesUnderKeys();
    for (const vertex of chosen) {
      const instances = await this.pick(vertex, keyed.get(vertex.scope));
      this.tally(vertex, await this.resets.resetInstances(this.run, vertex.id, instances));
      this.touch(
        vertex,
        instances.map(({ lane }) => lane),
      );
    }
    // Inner scopes come first, since a reopened lane reopens its group, and so what comes after that.
    for (const scope of this.graph.scopes.toReversed()) await this.spreadThrough(scope);
    return { tasks: this.count, anything: [...this.touched.values()].some((lanes) => lanes.size > 0) };
  }

  private chosenVertices(): Vertex[] {
    const { tasks } = this.selection;
    const { vertices } = this.graph;
    if (!tasks) return [...vertices.values()];
    return tasks.flatMap((name) => this.graph.tasksNamed(name)).map(({ id }) => vertices.get(id) as Vertex);
  }

  /** A lane's key stands for all that is in the lane, whatever labels its items and inner lanes have. */
  private async lanesUnderKeys(): Promise<Map<Scope, Set<number>>> {
    const found = new Map<Scope, Set<number>>();
    const { keys } = this.selection;
    for (const scope of keys ? this.graph.scopes : []) {
      if (!scope.group) continue;
      const named = await this.resets.findLanes(this.run, scope.group.id, "key", keys ?? []);
      const inner = await this.resets.findLanes(
        this.run,
        scope.group.id,
        "parent",
        found.get(scope.group.scope) ?? [],
      );
      found.set(scope, new Set([...named, ...inner]));
    }
    return found;
  }

  private async pick(vertex: Vertex, keyedLanes: Set<number> | undefined): Promise<InstanceRef[]> {
    const labelled = await this.resets.pick(this.run, vertex.id, this.selection);
    if (!keyedLanes?.size) return labelled;
    const unkeyed = await this.resets.pick(this.run, vertex.id, { ...this.selection, keys: undefined });
    return [...labelled, ...unkeyed.filter(({ lane }) => keyedLanes.has(lane))];
  }

  private async spreadThrough(scope: Scope): Promise<void> {
    for (const vertex of scope.vertices) {
      if (this.selection.downstream) await this.resetWhole(vertex, this.lanesOf(vertex.upstream));
      // A source that runs again may list new keys, which get lanes even when nothing else is cleared.
      else if ("lanes" in vertex)
        await this.reopenGroup(vertex, this.lanesOf(vertex.sources.filter((source) => "task" in source)));
    }
    if (!scope.group) return;
    await this.reopenGroup(
      scope.group,
      await this.resets.reopenLanes(this.run, scope.group.id, this.lanesOf(scope.vertices)),
    );
  }

  private async reopenGroup(group: GroupVertex, outerLanes: Set<number>): Promise<void> {
    await this.resets.resetInLanes(this.run, group.id, outerLanes);
    this.touch(group, outerLanes);
  }

  private async resetWhole(vertex: Vertex, lanes: Set<number>): Promise<void> {
    if (lanes.size === 0) return;
    this.tally(vertex, await this.resets.resetInLanes(this.run, vertex.id, lanes));
    this.touch(vertex, lanes);
    if (!("lanes" in vertex)) return;
    const inner = new Set(await this.resets.findLanes(this.run, vertex.id, "parent", lanes));
    await this.resets.reopenLanes(this.run, vertex.id, inner);
    for (const member of vertex.inner.vertices) await this.resetWhole(member, inner);
  }

  private tally(vertex: Vertex, count: number): void {
    if ("task" in vertex) this.count += count;
  }

  private touch(vertex: Vertex, lanes: Iterable<number>): void {
    const touched = this.touched.get(vertex) ?? new Set();
    for (const lane of lanes) touched.add(lane);
    this.touched.set(vertex, touched);
  }

  private lanesOf(vertices: readonly Vertex[]): Set<number> {
    return new Set(vertices.flatMap((vertex) => [...(this.touched.get(vertex) ?? [])]));
  }
}
