import { sql } from "kysely";
import type { SchemaDialect } from "../backend.js";
import type { Db } from "../tables.js";
import { required } from "./columns.js";

export async function createServiceTables({ schema }: Db, dialect: SchemaDialect): Promise<void> {
  await schema
    .createTable("dags")
    .addColumn("dag_id", "text", (column) => column.primaryKey())
    .addColumn("version", "text", required)
    .addColumn("file", "text", required)
    .addColumn("fleet", "text")
    .addColumn("paused", "integer", required)
    .addColumn("retired_at", "bigint")
    .addColumn("revision", "bigint", required)
    .addColumn("last_scheduled", "text")
    .addColumn("updated_assets", "text", required)
    .execute();
  await schema.createIndex("dags_by_revision").on("dags").column("revision").execute();

  await schema
    .createIndex("runs_unfinished")
    .on("runs")
    .column("owner")
    .where(sql.ref("ended_at"), "is", null)
    .execute();

  await dialect
    .withSerial(schema.createTable("asset_events"), "serial")
    .addColumn("uri", "text", required)
    .addColumn("run", "bigint", required)
    .addColumn("created_at", "bigint", required)
    .execute();

  await dialect
    .withSerial(schema.createTable("messages"), "serial")
    .addColumn("recipient", "text", required)
    .addColumn("request", "text", required)
    .addColumn("reply", "text")
    .execute();

  await schema
    .createTable("notes")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("value", "text", required)
    .execute();
}
