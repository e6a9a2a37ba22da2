import type { CreateTableBuilder } from "kysely";
import type { SchemaDialect } from "../backend.js";
import type { Db } from "../tables.js";
import { required } from "./columns.js";

function tryColumns(table: CreateTableBuilder<string, string>): CreateTableBuilder<string, string> {
  return table
    .addColumn("run", "bigint", required)
    .addColumn("task_id", "text", required)
    .addColumn("map_index", "integer", required)
    .addColumn("tries", "integer", required)
    .addColumn("state", "text", required)
    .addColumn("started_at", "bigint")
    .addColumn("ended_at", "bigint")
    .addColumn("error", "text");
}

export async function createRunTables({ schema }: Db, dialect: SchemaDialect): Promise<void> {
  await schema
    .createTable("dag_versions")
    .addColumn("version", "text", (column) => column.primaryKey())
    .addColumn("dag_id", "text", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("definition", "text", required)
    .execute();

  await dialect
    .withSerial(schema.createTable("runs"), "serial")
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("dag_id", "text", required)
    .addColumn("version", "text", required)
    .addColumn("type", "text", required)
    .addColumn("state", "text", required)
    .addColumn("logical_date", "bigint", required)
    .addColumn("data_interval_start", "bigint", required)
    .addColumn("data_interval_end", "bigint", required)
    .addColumn("run_after", "bigint", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("started_at", "bigint")
    .addColumn("ended_at", "bigint")
    .addColumn("error", "text")
    .addColumn("owner", "text")
    .addColumn("cause", "text")
    .addColumn("conf", "text", required)
    .execute();
  await schema.createIndex("runs_by_dag").on("runs").columns(["dag_id", "logical_date"]).execute();

  await tryColumns(schema.createTable("tasks"))
    .addColumn("lane", "integer", required)
    .addColumn("position", "integer")
    .addColumn("key", "text")
    .addColumn("free_tries", "integer", required)
    .addColumn("losses", "integer", required)
    .addColumn("postponements", "integer", required)
    .addColumn("not_before", "bigint")
    .addColumn("multiple_outputs", "integer", required)
    .addColumn("cut_short", "integer", required)
    .addColumn("steering", "text")
    .addColumn("outputs", "text")
    // A task's records in one lane lie together, which is how they are read and cleared.
    .addPrimaryKeyConstraint("tasks_key", ["run", "task_id", "lane", "map_index"])
    .$call(dialect.clustered)
    .execute();

  await tryColumns(schema.createTable("tries"))
    .addPrimaryKeyConstraint("tries_key", ["run", "task_id", "map_index", "tries"])
    .$call(dialect.clustered)
    .execute();

  await schema
    .createTable("lanes")
    .addColumn("run", "bigint", required)
    .addColumn("group_id", "text", required)
    .addColumn("lane_index", "integer", required)
    .addColumn("parent", "integer", required)
    .addColumn("position", "integer", required)
    .addColumn("key", "text", required)
    .addColumn("state", "text", required)
    .addColumn("task_id", "text")
    .addColumn("error", "text")
    .addColumn("cut_short", "integer", required)
    .addColumn("data", "text", required)
    .addPrimaryKeyConstraint("lanes_key", ["run", "group_id", "lane_index"])
    .$call(dialect.clustered)
    .execute();
  await schema
    .createIndex("lanes_in_order")
    .on("lanes")
    .columns(["run", "group_id", "parent", "position"])
    .execute();

  await schema
    .createTable("variables")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("value", "text", required)
    .execute();
}
