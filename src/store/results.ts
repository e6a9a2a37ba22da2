import type { Outputs } from "../model/attempt.js";
import type { LaneRecord } from "../model/records.js";
import { chunks } from "./bulk.js";
import { laneRecord } from "./rows.js";
import type { Db } from "./tables.js";

export interface Result {
  readonly lane: number;
  readonly mapIndex: number;
  readonly outputs: Outputs | null;
}

/** Reads what tasks and lanes gave, in order, for the tasks that come after them. */
export class Results {
  constructor(private readonly db: Db) {}

  /** The items of a mapped task in one lane that have outputs, from the index after `after`. */
  async ofItems(run: number, taskId: string, lane: number, after: number, limit: number): Promise<Result[]> {
    const rows = await this.ofTask(run, taskId)
      .where("lane", "=", lane)
      .where("map_index", ">", after)
      .where("outputs", "is not", null)
      .limit(limit)
      .execute();
    return rows.map(toResult);
  }

  /** The instances of a task that succeeded in the given lanes. */
  async ofLanes(run: number, taskId: string, lanes: readonly number[]): Promise<Result[]> {
    const results: Result[] = [];
    for (const indexes of chunks(lanes)) {
      const rows = await this.ofTask(run, taskId)
        .where("lane", "in", indexes)
        .where("state", "=", "success")
        .execute();
      for (const row of rows) results.push(toResult(row));
    }
    return results;
  }

  /** A group's lanes inside one outer lane, in row order, from the position after `after`. */
  async lanes(
    run: number,
    groupId: string,
    parent: number,
    after: number,
    limit: number,
  ): Promise<LaneRecord[]> {
    const rows = await this.db
      .selectFrom("lanes")
      .selectAll()
      .where("run", "=", run)
      .where("group_id", "=", groupId)
      .where("parent", "=", parent)
      .where("position", ">", after)
      .where("state", "!=", "removed")
      .orderBy("position")
      .limit(limit)
      .execute();
    return rows.map(laneRecord);
  }

  private ofTask(run: number, taskId: string) {
    return this.db
      .selectFrom("tasks")
      .select(["lane", "map_index", "outputs"])
      .where("run", "=", run)
      .where("task_id", "=", taskId)
      .where("state", "!=", "removed")
      .orderBy("lane")
      .orderBy("map_index");
  }
}

function toResult(row: { lane: number; map_index: number; outputs: string | null }): Result {
  return {
    lane: row.lane,
    mapIndex: row.map_index,
    outputs: row.outputs === null ? null : JSON.parse(row.outputs),
  };
}
