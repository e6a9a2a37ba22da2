import { FailTask, type TaskContext } from "dagfleet";
import { inProject } from "../settings.ts";
import { openPostgres } from "./postgres.ts";
import type { Database } from "./sql.ts";
import { openSqlite } from "./sqlite.ts";

/** Closing the database rolls back a transaction that threw. */
export async function withDatabase<Result>(
  context: TaskContext,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await open(context);
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}

async function open(context: TaskContext): Promise<Database> {
  const connection = await context.connection("market_db");
  if (!connection) return openSqlite(inProject("market.db"));
  if (connection.type === "postgres") return openPostgres(connection.uri);
  // As dagfleet's own SQL operator reads it: sqlite:///data/a.db is absolute, and sqlite://data/a.db is not.
  const { host = "", schema } = connection;
  const file = schema === undefined ? host : `${host}/${schema}`;
  if (connection.type === "sqlite" && file !== "") return openSqlite(file);
  throw new FailTask("The connection market_db must be postgres://user:password@host/db or sqlite:///a/file");
}
