import { UserError } from "../../model/user-error.js";
import type { Backend, SchemaDialect } from "../backend.js";
import type { Db } from "../tables.js";
import { createRunTables } from "./001-runs.js";
import { createServiceTables } from "./002-service.js";
import { createServerTables } from "./003-server.js";
import { createConnectionsTable } from "./004-connections.js";
import { createRunFilesTable } from "./005-run-files.js";

/** A database's version is the number of these that it has had. A released one is never edited. */
const MIGRATIONS: readonly ((db: Db, dialect: SchemaDialect) => Promise<void>)[] = [
  createRunTables,
  createServiceTables,
  createServerTables,
  createConnectionsTable,
  createRunFilesTable,
];

/**
 * Brings the database up to date in one transaction. Kysely's own migrator takes no lock on SQLite,
 * where several commands may start at once.
 */
export async function migrate(backend: Backend): Promise<void> {
  const { db, schema, location } = backend;
  // A new database has no such table. Any other fault comes up again below.
  if ((await versionOf(db, location).catch(() => 0)) === MIGRATIONS.length) return;
  await backend.transaction(async (transaction) => {
    await transaction.schema
      .createTable("schema_version")
      .ifNotExists()
      .addColumn("version", "integer")
      .execute();
    for (const migration of MIGRATIONS.slice(await versionOf(transaction, location))) {
      await migration(transaction, schema);
    }
    await transaction.deleteFrom("schema_version").execute();
    await transaction.insertInto("schema_version").values({ version: MIGRATIONS.length }).execute();
  });
}

async function versionOf(db: Db, location: string): Promise<number> {
  const { version = 0 } = (await db.selectFrom("schema_version").select("version").executeTakeFirst()) ?? {};
  if (version > MIGRATIONS.length) {
    throw new UserError(
      `${location} was written by a newer dagfleet (format ${version}; this one reads up to ${MIGRATIONS.length}). Upgrade dagfleet.`,
    );
  }
  return version;
}
