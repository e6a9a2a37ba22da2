import { randomUUID } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { opendir } from "node:fs/promises";
import path from "node:path";
import { type Kysely, sql } from "kysely";
import { UserError } from "../../model/user-error.js";
import type { Backend } from "../backend.js";
import { FilesInDatabase } from "../run-files/in-database.js";
import { PIECE_BYTES, type Piece } from "../run-files/pieces.js";
import { RUNS_FOLDER } from "../run-files/run-files.js";
import type { Db } from "../tables.js";
import { insertRows } from "./json-rows.js";

const ROWS_AT_ONCE = 1000;
const PIECES_AT_ONCE = 500;

type AnyTables = Kysely<Record<string, Record<string, unknown>>>;

export interface Copied {
  /** By table. */
  readonly rows: Readonly<Record<string, number>>;
  readonly files: number;
}

/**
 * Copies every table of an SQLite database, and the run files in its `home`, to an empty PostgreSQL one of the same
 * version. It is one transaction on each side, so nothing else writes meanwhile, and a failure leaves nothing.
 */
export function copyToPostgres(source: Backend, home: string, target: Backend): Promise<Copied> {
  return source.transaction(async (from) => {
    const tables = (await from.introspection.getTables())
      .map(({ name }) => name)
      .filter((name) => name !== "schema_version");
    return target.transaction(async (to) => {
      for (const table of tables) {
        if ((await sql`select from ${sql.table(table)} limit 1`.execute(to)).rows.length > 0)
          throw new UserError(
            `${target.location} already holds data (in ${table}). Copy into an empty database.`,
          );
      }
      const rows: Record<string, number> = {};
      for (const table of tables) rows[table] = await copyTable(from as unknown as AnyTables, to, table);
      await copySequences(from, to);
      const files = await copyFiles(home, new FilesInDatabase(to, home));
      await sql`analyze ${sql.join(tables.map((table) => sql.table(table)))}`.execute(to);
      return { rows, files };
    });
  });
}

async function copyTable(from: AnyTables, to: Db, table: string): Promise<number> {
  const rows: object[] = [];
  let count = 0;
  for await (const row of from.selectFrom(table).selectAll().stream()) {
    count++;
    if (rows.push(row) === ROWS_AT_ONCE) await insertRows(to, table, rows.splice(0));
  }
  await insertRows(to, table, rows);
  return count;
}

/** They go on from the last number ever given, which may be that of a row since pruned: cursors point past it. */
async function copySequences(from: Db, to: Db): Promise<void> {
  const { rows } = await sql<{
    name: string;
    seq: number;
  }>`select name, seq from sqlite_sequence where seq > 0`.execute(from);
  for (const { name, seq } of rows) {
    await sql`
      select setval(pg_get_serial_sequence(${name}, attname), ${seq})
      from pg_attribute where attrelid = to_regclass(${name}) and attidentity <> ''`.execute(to);
  }
}

async function copyFiles(home: string, files: FilesInDatabase): Promise<number> {
  const pieces: Piece[] = [];
  let bytesHeld = 0;
  const flush = async (): Promise<void> => {
    if (pieces.length > 0) await files.append(pieces.splice(0));
    bytesHeld = 0;
  };
  let count = 0;
  for await (const name of existsSync(path.join(home, RUNS_FOLDER)) ? filesUnder(home, RUNS_FOLDER) : []) {
    count++;
    for await (const bytes of createReadStream(path.join(home, name), { highWaterMark: PIECE_BYTES })) {
      if (pieces.at(-1)?.name === name || pieces.length === PIECES_AT_ONCE || bytesHeld >= PIECE_BYTES)
        await flush();
      pieces.push({ id: randomUUID(), name, bytes });
      bytesHeld += bytes.length;
    }
  }
  await flush();
  return count;
}

async function* filesUnder(home: string, folder: string): AsyncGenerator<string> {
  for await (const entry of await opendir(path.join(home, folder))) {
    if (entry.isDirectory()) yield* filesUnder(home, `${folder}/${entry.name}`);
    else yield `${folder}/${entry.name}`;
  }
}
