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

  /** Those of these versions that are saved. */
  async savedVersions(versions: readonly string[]): Promise<Set<string>> {
    const saved = new Set<string>();
    for (const chunk of chunks(versions)) {
      const rows = await this.db
        .selectFrom("dag_versions")
        .select("version")
        .where("version", "in", chunk)
        .execute();
      for (const { version } of rows) saved.add(version);
    }
    return saved;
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

  async update(runs: readonly RunRecord[]): Promise<void> {
    // The runs of a fleet mostly start together.
    const alike = new Map<string, { run: RunRecord; serials: number[] }>();
    for (const run of runs) {
      const fields = JSON.stringify([run.state, run.startedAt, run.endedAt, run.error, run.owner]);
      const group = alike.get(fields) ?? { run, serials: [] };
      alike.set(fields, group);
      group.serials.push(run.serial);
    }
    for (const { run, serials } of alike.values()) {
      const { state, startedAt, endedAt, error, owner } = run;
      for (const chunk of chunks(serials)) {
        await this.db
          .updateTable("runs")
          .set({ state, started_at: startedAt, ended_at: endedAt, error, owner })
          .where("serial", "in", chunk)
          .execute();
      }
    }
  }

  async find(id: string): Promise<RunRecord | undefined> {
    const row = await this.db.selectFrom("runs").selectAll().where("id", "=", id).executeTakeFirst();
    return row && runRecord(row);
  }

  /** The runs that have not ended, oldest first. With `unowned`, only those that no engine has taken. */
  async unfinished({ unowned = false } = {}): Promise<RunRecord[]> {
    const rows = await this.db
      .selectFrom("runs")
      .selectAll()
      .where("ended_at", "is", null)
      .$if(unowned, (query) => query.where("owner", "is", null))
      .execute();
    return rows.map(runRecord).sort((a, b) => a.serial - b.serial);
  }

  async anyOwnedByOthers(owner: string): Promise<boolean> {
    const query = this.db.selectFrom("runs").select("serial").where("ended_at", "is", null);
    return (await query.where("owner", "!=", owner).limit(1).execute()).length > 0;
  }

  /** Gives the runs to `owner`, except those that have changed hands or ended since they were read. */
  async claim(runs: readonly RunRecord[], owner: string): Promise<RunRecord[]> {
    const claimed: RunRecord[] = [];
    for (const previous of new Set(runs.map((run) => run.owner))) {
      for (const chunk of chunks(runs.filter((run) => run.owner === previous))) {
        const rows = await this.db
          .updateTable("runs")
          .set({ owner })
          .where(
            "serial",
            "in",
            chunk.map(({ serial }) => serial),
          )
          .where("owner", previous === null ? "is" : "=", previous)
          .where("ended_at", "is", null)
          .returningAll()
          .execute();
        for (const row of rows) claimed.push(runRecord(row));
      }
    }
    return claimed;
  }

  /** The newest run of the same DAG with an earlier logical date. */
  async before({ dagId, logicalDate }: RunRecord): Promise<RunRecord | undefined> {
    const row = await this.db
      .selectFrom("runs")
      .selectAll()
      .where("dag_id", "=", dagId)
      .where("logical_date", "<", logicalDate)
      .orderBy("logical_date", "desc")
      .orderBy("serial", "desc")
      .limit(1)
      .executeTakeFirst();
    return row && runRecord(row);
  }

  /** A DAG's runs with a logical date in the range, both ends included, oldest first. */
  async between(dagId: string, from: number, to: number): Promise<RunRecord[]> {
    const rows = await this.db
      .selectFrom("runs")
      .selectAll()
      .where("dag_id", "=", dagId)
      .where("logical_date", ">=", from)
      .where("logical_date", "<=", to)
      .orderBy("logical_date")
      .orderBy("serial")
      .execute();
    return rows.map(runRecord);
  }

  /** The runs of any of these DAGs that have any of these logical dates. */
  onDates(
    dagIds: readonly string[],
    dates: readonly number[],
  ): Promise<Pick<RunRecord, "dagId" | "logicalDate" | "type" | "serial">[]> {
    return this.db
      .selectFrom("runs")
      .select(["dag_id as dagId", "logical_date as logicalDate", "type", "serial"])
      .where("dag_id", "in", [...new Set(dagIds)])
      .where("logical_date", "in", [...new Set(dates)])
      .execute();
  }

  async setCause(serial: number, cause: string): Promise<void> {
    await this.db.updateTable("runs").set({ cause }).where("serial", "=", serial).execute();
  }

  /** The version of each DAG's newest run. */
  latestVersions(): Promise<{ dagId: string; version: string }[]> {
    const newest = this.db
      .selectFrom("runs")
      .select(({ fn }) => fn.max("serial").as("serial"))
      .groupBy("dag_id");
    return this.db
      .selectFrom("runs")
      .select(["dag_id as dagId", "version"])
      .where("serial", "in", newest)
      .execute();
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
