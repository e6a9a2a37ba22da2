import { sql } from "kysely";
import type { DagRecord, ScheduleState } from "../model/records.js";
import { chunks } from "./bulk.js";
import type { DagsTable, Db } from "./tables.js";

/** `paused` counts only for a DAG that has never been deployed. */
export type Deployment = Pick<DagRecord, "dagId" | "version" | "file" | "fleet" | "paused">;

/** The DAGs that are deployed. Every method that writes must be called within a transaction. */
export class Dags {
  constructor(private readonly db: Db) {}

  /** All of them, retired ones too, or those changed after a revision. */
  async list(afterRevision = 0): Promise<DagRecord[]> {
    const rows = await this.db
      .selectFrom("dags")
      .selectAll()
      .where("revision", ">", afterRevision)
      .orderBy("revision")
      .orderBy("dag_id")
      .execute();
    return rows.map(dagRecord);
  }

  async find(dagId: string): Promise<DagRecord | undefined> {
    const row = await this.db.selectFrom("dags").selectAll().where("dag_id", "=", dagId).executeTakeFirst();
    return row && dagRecord(row);
  }

  /** Adds DAGs, or moves them to a new version. One that was retired comes back as it was left. */
  async deploy(deployments: readonly Deployment[]): Promise<void> {
    const revision = await this.nextRevision();
    for (const chunk of chunks(deployments, 500)) {
      const rows = chunk.map(({ dagId, paused, version, file, fleet }) => {
        return {
          dag_id: dagId,
          version,
          file,
          fleet,
          paused: Number(paused),
          revision,
          updated_assets: "[]",
        };
      });
      await this.db
        .insertInto("dags")
        .values(rows)
        .onConflict((conflict) =>
          conflict.column("dag_id").doUpdateSet(({ ref }) => ({
            version: ref("excluded.version"),
            file: ref("excluded.file"),
            fleet: ref("excluded.fleet"),
            retired_at: null,
            revision,
          })),
        )
        .execute();
    }
  }

  retire(dagIds: readonly string[], now: number): Promise<void> {
    return this.change(dagIds, { retired_at: now });
  }

  setPaused(dagIds: readonly string[], paused: boolean): Promise<void> {
    return this.change(dagIds, { paused: Number(paused) });
  }

  /** Only the scheduler reads this, so it makes no new revision. */
  async saveScheduleStates(states: Iterable<ScheduleState>): Promise<void> {
    // A fleet's DAGs mostly move to the same state together.
    const idsByState = new Map<string, string[]>();
    for (const { dagId, lastScheduled, updatedAssets } of states) {
      const state = JSON.stringify([
        lastScheduled && JSON.stringify(lastScheduled),
        JSON.stringify(updatedAssets),
      ]);
      const ids = idsByState.get(state) ?? [];
      idsByState.set(state, ids);
      ids.push(dagId);
    }
    for (const [state, ids] of idsByState) {
      const [last_scheduled, updated_assets] = JSON.parse(state);
      await this.update(ids, { last_scheduled, updated_assets });
    }
  }

  private async change(dagIds: readonly string[], fields: Partial<DagsTable>): Promise<void> {
    if (dagIds.length > 0) await this.update(dagIds, { ...fields, revision: await this.nextRevision() });
  }

  private async update(dagIds: readonly string[], fields: Partial<DagsTable>): Promise<void> {
    for (const ids of chunks(dagIds))
      await this.db.updateTable("dags").set(fields).where("dag_id", "in", ids).execute();
  }

  /** The counter's row stays locked until the commit, so revisions become visible in order. */
  private async nextRevision(): Promise<number> {
    const { value } = await this.db
      .insertInto("notes")
      .values({ name: "dagRevision", value: "1" })
      .onConflict((conflict) =>
        conflict.column("name").doUpdateSet({ value: sql`cast(cast(notes.value as bigint) + 1 as text)` }),
      )
      .returning("value")
      .executeTakeFirstOrThrow();
    return Number(value);
  }
}

function dagRecord(row: DagsTable): DagRecord {
  return {
    dagId: row.dag_id,
    version: row.version,
    file: row.file,
    fleet: row.fleet,
    paused: row.paused === 1,
    retiredAt: row.retired_at,
    revision: row.revision,
    lastScheduled: row.last_scheduled === null ? null : JSON.parse(row.last_scheduled),
    updatedAssets: JSON.parse(row.updated_assets),
  };
}
