import type { Db } from "./tables.js";

export interface OldRun {
  readonly serial: number;
  readonly id: string;
}

/** Deletes history. Nothing here is called unless someone has asked for it. */
export class Pruning {
  constructor(private readonly db: Db) {}

  /** Runs that ended before `time`, by serial. Each DAG keeps its latest, which `depends_on_past` reads. */
  oldRuns(time: number, afterSerial: number, limit: number): Promise<OldRun[]> {
    return this.db
      .selectFrom("runs")
      .select(["serial", "id"])
      .where("serial", ">", afterSerial)
      .where("ended_at", "<", time)
      .where(({ exists, selectFrom }) =>
        exists(
          selectFrom("runs as later")
            .select("later.serial")
            .whereRef("later.dag_id", "=", "runs.dag_id")
            .whereRef("later.logical_date", ">=", "runs.logical_date")
            .where("later.ended_at", "is not", null)
            .where((later) =>
              later.or([
                later("later.logical_date", ">", later.ref("runs.logical_date")),
                later("later.serial", ">", later.ref("runs.serial")),
              ]),
            ),
        ),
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
      .where("version", "not in", this.db.selectFrom("runs").select("version"))
      .execute();
    await this.db
      .deleteFrom("asset_events")
      .where("created_at", "<", time)
      .where("serial", "<=", assetCursor)
      .execute();
  }
}
