import type { TaskVertex } from "../../core/graph.js";
import { NO_INDEX, newTaskRecord, placeholderIndex, type TaskRecord } from "../../model/records.js";
import type { TaskState } from "../../model/states.js";
import { didYouMean } from "../../model/suggest.js";
import { isoTime } from "../../model/time.js";
import type { RunReport } from "../../project/run-report.js";
import { BEFORE_ALL, type ListedLane, type ListedTask, type TaskPlace } from "../../store/instances.js";
import type { Store } from "../../store/store.js";
import type * as api from "../contract/index.js";
import { ApiError } from "../http/errors.js";

// An instance has no record until something happens to it. These give one for it all the same.

export interface FoundInstance {
  readonly report: RunReport;
  readonly vertex: TaskVertex;
  readonly record: TaskRecord;
}

export async function findInstance(
  store: Store,
  report: RunReport,
  taskId: string,
  mapIndex: number,
): Promise<FoundInstance> {
  const { graph, run } = report;
  const vertex = graph.vertices.get(taskId);
  if (!vertex || !("task" in vertex)) {
    const known = report.dag.tasks.map(({ id }) => id);
    throw new ApiError("not_found", `${run.dagId} has no task "${taskId}".${didYouMean(taskId, known)}`);
  }
  const lane = laneOf(vertex, mapIndex);
  const stored = await store.instances.task(run.serial, taskId, mapIndex, lane);
  const record = stored ?? (lane === undefined ? undefined : await unrecorded(store, report, vertex, lane));
  if (record?.mapIndex !== mapIndex) {
    throw new ApiError(
      "not_found",
      `${taskId} has no instance with the map_index ${mapIndex} in run ${run.id}`,
    );
  }
  return { report, vertex, record };
}

/** A task's instances after a place, in the order of lanes and items. */
export async function* instancesOf(
  store: Store,
  report: RunReport,
  vertex: TaskVertex,
  after: TaskPlace = BEFORE_ALL,
): AsyncGenerator<ListedTask> {
  const { serial } = report.run;
  const { group } = vertex.scope;
  const records = new Peeking(store.instances.tasks(serial, vertex.id, after));
  let isEmpty = true;
  let lastLane = after.lane;
  for await (const lanes of group ? store.instances.lanes(serial, group.id, after.lane) : []) {
    for (const lane of lanes) {
      for (let next = await records.peek(); next && next.lane <= lane.index; next = await records.peek()) {
        lastLane = next.lane;
        isEmpty = false;
        yield records.take();
      }
      if (lastLane === lane.index || lane.state === "removed") continue;
      isEmpty = false;
      yield unopened(report, vertex, lane);
    }
  }
  for (; await records.peek(); isEmpty = false) yield records.take();
  if (isEmpty && after === BEFORE_ALL) yield await absent(report, vertex);
}

/** As `instancesOf`, but it may pass over those in other states. */
export async function* instancesLikelyIn(
  store: Store,
  report: RunReport,
  vertex: TaskVertex,
  after: TaskPlace,
  states: readonly TaskState[] | undefined,
): AsyncGenerator<ListedTask> {
  // Only these may be the state of an instance that has no record.
  const unrecorded: readonly TaskState[] = [
    report.unreachedState,
    await report.absentState(vertex),
    "removed",
  ];
  if (!states || states.some((state) => unrecorded.includes(state)))
    yield* instancesOf(store, report, vertex, after);
  else
    for await (const page of store.instances.tasks(report.run.serial, vertex.id, after, states)) yield* page;
}

export function instanceJson(task: ListedTask): api.TaskInstance {
  return {
    task_id: task.taskId,
    map_index: task.mapIndex,
    lane: task.lane === NO_INDEX ? null : task.lane,
    key: task.key,
    tries: task.tries,
    ...outcomeJson(task),
  };
}

export function outcomeJson({
  state,
  startedAt,
  endedAt,
  error,
}: Pick<ListedTask, "state" | "startedAt" | "endedAt" | "error">) {
  return { state, started_at: isoTime(startedAt), ended_at: isoTime(endedAt), error };
}

/** Undefined for an item inside a lane, whose index does not tell. */
function laneOf({ scope, task }: TaskVertex, mapIndex: number): number | undefined {
  if (!scope.group || mapIndex === NO_INDEX) return NO_INDEX;
  // `placeholderIndex` is its own inverse.
  if (mapIndex < 0) return placeholderIndex(mapIndex);
  return task.expansion ? undefined : mapIndex;
}

async function unrecorded(
  store: Store,
  report: RunReport,
  vertex: TaskVertex,
  index: number,
): Promise<TaskRecord | undefined> {
  const { serial } = report.run;
  const { group } = vertex.scope;
  if (!group || index === NO_INDEX) {
    const { value: first } = await instancesOf(store, report, vertex).next();
    return first?.mapIndex === NO_INDEX ? absent(report, vertex) : undefined;
  }
  const lane = await store.instances.lane(serial, group.id, index);
  const hasItems = (await store.instances.statesIn(serial, vertex.id, index)).length > 0;
  return lane && !hasItems ? unopened(report, vertex, lane) : undefined;
}

function unopened(
  report: RunReport,
  { id, task }: TaskVertex,
  { index, key, state }: ListedLane,
): TaskRecord {
  const record = newTaskRecord(id, task.expansion ? placeholderIndex(index) : index, index, key);
  return { ...record, state: state === "removed" ? state : report.unreachedState };
}

async function absent(report: RunReport, vertex: TaskVertex): Promise<TaskRecord> {
  return { ...newTaskRecord(vertex.id, NO_INDEX, NO_INDEX, null), state: await report.absentState(vertex) };
}

class Peeking<Item> {
  private page: readonly Item[] = [];
  private at = 0;

  constructor(private readonly pages: AsyncIterator<readonly Item[]>) {}

  async peek(): Promise<Item | undefined> {
    if (this.at === this.page.length) [this.page, this.at] = [(await this.pages.next()).value ?? [], 0];
    return this.page[this.at];
  }

  /** Only after `peek` has found one. */
  take(): Item {
    return this.page[this.at++] as Item;
  }
}
