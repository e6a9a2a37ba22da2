import { type LaneRecord, NO_INDEX, type TaskRecord, type TryRecord } from "../model/records.js";
import type { LaneState, TaskState } from "../model/states.js";
import { chunks } from "./bulk.js";
import { laneRecord, taskRecord, tryRecord } from "./rows.js";
import type { Db } from "./tables.js";

const PAGE_SIZE = 2000;

export interface StateCount {
  readonly id: string;
  readonly state: TaskState;
  readonly count: number;
}

/** Reads the task instances and lanes of a run. */
export class Tasks {
  constructor(private readonly db: Db) {}

  /** The records of the given tasks that lie outside any lane. */
  async outsideLanes(run: number, taskIds: readonly string[]): Promise<TaskRecord[]> {
    const records: TaskRecord[] = [];
    for (const ids of chunks(taskIds)) {
      const rows = await this.ofRun(run).where("task_id", "in", ids).where("lane", "=", NO_INDEX).execute();
      for (const row of rows) records.push(taskRecord(row));
    }
    return records;
  }

  async inLanes(run: number, taskIds: readonly string[], lanes: Iterable<number>): Promise<TaskRecord[]> {
    const records: TaskRecord[] = [];
    for (const indexes of chunks(lanes)) {
      const rows = await this.ofRun(run)
        .where("task_id", "in", taskIds)
        .where("lane", "in", indexes)
        .execute();
      for (const row of rows) records.push(taskRecord(row));
    }
    return records;
  }

  /** All the records of one task, a page at a time, in the order of lanes and items. */
  async *pages(run: number, taskId: string, states?: readonly TaskState[]): AsyncGenerator<TaskRecord[]> {
    for (let after: [number, number] = [NO_INDEX - 1, 0]; ; ) {
      const rows = await this.ofRun(run)
        .where("task_id", "=", taskId)
        .where(({ eb, refTuple, tuple }) => eb(refTuple("lane", "map_index"), ">", tuple(...after)))
        .$if(states !== undefined, (query) => query.where("state", "in", states as TaskState[]))
        .limit(PAGE_SIZE)
        .execute();
      const last = rows.at(-1);
      if (last) yield rows.map(taskRecord);
      if (!last || rows.length < PAGE_SIZE) return;
      after = [last.lane, last.map_index];
    }
  }

  /** The instances of one task that have a given index or label. */
  async matching(
    run: number,
    taskId: string,
    pick: { mapIndex?: number; key?: string },
  ): Promise<TaskRecord[]> {
    const rows = await this.ofRun(run)
      .where("task_id", "=", taskId)
      .$if(pick.mapIndex !== undefined, (query) => query.where("map_index", "=", pick.mapIndex as number))
      .$if(pick.key !== undefined, (query) => query.where("key", "=", pick.key as string))
      .execute();
    return rows.map(taskRecord);
  }

  async earlierTries(run: number, taskId: string, mapIndex: number): Promise<TryRecord[]> {
    const rows = await this.db
      .selectFrom("tries")
      .selectAll()
      .where("run", "=", run)
      .where("task_id", "=", taskId)
      .where("map_index", "=", mapIndex)
      .orderBy("tries")
      .execute();
    return rows.map(tryRecord);
  }

  countByState(run: number, ids?: readonly string[]): Promise<StateCount[]> {
    return this.db
      .selectFrom("tasks")
      .select(({ fn }) => ["task_id as id", "state", fn.countAll<number>().as("count")])
      .where("run", "=", run)
      .$if(ids !== undefined, (query) => query.where("task_id", "in", ids as string[]))
      .groupBy(["task_id", "state"])
      .orderBy("task_id")
      .orderBy("state")
      .execute();
  }

  countLanesByState(run: number): Promise<StateCount[]> {
    return this.db
      .selectFrom("lanes")
      .select(({ fn }) => ["group_id as id", "state", fn.countAll<number>().as("count")])
      .where("run", "=", run)
      .groupBy(["group_id", "state"])
      .orderBy("group_id")
      .orderBy("state")
      .execute();
  }

  /** A group's lanes inside one outer lane, removed ones included. */
  async lanesOf(run: number, groupId: string, parent: number): Promise<LaneRecord[]> {
    const rows = await this.lanesOfGroup(run, groupId).where("parent", "=", parent).execute();
    return rows.map(laneRecord).sort((a, b) => a.index - b.index);
  }

  /** All of a group's lanes, a page at a time, by index. */
  async *lanePages(run: number, groupId: string, state?: LaneState): AsyncGenerator<LaneRecord[]> {
    for (let after = NO_INDEX; ; ) {
      const rows = await this.lanesOfGroup(run, groupId)
        .where("lane_index", ">", after)
        .$if(state !== undefined, (query) => query.where("state", "=", state as LaneState))
        .orderBy("lane_index")
        .limit(PAGE_SIZE)
        .execute();
      const last = rows.at(-1);
      if (last) yield rows.map(laneRecord);
      if (!last || rows.length < PAGE_SIZE) return;
      after = last.lane_index;
    }
  }

  /** The first index that each lane group, and each of the given tasks, has not used. */
  async nextIndexes(run: number, taskIds: readonly string[]): Promise<Map<string, number>> {
    const lanes = await this.db
      .selectFrom("lanes")
      .select(({ fn }) => ["group_id as id", fn.max("lane_index").as("last")])
      .where("run", "=", run)
      .groupBy("group_id")
      .execute();
    const next = new Map(lanes.map(({ id, last }) => [id, last + 1]));
    for (const id of taskIds) {
      const { last } = await this.db
        .selectFrom("tasks")
        .select(({ fn }) => fn.max<number | null>("map_index").as("last"))
        .where("run", "=", run)
        .where("task_id", "=", id)
        .executeTakeFirstOrThrow();
      next.set(id, Math.max(0, (last ?? NO_INDEX) + 1));
    }
    return next;
  }

  private ofRun(run: number) {
    return this.db
      .selectFrom("tasks")
      .selectAll()
      .where("run", "=", run)
      .orderBy("task_id")
      .orderBy("lane")
      .orderBy("map_index");
  }

  private lanesOfGroup(run: number, groupId: string) {
    return this.db.selectFrom("lanes").selectAll().where("run", "=", run).where("group_id", "=", groupId);
  }
}
