import { sql } from "kysely";
import type { Db } from "../tables.js";
import { required } from "./columns.js";

/** It stays empty in SQLite, which has the state folder beside it. */
export async function createRunFilesTable({ schema }: Db): Promise<void> {
  await schema
    .createTable("run_files")
    .addColumn("id", "text", (column) => column.notNull().unique())
    .addColumn("run_id", "text", required)
    .addColumn("name", "text", required)
    .addColumn("end_at", "bigint", required)
    .addColumn("bytes", sql`bytea`, required)
    .addPrimaryKeyConstraint("run_files_key", ["run_id", "name", "end_at"])
    .execute();
}
