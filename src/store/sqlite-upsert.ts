import { type CompiledQuery, sql } from "kysely";
import type { Upsert } from "./backend.js";
import { chunks } from "./bulk.js";
import type { Db, Tables } from "./tables.js";

const ROWS_PER_STATEMENT = 64;

/** Building a query costs more than running it, so one is built for each table and number of rows. */
const queries = new Map<string, CompiledQuery>();

export const upsert: Upsert = async (db, table, key, rows) => {
  for (const chunk of chunks(rows, ROWS_PER_STATEMENT)) {
    const shape = `${table} ${chunk.length}`;
    const query = queries.get(shape) ?? compile(db, table, key, chunk);
    queries.set(shape, query);
    const parameters: unknown[] = [];
    for (const row of chunk) parameters.push(...Object.values(row));
    await db.executeQuery({ ...query, parameters });
  }
};

function compile(
  db: Db,
  table: keyof Tables,
  key: readonly string[],
  rows: readonly object[],
): CompiledQuery {
  const updated = Object.keys(rows[0] as object).filter((name) => !key.includes(name));
  const excluded = Object.fromEntries(updated.map((name) => [name, sql.ref(`excluded.${name}`)]));
  return db
    .insertInto(table)
    .values(rows as never)
    .onConflict((conflict) => conflict.columns(key as never).doUpdateSet(excluded as never))
    .compile();
}
