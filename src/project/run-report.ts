import { type Graph, graphOf, type TaskVertex } from "../core/graph.js";
import type { Dag } from "../model/dag.js";
import { itemLabel, NO_INDEX, newTaskRecord, type RunRecord, type TaskRecord } from "../model/records.js";
import { isFailure, isFinal, type TaskState } from "../model/states.js";
import { pacer } from "../store/pace.js";
import type { Store } from "../store/store.js";
import type { StateCount } from "../store/tasks.js";

export type StateCounts = Partial<Record<TaskState, number>>;

/** Failures with the same cause. `where` holds the first of their keys, or of their indexes. */
export interface FailureGroup {
  /** A task, or a lane group whose rows were refused or that failed as a whole. */
  readonly id: string;
  readonly error: string;
  count: number;
  readonly where: string[];
  /** One of the failed instances, if a task's. */
  readonly example?: TaskRecord;
}

/** A run as its reader sees it: the store's records, and the instances that have none yet. */
export class RunReport {
  readonly graph: Graph;

  constructor(
    private readonly store: Store,
    readonly run: RunRecord,
    readonly dag: Dag,
  ) {
    this.graph = graphOf(dag);
  }

  static async of(store: Store, run: RunRecord): Promise<RunReport> {
    return new RunReport(store, run, await store.runs.definition(run.version));
  }

  /** Every instance of a task, a page at a time. A task that has none is shown once, with no index. */
  async *instances(vertex: TaskVertex): AsyncGenerator<TaskRecord[]> {
    const { group } = vertex.scope;
    const recorded = new Set<number>();
    for await (const page of this.store.tasks.pages(this.run.serial, vertex.id)) {
      for (const { lane } of page) if (!this.ranToItsEnd || recorded.size === 0) recorded.add(lane);
      yield page;
    }
    let found = recorded.size > 0;
    for await (const lanes of group && !this.ranToItsEnd
      ? this.store.tasks.lanePages(this.run.serial, group.id)
      : []) {
      const unopened = lanes.filter(({ index, state }) => state !== "removed" && !recorded.has(index));
      const index = (lane: number): number => (vertex.task.expansion ? NO_INDEX : lane);
      found ||= unopened.length > 0;
      yield unopened.map((lane) => ({
        ...newTaskRecord(vertex.id, index(lane.index), lane.index, lane.key),
        state: this.unreachedState,
      }));
    }
    if (!found)
      yield [
        { ...newTaskRecord(vertex.id, NO_INDEX, NO_INDEX, null), state: await this.absentState(vertex) },
      ];
  }

  /** By task id, and by lane group id for the lanes themselves. `recorded` spares counting the records here. */
  async counts(
    recorded?: Record<"tasks" | "lanes", readonly StateCount[]>,
  ): Promise<{ tasks: Map<string, StateCounts>; lanes: Map<string, StateCounts> }> {
    const lanes = new Map<string, StateCounts>(this.dag.laneGroups.map(({ id }) => [id, {}]));
    const tasks = new Map<string, StateCounts>(this.dag.tasks.map(({ id }) => [id, {}]));
    const fill = (into: Map<string, StateCounts>, rows: readonly StateCount[]): void => {
      for (const { id, state, count } of rows) {
        const counts = into.get(id);
        if (counts && state !== "removed") counts[state] = (counts[state] ?? 0) + count;
      }
    };
    fill(tasks, recorded?.tasks ?? (await this.store.tasks.countByState(this.run.serial)));
    fill(lanes, recorded?.lanes ?? (await this.store.tasks.countLanesByState(this.run.serial)));
    for (const [id, counts] of tasks) {
      const vertex = this.graph.vertices.get(id) as TaskVertex;
      const unopened = total(lanes.get(vertex.task.inLanes ?? "") ?? {}) - total(counts);
      if (unopened > 0) counts[this.unreachedState] = (counts[this.unreachedState] ?? 0) + unopened;
      else if (total(counts) === 0) counts[await this.absentState(vertex)] = 1;
    }
    return { tasks, lanes };
  }

  /** Every failure, grouped by task and error. An error that names its own key counts as the same. */
  async failures(keysPerGroup: number): Promise<FailureGroup[]> {
    const groups = new Map<string, FailureGroup>();
    const note = (id: string, message: string | null, where: string | null, example?: TaskRecord): void => {
      const error = message ?? "failed";
      const cause = `${id}\n${withoutKey(error, where)}`;
      const group = groups.get(cause) ?? { id, error, count: 0, where: [], example };
      groups.set(
        cause,
        group.count++ === 1 && group.error !== error ? { ...group, error: withoutKey(error, where) } : group,
      );
      if (where !== null && group.where.length < keysPerGroup) group.where.push(where);
    };
    const { serial } = this.run;
    const pace = pacer();
    for (const { id } of this.dag.tasks) {
      for await (const page of this.store.tasks.pages(serial, id, ["failed"])) {
        for (const task of page) note(id, task.error, itemLabel(task), task);
        await pace();
      }
      await pace();
    }
    for (const { id } of this.dag.laneGroups) {
      for await (const page of this.store.tasks.lanePages(serial, id, "failed")) {
        for (const lane of page) if (lane.task === null) note(id, lane.error, lane.key);
      }
      for await (const page of this.store.tasks.pages(serial, id, ["failed"])) {
        for (const group of page) note(id, group.error, group.key);
      }
    }
    return [...groups.values()];
  }

  private get ranToItsEnd(): boolean {
    return this.run.endedAt !== null && this.run.error === null;
  }

  get unreachedState(): TaskState {
    return this.run.endedAt === null ? "pending" : "skipped";
  }

  /** A task in a group that made no lanes shares the fate of the group. */
  async absentState({ scope }: TaskVertex): Promise<TaskState> {
    for (let { group } = scope; group; group = group.scope.group) {
      const records = await this.store.tasks.matching(this.run.serial, group.id, {});
      if (records.length === 0) continue;
      if (!records.every(({ state }) => isFinal(state))) break;
      return records.some(({ state }) => isFailure(state)) ? "upstream_failed" : "skipped";
    }
    return this.unreachedState;
  }
}

export function total(counts: StateCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

/** What dagfleet itself puts in an error. A key such as `1` may be there only by chance. */
const EXIT_CODE_OR_PLACE = /(exited with code \d+|\([^()]+:\d+\)$)/;

export function withoutKey(error: string, key: string | null): string {
  const own = key?.slice(key.lastIndexOf("/") + 1);
  if (!own) return error;
  const isWordPart = (character: string | undefined): boolean => /[\p{L}\p{N}_]/u.test(character ?? "");
  const generalise = (text: string): string =>
    text.replaceAll(own, (_, at: number) =>
      isWordPart(text[at - 1]) || isWordPart(text[at + own.length]) ? own : "<key>",
    );
  return error
    .split(EXIT_CODE_OR_PLACE)
    .map((part, index) => (index % 2 === 0 ? generalise(part) : part))
    .join("");
}
