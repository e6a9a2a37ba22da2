import type { ExpressionBuilder, ExpressionWrapper, SqlBool } from "kysely";
import type { FinalState, TaskState } from "../model/states.js";
import { chunks } from "./bulk.js";
import type { Db, Tables } from "./tables.js";

type TaskFilter = (eb: ExpressionBuilder<Tables, "tasks">) => ExpressionWrapper<Tables, "tasks", SqlBool>;

export interface InstanceRef {
  readonly lane: number;
  readonly mapIndex: number;
}

/** Which instances of a task to pick. An empty list picks none, and an absent one any. */
export interface InstanceFilter {
  readonly keys?: readonly string[];
  readonly states?: readonly TaskState[];
  readonly mapIndexes?: readonly number[];
}

const UNFINISHED: readonly TaskState[] = ["pending", "running", "up_for_retry", "up_for_reschedule"];

/** Changes to many records of a run at once: ending them early, and making them run again. */
export class Resets {
  constructor(private readonly db: Db) {}

  /** Ends whatever the run left unfinished. */
  async cutShort(run: number, state: FinalState, now: number): Promise<void> {
    await this.db
      .updateTable("tasks")
      .set({ state, cut_short: 1, ended_at: now, not_before: null })
      .where("run", "=", run)
      .where("state", "in", UNFINISHED)
      .execute();
    await this.db
      .updateTable("lanes")
      .set({ state: "skipped", cut_short: 1 })
      .where("run", "=", run)
      .where("state", "=", "pending")
      .execute();
  }

  /** Fails what was running when the run was stopped. */
  async failRunning(run: number, error: string, now: number): Promise<void> {
    await this.db
      .updateTable("tasks")
      .set({ state: "failed", error, ended_at: now })
      .where("run", "=", run)
      .where("state", "=", "running")
      .execute();
  }

  /** Undoes `cutShort`. */
  async takeUpAgain(run: number): Promise<void> {
    await this.reset(run, (eb) => eb("cut_short", "=", 1));
    await this.db
      .updateTable("lanes")
      .set({ state: "pending", cut_short: 0 })
      .where("run", "=", run)
      .where("cut_short", "=", 1)
      .execute();
  }

  async pick(
    run: number,
    taskId: string,
    { keys, states, mapIndexes }: InstanceFilter,
  ): Promise<InstanceRef[]> {
    if ([keys, states, mapIndexes].some((list) => list?.length === 0)) return [];
    let query = this.db
      .selectFrom("tasks")
      .select(["lane", "map_index as mapIndex"])
      .where("run", "=", run)
      .where("task_id", "=", taskId)
      .where("state", "!=", "removed");
    if (states) query = query.where("state", "in", states);
    if (mapIndexes) query = query.where("map_index", "in", mapIndexes);
    if (keys) query = query.where("key", "in", keys);
    return query.execute();
  }

  async resetInstances(run: number, taskId: string, instances: Iterable<InstanceRef>): Promise<number> {
    let count = 0;
    for (const chunk of chunks(instances)) count += await this.reset(run, instancesOf(taskId, chunk));
    return count;
  }

  /** Gives instances a final state by hand. */
  async markInstances(
    run: number,
    taskId: string,
    instances: Iterable<InstanceRef>,
    { state, error, now }: { state: FinalState; error: string | null; now: number },
  ): Promise<number> {
    let count = 0;
    for (const chunk of chunks(instances)) {
      const { numUpdatedRows } = await this.db
        .updateTable("tasks")
        .set({ state, error, ended_at: now, not_before: null, cut_short: 0 })
        .where("run", "=", run)
        .where(instancesOf(taskId, chunk))
        .executeTakeFirstOrThrow();
      count += Number(numUpdatedRows);
    }
    return count;
  }

  /** Resets all that a task has in the given lanes, or with `neverRan` only what a rule ended without running it. */
  async resetInLanes(
    run: number,
    taskId: string,
    lanes: Iterable<number>,
    neverRan = false,
  ): Promise<number> {
    let count = 0;
    for (const indexes of chunks(lanes)) {
      count += await this.reset(run, (eb) =>
        eb.and([
          eb("task_id", "=", taskId),
          eb("lane", "in", indexes),
          ...(neverRan
            ? [
                eb("started_at", "is", null),
                eb("error", "is", null),
                eb("state", "in", ["skipped", "upstream_failed"]),
              ]
            : []),
        ]),
      );
    }
    return count;
  }

  /** The indexes of a group's lanes, picked by their outer lanes or by their keys. */
  async findLanes(
    run: number,
    groupId: string,
    by: "parent" | "key",
    among: Iterable<number | string>,
  ): Promise<number[]> {
    const found: number[] = [];
    for (const values of chunks(among)) {
      const rows = await this.db
        .selectFrom("lanes")
        .select("lane_index")
        .where("run", "=", run)
        .where("group_id", "=", groupId)
        .where(by, "in", values)
        .execute();
      for (const row of rows) found.push(row.lane_index);
    }
    return found;
  }

  /** Marks lanes as not ended, and returns the outer lanes that they lie in. */
  async reopenLanes(run: number, groupId: string, lanes: Iterable<number>): Promise<Set<number>> {
    const parents = new Set<number>();
    for (const indexes of chunks(lanes)) {
      const rows = await this.db
        .updateTable("lanes")
        .set({ state: "pending", task_id: null, error: null, cut_short: 0 })
        .where("run", "=", run)
        .where("group_id", "=", groupId)
        .where("lane_index", "in", indexes)
        .where("state", "!=", "removed")
        .returning("parent")
        .execute();
      for (const { parent } of rows) parents.add(parent);
    }
    return parents;
  }

  /** Takes lanes out of the run, with all that their members have done. */
  async removeLanes(
    run: number,
    groupId: string,
    memberIds: readonly string[],
    lanes: Iterable<number>,
  ): Promise<void> {
    for (const indexes of chunks(lanes)) {
      const inLanes: TaskFilter = (eb) => eb.and([eb("task_id", "in", memberIds), eb("lane", "in", indexes)]);
      await this.reset(run, inLanes);
      await this.db
        .updateTable("tasks")
        .set({ state: "removed" })
        .where("run", "=", run)
        .where(inLanes)
        .execute();
      await this.db
        .updateTable("lanes")
        .set({ state: "removed", task_id: null, error: null, cut_short: 0 })
        .where("run", "=", run)
        .where("group_id", "=", groupId)
        .where("lane_index", "in", indexes)
        .execute();
    }
  }

  /** The lanes that one of the tasks has asked to skip. */
  async lanesSkippedBy(run: number, taskIds: readonly string[]): Promise<Set<number>> {
    const lanes = new Set<number>();
    for (const ids of chunks(taskIds)) {
      const rows = await this.db
        .selectFrom("tasks")
        .select("lane")
        .where("run", "=", run)
        .where("task_id", "in", ids)
        .where("steering", "=", JSON.stringify({ skip: "lane" }))
        .execute();
      for (const { lane } of rows) lanes.add(lane);
    }
    return lanes;
  }

  /** The last try goes to the history, and the instance gets all its retries back. */
  private async reset(run: number, filter: TaskFilter): Promise<number> {
    const tried = this.db
      .selectFrom("tasks")
      .select((eb) => [
        "run",
        "task_id",
        "map_index",
        "tries",
        eb.case().when("state", "in", UNFINISHED).then("failed").else(eb.ref("state")).end().as("state"),
        "started_at",
        "ended_at",
        "error",
      ])
      .where("run", "=", run)
      .where("started_at", "is not", null)
      .where(filter);
    await this.db
      .insertInto("tries")
      .columns(["run", "task_id", "map_index", "tries", "state", "started_at", "ended_at", "error"])
      .expression(tried)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const { numUpdatedRows } = await this.db
      .updateTable("tasks")
      .set((eb) => ({
        state: "pending",
        free_tries: eb.ref("tries"),
        losses: 0,
        postponements: 0,
        started_at: null,
        ended_at: null,
        not_before: null,
        error: null,
        outputs: null,
        multiple_outputs: 0,
        steering: null,
        cut_short: 0,
      }))
      .where("run", "=", run)
      .where("state", "not in", ["removed", "pending"])
      .where(filter)
      .executeTakeFirstOrThrow();
    return Number(numUpdatedRows);
  }
}

/** An index is unique within its task; the lanes only lead the search to it. */
function instancesOf(taskId: string, instances: readonly InstanceRef[]): TaskFilter {
  const lanes = [...new Set(instances.map(({ lane }) => lane))];
  const indexes = instances.map(({ mapIndex }) => mapIndex);
  return (eb) => {
    // Given two lists for one key, SQLite looks up every pair. A sum keeps the second out of the search.
    const index = lanes.length > 1 ? eb("map_index", "+", 0) : eb.ref("map_index");
    return eb.and([eb("task_id", "=", taskId), eb("lane", "in", lanes), eb(index, "in", indexes)]);
  };
}
