import type { TaskVertex } from "../core/graph.js";
import type { Clearance, TaskNode } from "../core/run/task-node.js";
import type { RunChanges, RunRecord } from "../model/records.js";
import type { TaskState } from "../model/states.js";
import type { Store } from "../store/store.js";
import type { Clock } from "./clock.js";
import type { LiveRun } from "./live-run.js";

/** The lanes of a previous run that hold a task back, by key. A task outside lanes has the key "". */
interface Unmet {
  readonly previous: RunRecord;
  readonly keys: ReadonlySet<string>;
}

type Resume = (clearance: Clearance) => void;
type Waiting = Map<TaskNode, Resume>;

/** Reading a large run again after each of its commits would take all the time, so it is followed by a rest. */
const REST_FACTOR = 9;

const isMet = (state: TaskState): boolean =>
  state === "success" || state === "skipped" || state === "removed";

/**
 * `depends_on_past`: holds a task until it has succeeded, or been skipped, in the run before. In lanes,
 * each lane looks only at the lane with the same key.
 */
export class PastRuns {
  private readonly waiting = new Map<string, Map<LiveRun, Waiting>>();
  /** Tasks that have had no answer yet. */
  private asking: { run: LiveRun; node: TaskNode; resume: Resume }[] = [];
  /** DAGs whose waiting tasks may now be free. */
  private readonly stirred = new Set<string>();
  /** Runs whose past has changed since it was read. */
  private readonly stale = new Set<string>();
  private restUntil = 0;
  private readonly known = new Map<string, Map<string, Unmet | undefined>>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    /** Whether a previous run could still change without this engine's caller doing anything more. */
    private readonly mayChange: (previous: RunRecord) => boolean,
  ) {}

  get needsReview(): boolean {
    return this.asking.length > 0 || this.nextReview <= this.clock.now();
  }

  /** When the tasks that wait should next be looked at. */
  get nextReview(): number {
    return this.stirred.size > 0 ? this.restUntil : Infinity;
  }

  hold(run: LiveRun, node: TaskNode, resume: Resume): void {
    const runs = this.waiting.get(run.dag.id) ?? new Map<LiveRun, Waiting>();
    this.waiting.set(run.dag.id, runs.set(run, runs.get(run) ?? new Map()));
    this.asking.push({ run, node, resume });
  }

  holds(run: LiveRun): boolean {
    return (this.waiting.get(run.dag.id)?.get(run)?.size ?? 0) > 0;
  }

  heldRuns(dagId: string): Iterable<LiveRun> {
    return this.waiting.get(dagId)?.keys() ?? [];
  }

  forget(run: LiveRun): void {
    const runs = this.waiting.get(run.dag.id);
    runs?.delete(run);
    if (runs?.size === 0) this.waiting.delete(run.dag.id);
    this.known.delete(run.record.id);
    this.asking = this.asking.filter((each) => each.run !== run);
  }

  /** A run has changed on disk, which may free the later runs of its DAG. */
  noteCommit({ dag, record, hasEnded }: LiveRun, changes: RunChanges | undefined): void {
    for (const later of this.waiting.get(dag.id)?.keys() ?? []) {
      if (later.record.logicalDate <= record.logicalDate) continue;
      if (!hasEnded && changes && ![...changes.tasks].some(({ state }) => isMet(state))) continue;
      this.stale.add(later.record.id);
      this.stirred.add(dag.id);
      if (hasEnded) this.restUntil = 0;
    }
  }

  /** Another process may have changed any run. */
  noteOutsideChange(): void {
    for (const [dagId, runs] of this.waiting) {
      this.stirred.add(dagId);
      for (const { record } of runs.keys()) this.stale.add(record.id);
    }
  }

  /** Lets go of the tasks that are free, and returns their runs. All that it reads must be committed. */
  async review(): Promise<Set<LiveRun>> {
    const moved = new Set<LiveRun>();
    if (this.nextReview <= this.clock.now()) await this.reviewWaiting(moved);
    for (const { run, node, resume } of this.asking.splice(0)) {
      const clearance = await this.clearance(run, node);
      if (clearance === "wait") this.waiting.get(run.dag.id)?.get(run)?.set(node, resume);
      moved.add(run);
      resume(clearance);
    }
    return moved;
  }

  private async reviewWaiting(moved: Set<LiveRun>): Promise<void> {
    const began = this.clock.now();
    for (const runId of this.stale) this.known.delete(runId);
    this.stale.clear();
    for (const dagId of this.stirred) {
      for (const [run, nodes] of this.waiting.get(dagId) ?? []) {
        for (const [node, resume] of nodes) {
          const clearance = await this.clearance(run, node);
          if (clearance === "wait") continue;
          nodes.delete(node);
          moved.add(run);
          resume(clearance);
        }
      }
    }
    this.stirred.clear();
    this.restUntil = this.clock.now() + (this.clock.now() - began) * REST_FACTOR;
  }

  private async clearance(run: LiveRun, node: TaskNode): Promise<Clearance> {
    const unmet = await this.unmet(run, node.vertex);
    if (!unmet?.keys.has(node.frame.key ?? "")) return "go";
    return this.mayChange(unmet.previous) ? "wait" : { state: "failed", error: refusal(unmet.previous) };
  }

  private async unmet({ record }: LiveRun, vertex: TaskVertex): Promise<Unmet | undefined> {
    const byTask = this.known.get(record.id) ?? new Map<string, Unmet | undefined>();
    this.known.set(record.id, byTask);
    if (!byTask.has(vertex.id)) {
      const previous = await this.store.runs.before(record);
      byTask.set(vertex.id, previous && { previous, keys: await this.unmetKeys(previous, vertex) });
    }
    return byTask.get(vertex.id);
  }

  private async unmetKeys(previous: RunRecord, vertex: TaskVertex): Promise<Set<string>> {
    const { tasks, runs } = this.store;
    const { group } = vertex.scope;
    const keyOfLane = new Map<number, string>(group ? [] : [[-1, ""]]);
    for await (const page of group ? tasks.lanePages(previous.serial, group.id) : []) {
      for (const { index, key, state } of page) if (state !== "removed") keyOfLane.set(index, key);
    }
    const { tasks: pastTasks, laneGroups } = await runs.definition(previous.version);
    const existed = new Set([...pastTasks, ...laneGroups].map(({ id }) => id));
    const unmet = new Set<string>();
    for (const { id } of [vertex, ...(vertex.task.waitForDownstream ? vertex.downstream : [])]) {
      if (!existed.has(id)) continue;
      const unreached = new Map(keyOfLane);
      for await (const page of tasks.pages(previous.serial, id)) {
        for (const { lane, state } of page) {
          unreached.delete(lane);
          if (!isMet(state) && keyOfLane.has(lane)) unmet.add(keyOfLane.get(lane) as string);
        }
      }
      if (previous.endedAt === null) for (const key of unreached.values()) unmet.add(key);
    }
    return unmet;
  }
}

function refusal({ id }: RunRecord): string {
  return `depends_on_past is on, and this task did not succeed in the run before, ${id}: retry or mark that first`;
}
