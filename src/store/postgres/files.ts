import path from "node:path";
import { FilesInDatabase } from "../run-files/in-database.js";
import { Connections } from "./connections.js";
import { queryBuilder } from "./dialect.js";
import { PATIENCE_MS, persist } from "./patience.js";

/**
 * Run files alone, as a worker needs them. Nothing is opened before its first use, or keeps the process alive.
 * Their statements can be repeated and are no part of any transaction, so they wait for no other writer.
 */
export function postgresFiles(
  url: string,
  home: string,
  connections = new Connections(url),
  pool = connections.newPool(2),
): FilesInDatabase {
  const patience = { patienceMs: PATIENCE_MS, signals: [connections.closed] };
  const db = queryBuilder({
    alone: ({ sql, parameters }) => persist(patience, () => pool.query(sql, parameters)),
    begin: () => Promise.reject(new Error("run files take no transactions")),
  });
  return new FilesInDatabase(db, path.join(home, "spool"));
}
