import { load } from "../packages.ts";
import { type Cell, type Database, onConflict } from "./sql.ts";

/** SQLite has one writer at a time, and twenty lanes queue for it. */
const WAIT_MS = 120_000;

export function openSqlite(file: string): Database {
  const Sqlite = load("better-sqlite3");
  const sqlite = new Sqlite(file, { timeout: WAIT_MS });
  sqlite.pragma("journal_mode = wal");
  // dagfleet will not run a task again once it has succeeded, so its rows must be on disk by then.
  sqlite.pragma("synchronous = full");
  return {
    async query<Result>(sql: string, ...values: Cell[]) {
      const statement = sqlite.prepare<Cell[], Result>(sql);
      if (statement.reader) return statement.all(...values);
      statement.run(...values);
      return [];
    },
    async upsert(table, rows) {
      const columns = Object.keys(table.columns);
      const marks = columns.map(() => "?");
      const insert = sqlite.prepare(
        `insert into ${table.name} (${columns}) values (${marks}) ${onConflict(table)}`,
      );
      return rows.reduce((changed, row) => changed + insert.run(columns.map((name) => row[name])).changes, 0);
    },
    async transaction(_subject, work) {
      sqlite.exec("begin immediate");
      const result = await work();
      sqlite.exec("commit");
      return result;
    },
    close: async () => void sqlite.close(),
  };
}
