import { type LaneRecord, NO_INDEX, type TaskRecord } from "../../model/records.js";
import type { Value } from "../../model/value.js";
import type { Scope, Vertex } from "../graph.js";
import type { LaneSet } from "./lane-set.js";
import type { RunNode } from "./node.js";
import type { Expanding, Run } from "./run.js";
import { TaskNode } from "./task-node.js";

export type FrameResult = Pick<LaneRecord, "task" | "error"> & { state: "success" | "failed" | "skipped" };

/**
 * The live nodes of one lane, or of a run outside its lanes. A lane needs one of its group's `max_active`
 * slots to queue work, and gives the slot back whenever it has nothing queued or running.
 */
export class Frame {
  readonly index: number;
  readonly key: string | null;
  /** Every row in reach, by its `as` name. */
  readonly rows: Readonly<Record<string, Value>>;
  holdsSlot: boolean;
  private readonly nodes: RunNode[];
  private nodesLeft: number;
  /** Instances queued or running, inner lanes that hold a slot, and expansions being read. */
  private busy = 0;
  private heldWork: (() => void)[] = [];
  private stoppedAt: TaskRecord | undefined;
  private skippedOnRequest = false;
  private closed = false;

  constructor(
    readonly run: Run,
    readonly scope: Scope,
    stored: readonly TaskRecord[],
    readonly lane?: { readonly set: LaneSet; readonly record: LaneRecord },
  ) {
    const { fleet } = run.graph.dag;
    this.index = lane?.record.index ?? NO_INDEX;
    this.key = lane?.record.key ?? null;
    if (lane) this.rows = { ...lane.set.frame.rows, [lane.set.vertex.lanes.as]: lane.record.row };
    else this.rows = fleet ? { [fleet.as]: fleet.row } : {};
    this.holdsSlot = !lane;
    this.nodes = scope.vertices.map((vertex) => run.createNode(this, vertex));
    this.nodesLeft = this.nodes.length;
    if (stored.length > 0) this.restore(stored);
    for (const node of this.nodes)
      if (node.vertex.upstream.length === 0 || stored.length > 0) run.agenda.consider(node);
    run.agenda.review(this);
  }

  get parent(): Frame | undefined {
    return this.lane?.set.frame;
  }

  node(vertex: Vertex): RunNode {
    return this.nodes[vertex.slot] as RunNode;
  }

  /** Does `work` now if the lane holds a slot, and otherwise as soon as it gets one. */
  whenActive(work: () => void): void {
    if (this.holdsSlot) work();
    else if (this.heldWork.push(work) === 1) this.lane?.set.awaitSlot(this);
  }

  takeSlot(): void {
    if (this.holdsSlot || this.closed) return;
    this.holdsSlot = true;
    this.lane?.set.slotTaken();
    for (const work of this.heldWork.splice(0)) work();
    this.run.agenda.review(this);
  }

  /** For work that is already running: the lane, and those around it, take slots without asking. */
  seizeSlot(): void {
    this.parent?.seizeSlot();
    this.takeSlot();
  }

  enter(): void {
    this.busy++;
  }

  leave(): void {
    if (--this.busy === 0) this.run.agenda.review(this);
  }

  requestExpansion(node: Expanding): void {
    this.enter();
    this.run.expansions.push(node);
  }

  nodeEnded(): void {
    if (--this.nodesLeft === 0) this.run.agenda.review(this);
  }

  /** Keeps the record that best explains a bad end: the earliest failure in the graph, else the earliest skip. */
  noteStop(record: TaskRecord): void {
    if (record.state === "failed" && !this.lane) this.run.noteFailure(record);
    if (record.state !== "failed" && record.state !== "skipped") return;
    if (!this.stoppedAt || this.stopRank(record) < this.stopRank(this.stoppedAt)) this.stoppedAt = record;
  }

  skipRest(): void {
    this.skippedOnRequest = true;
    for (const node of this.nodes) {
      node.steerPast();
      if (node instanceof TaskNode) node.withdraw();
    }
  }

  /** Gives back an idle slot, and closes the frame once all its nodes have ended. */
  review(): void {
    if (this.closed || this.busy > 0) return;
    if (this.lane && this.holdsSlot) {
      this.holdsSlot = false;
      this.lane.set.slotFreed();
    }
    if (this.nodesLeft > 0) return;
    this.closed = true;
    if (this.lane) this.lane.set.laneEnded(this.lane.record, this.result());
    else this.run.state = this.result().state === "failed" ? "failed" : "success";
  }

  private restore(stored: readonly TaskRecord[]): void {
    const byTask = new Map<string, TaskRecord[]>(this.nodes.map((node) => [node.vertex.id, []]));
    for (const record of stored) byTask.get(record.taskId)?.push(record);
    for (const node of this.nodes) node.restore(byTask.get(node.vertex.id) as TaskRecord[]);
  }

  private stopRank(record: TaskRecord): number {
    const kind = record.state === "failed" ? 0 : record.tries > 0 ? 1 : 2;
    return kind * this.nodes.length + (this.run.graph.vertices.get(record.taskId) as Vertex).slot;
  }

  private result(): FrameResult {
    const leaves = this.nodes.filter((node) => node.vertex.downstream.length === 0);
    // Lanes that failed, or never got their rows, are not hidden by a lenient task after them.
    const groups = this.nodes.filter((node) => "lanes" in node.vertex);
    const failed = [...leaves, ...groups].some(({ tally }) => tally.failed + tally.upstream_failed > 0);
    const skipped = this.skippedOnRequest || leaves.every(({ tally }) => tally.success === 0);
    if (!failed && !skipped) return { state: "success", task: null, error: null };
    const { taskId = null, error = null } = this.stoppedAt ?? {};
    return { state: failed ? "failed" : "skipped", task: taskId, error };
  }
}
