import { sql } from "kysely";
import { type LaneRecord, NO_INDEX, type TaskRecord } from "../model/records.js";
import type { TaskState } from "../model/states.js";
import { pacer } from "./pace.js";
import { laneRecord, taskRecord } from "./rows.js";
import type { Db } from "./tables.js";
import type { StateCount } from "./tasks.js";

const COUNTED_PER_QUERY = 8000;
const READ_PER_QUERY = 1000;
const FIRST_PAGE = 64;

/** The instances of one task in one state, or a part of them. */
export interface StateSummary extends StateCount {
  readonly firstStart: number | null;
  readonly lastEnd: number | null;
  /** How many have both started and ended, and their time in all. */
  readonly timed: number;
  readonly milliseconds: number;
}

const LISTED = [
  ...(["task_id as taskId", "map_index as mapIndex", "lane", "key", "state", "tries", "error"] as const),
  ...(["started_at as startedAt", "ended_at as endedAt"] as const),
];

export type ListedTask = Pick<
  TaskRecord,
  "taskId" | "mapIndex" | "lane" | "key" | "state" | "tries" | "error" | "startedAt" | "endedAt"
>;
export type ListedLane = Pick<LaneRecord, "index" | "parent" | "key" | "state" | "error">;
export type TaskPlace = Pick<TaskRecord, "lane" | "mapIndex">;

export const BEFORE_ALL: TaskPlace = { lane: NO_INDEX - 1, mapIndex: 0 };

/** A run's instances and lanes, for views. Outputs and rows are left unread, and a vast run is read in short steps. */
export class Instances {
  constructor(private readonly db: Db) {}

  /** A task and a state may come more than once. */
  async summaries(run: number): Promise<StateSummary[]> {
    const summaries: StateSummary[] = [];
    const pace = pacer();
    const place = sql`(task_id, lane, map_index)`;
    for (let after = sql`('', 0, 0)`; ; await pace()) {
      const rest = this.ofRun(run).where(place, ">", after);
      const last = await rest
        .select(["task_id", "lane", "map_index"])
        .orderBy("task_id")
        .orderBy("lane")
        .orderBy("map_index")
        .limit(1)
        .offset(COUNTED_PER_QUERY)
        .executeTakeFirst();
      if (last) after = sql`(${last.task_id}, ${last.lane}, ${last.map_index})`;
      const rows = await (last ? rest.where(place, "<=", after) : rest)
        .select(({ fn }) => [
          "task_id as id",
          "state",
          fn.countAll<number>().as("count"),
          fn.min("started_at").as("firstStart"),
          fn.max("ended_at").as("lastEnd"),
          sql<number>`count(ended_at - started_at)`.as("timed"),
          sql<number>`cast(coalesce(sum(ended_at - started_at), 0) as bigint)`.as("milliseconds"),
        ])
        .groupBy(["task_id", "state"])
        .orderBy("task_id")
        .orderBy("state")
        .execute();
      for (const row of rows) summaries.push(row);
      if (!last) return summaries;
    }
  }

  /** A state may come more than once. */
  async laneCounts(run: number, groupIds: readonly string[]): Promise<StateCount[]> {
    const counts: StateCount[] = [];
    const pace = pacer();
    for (const id of groupIds) {
      // A group's indexes have no gaps.
      for (let first = 0; ; first += COUNTED_PER_QUERY) {
        const rows = await this.ofGroup(run, id)
          .select(({ fn }) => ["state", fn.countAll<number>().as("count")])
          .where("lane_index", ">=", first)
          .where("lane_index", "<", first + COUNTED_PER_QUERY)
          .groupBy("state")
          .orderBy("state")
          .execute();
        if (rows.length === 0) break;
        for (const row of rows) counts.push({ id, ...row });
        await pace();
      }
    }
    return counts;
  }

  /** One task's records after a place, in the order of lanes and items. */
  tasks(
    run: number,
    taskId: string,
    from = BEFORE_ALL,
    states?: readonly TaskState[],
  ): AsyncGenerator<ListedTask[]> {
    return inPages<ListedTask>((limit, after: TaskPlace = from) =>
      this.ofRun(run)
        .select(LISTED)
        .where("task_id", "=", taskId)
        .where(sql`(lane, map_index)`, ">", sql`(${after.lane}, ${after.mapIndex})`)
        .$if(states !== undefined, (query) => query.where("state", "in", states as TaskState[]))
        .orderBy("lane")
        .orderBy("map_index")
        .limit(limit)
        .execute(),
    );
  }

  /** A group's lanes after an index, in order. */
  lanes(run: number, groupId: string, from = NO_INDEX): AsyncGenerator<ListedLane[]> {
    return inPages<ListedLane>((limit, after) =>
      this.ofGroup(run, groupId)
        .select(["lane_index as index", "parent", "key", "state", "error"])
        .where("lane_index", ">", after?.index ?? from)
        .orderBy("lane_index")
        .limit(limit)
        .execute(),
    );
  }

  /** The lanes in which one task has each state, within a range. A mapped task may have several in a lane. */
  async lanesByState(
    run: number,
    taskId: string,
    first: number,
    last: number,
  ): Promise<Map<TaskState, number[]>> {
    // One text is far cheaper to hand over than a row for each lane.
    const rows = await this.ofRun(run)
      .select(["state", sql<string>`string_agg(cast(lane as text), ',')`.as("lanes")])
      .where("task_id", "=", taskId)
      .where("lane", ">=", first)
      .where("lane", "<=", last)
      .groupBy("state")
      .orderBy("state")
      .execute();
    return new Map(rows.map(({ state, lanes }) => [state, JSON.parse(`[${lanes}]`)]));
  }

  /** The states that one task has in one lane, or outside any. */
  async statesIn(run: number, taskId: string, lane: number): Promise<TaskState[]> {
    const rows = await this.ofRun(run)
      .select("state")
      .distinct()
      .where("task_id", "=", taskId)
      .where("lane", "=", lane)
      .execute();
    return rows.map(({ state }) => state);
  }

  /** Give the lane where it is known: without it, all of the task's records are searched. */
  async task(run: number, taskId: string, mapIndex: number, lane?: number): Promise<TaskRecord | undefined> {
    const row = await this.ofRun(run)
      .selectAll()
      .where("task_id", "=", taskId)
      .$if(lane !== undefined, (query) => query.where("lane", "=", lane as number))
      .where("map_index", "=", mapIndex)
      .limit(1)
      .executeTakeFirst();
    return row && taskRecord(row);
  }

  async lane(run: number, groupId: string, index: number): Promise<LaneRecord | undefined> {
    const row = await this.ofGroup(run, groupId)
      .selectAll()
      .where("lane_index", "=", index)
      .executeTakeFirst();
    return row && laneRecord(row);
  }

  private ofRun(run: number) {
    return this.db.selectFrom("tasks").where("run", "=", run);
  }

  private ofGroup(run: number, groupId: string) {
    return this.db.selectFrom("lanes").where("run", "=", run).where("group_id", "=", groupId);
  }
}

/** Pages start small, since most readers want only the first few rows. */
async function* inPages<Row>(read: (limit: number, after?: Row) => Promise<Row[]>): AsyncGenerator<Row[]> {
  const pace = pacer();
  let after: Row | undefined;
  for (let limit = FIRST_PAGE; ; limit = Math.min(limit * 4, READ_PER_QUERY)) {
    const rows = await read(limit, after);
    if (rows.length > 0) yield rows;
    if (rows.length < limit) return;
    after = rows.at(-1);
    await pace();
  }
}
