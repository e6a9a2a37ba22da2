import type { Dag } from "../model/dag.js";
import type { RunRecord } from "../model/records.js";
import { chunks } from "./bulk.js";
import { runRecord, runRow } from "./rows.js";
import type { Db } from "./tables.js";

export class Runs {
  constructor(private readonly db: Db) {}

  /** Keeps the definitions that runs refer to. One that is already there is left as it is. */
  async saveVersions(versions: Iterable<{ dag: Dag; version: string }>, now: number): Promise<void> {
    for (const chunk of chunks(versions, 200)) {
      const rows = chunk.map(({ dag, version }) => ({
        version,
        dag_id: dag.id,
        definition: JSON.stringify(dag),
        created_at: now,
      }));
      await this.db
        .insertInto("dag_versions")
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  }

  async definition(version: string): Promise<Dag> {
    const { definition } = await this.db
      .selectFrom("dag_versions")
      .select("definition")
      .where("version", "=", version)
      .executeTakeFirstOrThrow();
    return JSON.parse(definition);
  }

  async create(runs: readonly Omit<RunRecord, "serial">[]): Promise<RunRecord[]> {
    const serials = new Map<string, number>();
    for (const chunk of chunks(runs, 200)) {
      const rows = await this.db
        .insertInto("runs")
        .values(chunk.map(runRow))
        .returning(["id", "serial"])
        .execute();
      for (const { id, serial } of rows) serials.set(id, serial);
    }
    return runs.map((run) => ({ ...run, serial: serials.get(run.id) as number }));
  }

  async update({ serial, state, startedAt, endedAt, error, owner }: RunRecord): Promise<void> {
    await this.db
      .updateTable("runs")
      .set({ state, started_at: startedAt, ended_at: endedAt, error, owner })
      .where("serial", "=", serial)
      .execute();
  }

  async find(id: string): Promise<RunRecord | undefined> {
    const row = await this.db.selectFrom("runs").selectAll().where("id", "=", id).executeTakeFirst();
    return row && runRecord(row);
  }

  /** The newest run, of one DAG or of any. */
  async latest(dagId?: string): Promise<RunRecord | undefined> {
    const row = await this.db
      .selectFrom("runs")
      .selectAll()
      .$if(dagId !== undefined, (query) => query.where("dag_id", "=", dagId as string))
      .orderBy("serial", "desc")
      .limit(1)
      .executeTakeFirst();
    return row && runRecord(row);
  }
}
