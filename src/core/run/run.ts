import type { TaskSettings } from "../../model/dag.js";
import { type Limits, pastLimit } from "../../model/limits.js";
import { noChanges, type RunChanges, type TaskRecord } from "../../model/records.js";
import { UserError } from "../../model/user-error.js";
import { type Graph, type TaskVertex, tasksIn, type Vertex } from "../graph.js";
import { Agenda } from "./agenda.js";
import { Frame } from "./frame.js";
import type { Instance } from "./instance.js";
import { LaneSet } from "./lane-set.js";
import { MappedTask } from "./mapped-task.js";
import type { RunNode } from "./node.js";
import { StageProgress } from "./progress.js";
import { type Clearance, PlainTask, type TaskNode } from "./task-node.js";

/** What a run needs from the engine around it. */
export interface RunHost {
  readonly limits: Limits;
  now(): number;
  wakeAt(time: number, wake: () => void): void;
  /** The instance is ready, and waits for its turn. */
  enqueue(instance: Instance): void;
  /** Throws if a task with these settings could never get a turn. */
  checkSettings(settings: TaskSettings): void;
  /** Calls `resume` soon, and after a "wait" again once nothing outside the run holds the task back. */
  awaitClearance(node: TaskNode, resume: (clearance: Clearance) => void): void;
  /** Ties a restored instance to its attempt. False when no such attempt is running. */
  adopt(instance: Instance): boolean;
}

/** What the store holds of a run that has been under way before. */
export interface StoredRun {
  /** Those outside any lane. */
  readonly tasks: readonly TaskRecord[];
  /** The first unused index of each lane group, and of each task that is mapped inside lanes. */
  readonly nextIndexes: ReadonlyMap<string, number>;
}

/** A node that cannot go on until the engine has read what it is mapped over. */
export type Expanding = MappedTask | LaneSet;

/** The live state of one run. It does no I/O: what must be read or written is left in `expansions` and `changes`. */
export class Run {
  state: "running" | "success" | "failed" = "running";
  /** The first task outside lanes, or lane group, to fail. */
  firstFailure: TaskRecord | undefined;
  changes: RunChanges = noChanges();
  readonly expansions: Expanding[] = [];
  readonly agenda = new Agenda();
  /** In the order of `dag.tasks`. */
  readonly progress: readonly StageProgress[];
  readonly restored: boolean;
  private readonly root: Frame;
  private readonly nextIndexes: Map<string, number>;
  private instanceCount: number;

  constructor(
    readonly graph: Graph,
    readonly logicalDate: number,
    readonly host: RunHost,
    stored?: StoredRun,
  ) {
    this.restored = stored !== undefined;
    this.nextIndexes = new Map(stored?.nextIndexes);
    this.instanceCount = graph.root.vertices.length;
    this.progress = graph.dag.tasks.map(() => new StageProgress());
    for (const vertex of graph.root.vertices) if ("task" in vertex) this.progressOf(vertex).total++;
    this.root = new Frame(this, graph.root, stored?.tasks ?? []);
  }

  /** Draws every consequence of what has happened since the last call. */
  advance(): void {
    // Lanes that are already running claim their slots as they are expanded, and must do so before any other.
    this.agenda.work(() => this.expansions.length > 0);
  }

  takeChanges(): RunChanges {
    const { changes } = this;
    this.changes = noChanges();
    return changes;
  }

  createNode(frame: Frame, vertex: Vertex): RunNode {
    if ("lanes" in vertex) return new LaneSet(frame, vertex);
    return vertex.task.expansion ? new MappedTask(frame, vertex) : new PlainTask(frame, vertex);
  }

  progressOf(vertex: TaskVertex): StageProgress {
    return this.progress[vertex.index] as StageProgress;
  }

  nextIndex(id: string): number {
    const index = this.nextIndexes.get(id) ?? 0;
    this.nextIndexes.set(id, index + 1);
    return index;
  }

  /** Throws if the run has no room for so many more task instances. */
  reserve(count: number, cause: string): void {
    const total = this.instanceCount + count;
    if (total > this.host.limits.run_tasks) {
      const finding = `${cause}, which makes ${total.toLocaleString("en-US")} task instances in the run`;
      throw new UserError(pastLimit(finding, "run_tasks", this.host.limits));
    }
    this.instanceCount = total;
  }

  /** The task that speaks for the run: the first to fail outside lanes, or else the last. */
  speaker(): { node: TaskNode; record?: TaskRecord } | undefined {
    const { root, vertices } = this.graph;
    const failed = vertices.get(this.firstFailure?.taskId ?? "");
    if (failed && "task" in failed)
      return { node: this.root.node(failed) as TaskNode, record: this.firstFailure };
    const last = root.vertices.findLast((vertex) => "task" in vertex);
    // With every task in lanes, one of them is made up outside, where it sees all the lanes' results.
    const vertex = last ?? tasksIn(root).at(-1);
    const node = last ? this.root.node(last) : vertex && this.createNode(this.root, vertex);
    return node && { node: node as TaskNode, record: node instanceof PlainTask ? node.record : undefined };
  }

  noteFailure(record: TaskRecord): void {
    this.firstFailure ??= record;
  }
}
