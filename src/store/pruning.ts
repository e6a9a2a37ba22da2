import type { Db } from "./tables.js";

export interface OldRun {
  readonly serial: number;
  readonly id: string;
}

/** Deletes history. Nothing here is called unless someone has asked for it. */
export class Pruning {
  constructor(private readonly db: Db) {}

  /** Runs that ended before `time`, by serial. One stays until the next has ended, for `depends_on_past`. */
  oldRuns(time: number, afterSerial: number, limit: number): Promise<OldRun[]> {
    return this.db
      .selectFrom("runs")
      .select(["serial", "id"])
      .where("serial", ">", afterSerial)
      .where("ended_at", "<", time)
      .where(
        ({ selectFrom }) =>
          selectFrom("runs as next")
            .select("next.ended_at")
            .whereRef("next.dag_id", "=", "runs.dag_id")
            .whereRef("next.logical_date", ">=", "runs.logical_date")
            .where((next) =>
              next.or([
                next("next.logical_date", ">", next.ref("runs.logical_date")),
                next("next.serial", ">", next.ref("runs.serial")),
              ]),
            )
            .orderBy("next.logical_date")
            .orderBy("next.serial")
            .limit(1),
        "is not",
        null,
      )
      .orderBy("serial")
      .limit(limit)
      .execute();
  }

  /** Within a transaction. Returns the ids of those deleted: one that was taken up again meanwhile stays. */
  async deleteRuns(runs: readonly OldRun[], time: number): Promise<string[]> {
    const deleted = await this.db
      .deleteFrom("runs")
      .where(
        "serial",
        "in",
        runs.map(({ serial }) => serial),
      )
      .where("ended_at", "<", time)
      .returning(["serial", "id"])
      .execute();
    const serials = deleted.map(({ serial }) => serial);
    for (const table of serials.length > 0 ? (["tasks", "tries", "lanes"] as const) : []) {
      await this.db.deleteFrom(table).where("run", "in", serials).execute();
    }
    return deleted.map(({ id }) => id);
  }

  /** Old definitions that nothing refers to, and old asset updates that the scheduler has seen. */
  async deleteLeftovers(time: number, assetCursor: number): Promise<void> {
    await this.db
      .deleteFrom("dag_versions")
      .where("created_at", "<", time)
      .where("version", "not in", this.db.selectFrom("dags").select("version"))
      .where("version", "not in", this.db.selectFrom("runs").select("version").distinct())
      .execute();
    await this.db
      .deleteFrom("asset_events")
      .where("created_at", "<", time)
      .where("serial", "<=", assetCursor)
      .execute();
  }
}
