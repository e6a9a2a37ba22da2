import type { Graph, GroupVertex, Scope, Vertex } from "../core/graph.js";
import { NO_INDEX, newTaskRecord, noChanges } from "../model/records.js";
import type { InstanceFilter, InstanceRef, Resets } from "../store/resets.js";
import type { Store } from "../store/store.js";
import { lanesUnderKeys } from "./stored-lanes.js";

/** Which task instances to run again. Each filter that is given narrows the choice. */
export interface Selection extends InstanceFilter {
  /** Tasks or groups. */
  readonly tasks?: readonly string[];
  /** Also all that depends on them. */
  readonly downstream: boolean;
  /** Gives them this state instead, and judges again the tasks after them that were blocked or skipped. */
  readonly markAs?: "success" | "failed" | "skipped";
  /** A run that was cut short, or whose engine died, carries on even if nothing is selected. */
  readonly carryOn?: true;
}

export const FAILURES: Selection = { states: ["failed", "upstream_failed"], downstream: true, carryOn: true };

type LanesByVertex = Map<Vertex, Set<number>>;

export interface Cleared {
  readonly tasks: number;
  /** Something is to be done again. It may be only a lane group that failed before it had lanes. */
  readonly anything: boolean;
}

/** Resets the selected instances in the store, and reopens the lanes and groups around them. */
export async function clearInstances(
  store: Store,
  run: number,
  graph: Graph,
  selection: Selection,
  now: number,
): Promise<Cleared> {
  if (selection.markAs) await recordUnreached(store, run, graph);
  return new Clearing(store.resets, run, graph, selection, now).carryOut();
}

/** A task that nothing has happened to yet has no record to mark. */
async function recordUnreached(store: Store, run: number, { root }: Graph): Promise<void> {
  const unreached = new Set(root.vertices.filter((vertex) => "task" in vertex).map(({ id }) => id));
  for (const { taskId } of await store.tasks.outsideLanes(run, [...unreached])) unreached.delete(taskId);
  const tasks = new Set([...unreached].map((id) => newTaskRecord(id, NO_INDEX, NO_INDEX, null)));
  await store.write([[run, { ...noChanges(), tasks }]]);
}

class Clearing {
  private count = 0;
  /** The lanes in which each node has something to do again. */
  private readonly touched: LanesByVertex = new Map();
  /** The lanes that `SkipLane` had ended before anything was reset. */
  private readonly skippedBefore = new Map<Scope, Set<number>>();

  constructor(
    private readonly resets: Resets,
    private readonly run: number,
    private readonly graph: Graph,
    private readonly selection: Selection,
    private readonly now: number,
  ) {}

  async carryOut(): Promise<Cleared> {
    const chosen = this.chosenVertices();
    // A lane's key stands for all that is in the lane, whatever labels its items and inner lanes have.
    const keyed = await lanesUnderKeys(this.resets, this.run, this.graph, this.selection.keys ?? []);
    for (const scope of this.selection.downstream ? this.graph.scopes : [])
      this.skippedBefore.set(scope, await this.skippedLanes(scope));
    for (const vertex of chosen) {
      const instances = await this.pick(vertex, keyed.get(vertex.scope));
      this.tally(vertex, await this.resetOrMark(vertex, instances));
      this.touch(
        vertex,
        instances.map(({ lane }) => lane),
      );
    }
    // Inner scopes come first, since a reopened lane reopens its group, and so what comes after that.
    for (const scope of this.graph.scopes.toReversed()) await this.spreadThrough(scope);
    return { tasks: this.count, anything: [...this.touched.values()].some((lanes) => lanes.size > 0) };
  }

  private resetOrMark(vertex: Vertex, instances: readonly InstanceRef[]): Promise<number> {
    const { markAs: state } = this.selection;
    // A group's state always follows from its lanes.
    if (!state || "lanes" in vertex) return this.resets.resetInstances(this.run, vertex.id, instances);
    // The note also keeps a skip from being judged again, as one that a rule gave would be.
    const error = state === "success" ? null : `marked as ${state} by hand`;
    return this.resets.markInstances(this.run, vertex.id, instances, { state, error, now: this.now });
  }

  private chosenVertices(): Vertex[] {
    const { tasks } = this.selection;
    const { vertices } = this.graph;
    if (!tasks) return [...vertices.values()];
    return tasks.flatMap((name) => this.graph.tasksNamed(name)).map(({ id }) => vertices.get(id) as Vertex);
  }

  private async pick(vertex: Vertex, keyedLanes: Set<number> | undefined): Promise<InstanceRef[]> {
    const labelled = await this.resets.pick(this.run, vertex.id, this.selection);
    if (!keyedLanes?.size) return labelled;
    const unkeyed = await this.resets.pick(this.run, vertex.id, { ...this.selection, keys: undefined });
    return [...labelled, ...unkeyed.filter(({ lane }) => keyedLanes.has(lane))];
  }

  private async spreadThrough(scope: Scope): Promise<void> {
    for (const vertex of scope.vertices) {
      if (this.selection.markAs) await this.judgeAgain(vertex, this.lanesOf(vertex.upstream));
      else if (this.selection.downstream) await this.resetWhole(vertex, this.lanesOf(vertex.upstream));
      // A source that runs again may list new keys, which get lanes even when nothing else is cleared.
      else if ("lanes" in vertex)
        await this.reopenGroup(vertex, this.lanesOf(vertex.sources.filter((source) => "task" in source)));
    }
    await this.undoSkipLane(scope);
    if (!scope.group) return;
    await this.reopenGroup(
      scope.group,
      await this.resets.reopenLanes(this.run, scope.group.id, this.lanesOf(scope.vertices)),
    );
  }

  /** `SkipLane` also skips the tasks beside the one that raised it, so they depend on it too. */
  private async undoSkipLane(scope: Scope): Promise<void> {
    const lanes = this.skippedBefore.get(scope);
    if (!lanes?.size) return;
    for (const lane of await this.skippedLanes(scope)) lanes.delete(lane);
    for (const vertex of scope.vertices) await this.judgeAgain(vertex, lanes);
  }

  private skippedLanes({ vertices }: Scope): Promise<Set<number>> {
    return this.resets.lanesSkippedBy(
      this.run,
      vertices.map(({ id }) => id),
    );
  }

  private async reopenGroup(group: GroupVertex, outerLanes: Set<number>): Promise<void> {
    await this.resets.resetInLanes(this.run, group.id, outerLanes);
    this.touch(group, outerLanes);
  }

  private async judgeAgain(vertex: Vertex, lanes: Set<number>): Promise<void> {
    await this.resets.resetInLanes(this.run, vertex.id, lanes, true);
    this.touch(vertex, lanes);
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
