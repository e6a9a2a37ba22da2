import type { Db } from "../tables.js";
import { required } from "./columns.js";

export async function createConnectionsTable({ schema }: Db): Promise<void> {
  await schema
    .createTable("connections")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("value", "text", required)
    .execute();
}
