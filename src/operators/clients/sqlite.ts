import { resolve } from "node:path";
import Sqlite from "better-sqlite3";
import type { Connection } from "../../model/connection.js";
import { floatValue, fromValue, toValue } from "../../model/js-value.js";
import { printJson } from "../../model/json.js";
import { messageOf } from "../../model/user-error.js";
import { entriesOf, itemsOf, type TaggedScalar, type Value } from "../../model/value.js";
import type { Database } from "./sql.js";

/** Other lanes may be writing to the same file. */
const BUSY_TIMEOUT_MS = 60_000;

/** It never asks for the turn's signal, so a time-out kills the runner even in the middle of a query. */
export function openSqlite(connection: Connection): Database {
  const database = openFile(connection);
  database.defaultSafeIntegers(true);
  // SQLite's own default, which this driver changes.
  database.pragma("foreign_keys = off");
  return {
    placeholder: () => "?",
    async run({ text, values }, take) {
      const statement = database.prepare<unknown[], unknown[]>(text);
      const bound = values.map(bindable);
      if (!statement.reader) statement.run(bound);
      else for (const row of statement.raw().iterate(bound)) take?.(row.map(cellValue));
      return statement.reader;
    },
    async begin(statements) {
      // One statement is atomic as it is, and VACUUM refuses a transaction.
      if (statements.length === 1) return;
      // A transaction that reads first could not wait for the write lock later.
      const onlyReads = database.readonly || statements.every(({ verb }) => verb === "select");
      database.exec(onlyReads ? "begin" : "begin immediate");
    },
    async commit() {
      if (database.inTransaction) database.exec("commit");
    },
    close: async () => void database.close(),
  };
}

function openFile({ id, host = "", schema, extra: { mode } }: Connection): Sqlite.Database {
  // A URI's path is the schema, so sqlite:///tmp/a.db is absolute and sqlite://data/a.db is not.
  const path = schema === undefined ? host : `${host}/${schema}`;
  if (path === "") throw new Error(`The connection "${id}" names no file`);
  const file = path === ":memory:" ? path : resolve(path);
  try {
    return new Sqlite(file, {
      readonly: mode === "ro",
      fileMustExist: mode === "rw",
      timeout: BUSY_TIMEOUT_MS,
    });
  } catch (error) {
    throw new Error(`Cannot open ${file}: ${messageOf(error)}`);
  }
}

function cellValue(cell: unknown): Value {
  return typeof cell === "number" && Number.isFinite(cell) ? floatValue(cell) : toValue(cell);
}

/** The driver binds every number as a float, and only a bigint as an integer. */
function bindable(value: Value): unknown {
  if (typeof value === "boolean" || Number.isInteger(value)) return BigInt(value as boolean | number);
  if (typeof value !== "object" || value === null) return value;
  if (itemsOf(value) ?? entriesOf(value)) return printJson(value);
  const scalar = value as TaggedScalar;
  return scalar.$ === "datetime" ? scalar.v.replace("T", " ") : fromValue(scalar);
}
