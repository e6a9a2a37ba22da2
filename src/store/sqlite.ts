import { closeSync, existsSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import Database from "better-sqlite3";
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement, sql } from "kysely";
import type { Backend, Lock } from "./backend.js";
import { fileBell } from "./file-bell.js";
import { FilesInFolder } from "./run-files/in-folder.js";
import { upsert } from "./sqlite-upsert.js";
import type { Tables } from "./tables.js";

const CACHED_STATEMENTS = 500;
/** Another process may be writing the lanes of a very large run. */
const BUSY_TIMEOUT_MS = 120_000;

export function databaseFile(home: string): string {
  return path.join(home, "dagfleet.db");
}

export function sqliteBackend(home: string): Backend {
  const locks = path.join(home, "locks");
  mkdirSync(locks, { recursive: true, mode: 0o700 });
  const file = databaseFile(home);
  const database = openPrivately(file, BUSY_TIMEOUT_MS);
  useWriteAheadLog(database);
  database.pragma("synchronous = FULL");
  // On macOS, a plain sync stops at the drive's cache.
  database.pragma("fullfsync = ON");
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: withCachedStatements(database) }) });
  const backend: Backend = {
    db,
    location: file,
    isShared: false,
    keyFile: path.join(home, "secret.key"),
    schema: {
      withSerial: (table, column) =>
        table.addColumn(column, "integer", (c) => c.primaryKey().autoIncrement()),
      clustered: (table) => table.modifyEnd(sql`without rowid`),
    },
    // A file is never out of reach, and a lock on one is never lost.
    under: () => backend,
    watchReach: () => () => {},
    transaction: (work) => db.transaction().execute(work),
    upsert,
    tryLock: async (name) => tryLock(path.join(locks, name)),
    isHeld: async (name) => isHeld(path.join(locks, name)),
    bell: fileBell(path.join(home, "bell")),
    files: new FilesInFolder(home),
    snapshot: async (copy) => void database.prepare("vacuum into ?").run(copy),
    isPassingFault: (error) =>
      /^(SQLITE_(FULL|IOERR|BUSY|CANTOPEN)|ENOSPC|EDQUOT)/.test(
        (error as NodeJS.ErrnoException | undefined)?.code ?? "",
      ),
    close: () => db.destroy(),
  };
  return backend;
}

function openPrivately(file: string, timeout: number): Database.Database {
  try {
    // Closing a file drops every lock that this process has on it, so one that exists is left alone.
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return new Database(file, { timeout });
}

/** SQLite does not wait when two processes switch a new file's journal at once. */
function useWriteAheadLog(database: Database.Database): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; ) {
    try {
      database.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
    }
  }
}

function withCachedStatements(database: Database.Database): SqliteDatabase {
  const statements = new Map<string, SqliteStatement>();
  return {
    close: () => void database.close(),
    get inTransaction() {
      return database.inTransaction;
    },
    prepare(text) {
      // A commit that fails may have rolled back already, and a second try would hide its error.
      if (text === "rollback" && !database.inTransaction) return database.prepare("select 1");
      let statement = statements.get(text);
      if (!statement) {
        if (statements.size >= CACHED_STATEMENTS) statements.clear();
        // A transaction that reads first could not wait for the write lock later.
        statement = database.prepare(text === "begin" ? "begin immediate" : text);
        statements.set(text, statement);
      }
      return statement;
    },
  };
}

/** Node has no call for file locks, but SQLite takes one for an exclusive transaction. */
function tryLock(file: string): Lock | undefined {
  const holder = openPrivately(file, 0);
  const inode = (): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;
  const opened = inode();
  try {
    holder.pragma("journal_mode = MEMORY");
    holder.exec("begin exclusive");
  } catch (error) {
    holder.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
  if (opened === undefined || inode() !== opened) {
    // The last holder removed the file as we opened it.
    holder.close();
    return tryLock(file);
  }
  return {
    lost: new AbortController().signal,
    async release() {
      rmSync(file, { force: true });
      holder.close();
    },
  };
}

/** Readers keep out no other reader. The file of a holder that has died is cleared away. */
function isHeld(file: string): boolean {
  let reader: Database.Database | undefined;
  try {
    reader = new Database(file, { readonly: true, timeout: 0 });
    reader.pragma("schema_version");
  } catch (error) {
    if (isBusy(error)) return true;
    if (existsSync(file)) throw error;
  } finally {
    reader?.close();
  }
  rmSync(file, { force: true });
  return false;
}

function isBusy(error: unknown): boolean {
  return error instanceof Database.SqliteError && error.code.startsWith("SQLITE_BUSY");
}
