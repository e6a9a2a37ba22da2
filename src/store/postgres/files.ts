import path from "node:path";
import { FilesInDatabase } from "../run-files/in-database.js";
import { type Answer, Connections } from "./connections.js";
import { queryBuilder } from "./dialect.js";
import { type DatabaseFault, isOutOfReach } from "./faults.js";
import { persist } from "./patience.js";

/** Outlasts a failover or an upgrade, yet a machine that alone is cut off does not hold its tasks for ever. */
const TASK_PATIENCE_MS = 15 * 60_000;
const KEY_TAKEN = "23505";

type Query = (text: string, parameters: readonly unknown[]) => Promise<Answer>;

/** Their statements can be repeated and are no part of any transaction, so they wait for no other writer. */
export function filesThrough(query: Query, home: string): FilesInDatabase {
  // Two machines may add to one log at the same moment. The one that lost its place asks for the next.
  const untilPlaced: Query = (text, parameters) =>
    query(text, parameters).catch((error: DatabaseFault) =>
      error.code === KEY_TAKEN ? untilPlaced(text, parameters) : Promise.reject(error),
    );
  const db = queryBuilder({
    alone: ({ sql, parameters }) => untilPlaced(sql, parameters),
    begin: () => Promise.reject(new Error("run files take no transactions")),
  });
  return new FilesInDatabase(db, path.join(home, "spool"));
}

/**
 * Run files alone, as a worker needs them. Nothing is opened before its first use, or keeps the process alive.
 * `stopping` ends the wait for a database that is out of reach.
 */
export function postgresFiles(url: string, home: string, stopping?: AbortSignal): FilesInDatabase {
  const pool = new Connections(url).newPool(2);
  const patience = { patienceMs: TASK_PATIENCE_MS, signals: stopping ? [stopping] : [] };
  let isWaiting = false;
  const once: Query = async (text, parameters) => {
    try {
      const answer = await pool.query(text, parameters);
      isWaiting = false;
      return answer;
    } catch (error) {
      if (isOutOfReach(error) && !isWaiting)
        console.error(`dagfleet: logs and large outputs wait for the database (${error.message})`);
      isWaiting = isOutOfReach(error);
      throw error;
    }
  };
  return filesThrough((text, parameters) => persist(patience, () => once(text, parameters)), home);
}
