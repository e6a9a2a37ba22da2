import { sql } from "kysely";
import type { SchemaDialect } from "../backend.js";
import type { Db } from "../tables.js";
import { required } from "./columns.js";

export async function createServerTables({ schema }: Db, dialect: SchemaDialect): Promise<void> {
  await schema
    .createTable("tokens")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("role", "text", required)
    .addColumn("token_hash", "text", (column) => column.notNull().unique())
    .addColumn("cookie_hash", "text", (column) => column.notNull().unique())
    .addColumn("created_at", "bigint", required)
    .execute();

  await dialect
    .withSerial(schema.createTable("audit"), "serial")
    .addColumn("created_at", "bigint", required)
    .addColumn("actor", "text", required)
    .addColumn("action", "text", required)
    .addColumn("target", "text", required)
    .addColumn("details", "text", required)
    .execute();

  await schema.createIndex("versions_by_dag").on("dag_versions").columns(["dag_id", "created_at"]).execute();
  // It holds the state too, so that a fleet's heat map reads nothing else.
  await schema
    .createIndex("runs_recent")
    .on("runs")
    .columns(["dag_id", "run_after", "serial", "state"])
    .execute();
  // Only failures are in these, so a task that succeeds writes to no index.
  for (const table of ["runs", "tasks"]) {
    await schema
      .createIndex(`${table}_failed`)
      .on(table)
      .column("ended_at")
      .where(sql.ref("state"), "=", "failed")
      .execute();
  }
}
