import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import type { Db } from "./tables.js";

/** Spelt out, since a partial index is used only where the query shows that it applies. */
const FAILED = sql.lit<"failed">("failed");

export interface Failure {
  readonly runId: string;
  readonly dagId: string;
  readonly endedAt: number;
  /** Its first 500 characters. */
  readonly error: string | null;
  /** Null when the run itself was cut short. */
  readonly taskId: string | null;
  readonly mapIndex: number | null;
  readonly key: string | null;
}

/** What has failed lately, across all DAGs. */
export class Failures {
  constructor(private readonly db: Db) {}

  /** Oldest first. */
  runsSince(since: number): Promise<{ id: string; dagId: string }[]> {
    return this.failedRuns(since)
      .select(["id", "dag_id as dagId"])
      .orderBy("ended_at")
      .orderBy("serial")
      .execute();
  }

  /** Latest first: up to `limit` task instances, tolerated ones too, and as many runs that were cut short. */
  async since(since: number, limit: number): Promise<{ failures: Failure[]; truncated: boolean }> {
    const error = (column: string) => sql<string | null>`substr(${sql.ref(column)}, 1, 500)`.as("error");
    const tasks = await this.db
      .selectFrom("tasks")
      .innerJoin("runs", "runs.serial", "tasks.run")
      .select(["runs.id as runId", "dag_id as dagId", "tasks.ended_at as endedAt", error("tasks.error")])
      .select(["task_id as taskId", "map_index as mapIndex", "key"])
      .where("tasks.state", "=", FAILED)
      .where("tasks.ended_at", ">=", since)
      .orderBy("tasks.ended_at", "desc")
      .orderBy("run", "desc")
      .orderBy("task_id", "desc")
      .orderBy("lane", "desc")
      .orderBy("map_index", "desc")
      .limit(limit)
      .$castTo<Failure>()
      .execute();
    await setImmediate();
    const runs = await this.failedRuns(since)
      .select(["id as runId", "dag_id as dagId", "ended_at as endedAt", error("error")])
      .where("error", "is not", null)
      .orderBy("ended_at", "desc")
      .orderBy("serial", "desc")
      .limit(limit)
      .$castTo<Failure>()
      .execute();
    const failures = [...tasks, ...runs.map((run) => ({ ...run, taskId: null, mapIndex: null, key: null }))];
    return {
      failures: failures.sort((a, b) => b.endedAt - a.endedAt),
      truncated: Math.max(tasks.length, runs.length) === limit,
    };
  }

  private failedRuns(since: number) {
    return this.db.selectFrom("runs").where("state", "=", FAILED).where("ended_at", ">=", since);
  }
}
