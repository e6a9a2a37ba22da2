import { CompiledQuery } from "kysely";
import type { Upsert } from "../backend.js";
import type { Db } from "../tables.js";
import { toColumn } from "./values.js";

// Rows travel as one JSON parameter, so that a statement takes any number of them.

const CHARACTERS_PER_STATEMENT = 2_000_000;

export const upsert: Upsert = async (db, table, key, rows) => {
  // One statement cannot write a row twice.
  const latest = new Map<string, object>();
  for (const row of rows) latest.set(key.map((name) => row[name]).join("\0"), row);
  const [first] = latest.values();
  if (!first) return;
  const updates = Object.keys(first)
    .filter((name) => !(key as readonly string[]).includes(name))
    .map((name) => `"${name}" = excluded."${name}"`);
  await insertRows(db, table, latest.values(), `on conflict (${key}) do update set ${updates}`);
};

/** A column that a row leaves out is null. */
export async function insertRows(
  db: Db,
  table: string,
  rows: Iterable<object>,
  onConflict = "",
): Promise<void> {
  const text = `insert into "${table}" select * from json_populate_recordset(null::"${table}", $1) ${onConflict}`;
  for (const json of inBatches(rows))
    await db.executeQuery(CompiledQuery.raw(text, [{ toPostgres: () => json }]));
}

function* inBatches(rows: Iterable<object>): Generator<string> {
  let batch = "";
  for (const row of rows) {
    const stored: Record<string, unknown> = {};
    for (const [name, value] of Object.entries(row)) if (value !== null) stored[name] = toColumn(value);
    batch += (batch ? "," : "") + JSON.stringify(stored);
    if (batch.length < CHARACTERS_PER_STATEMENT) continue;
    yield `[${batch}]`;
    batch = "";
  }
  if (batch) yield `[${batch}]`;
}
