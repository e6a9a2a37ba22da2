import path from "node:path";
import type { CompiledQuery } from "kysely";
import { UserError } from "../../model/user-error.js";
import type { Backend, SchemaDialect } from "../backend.js";
import { Notifications } from "./bell.js";
import { prepareBookkeeping } from "./bookkeeping.js";
import { type Answer, Connections } from "./connections.js";
import { queryBuilder } from "./dialect.js";
import { DatabaseFault, isOutOfReach } from "./faults.js";
import { filesThrough } from "./files.js";
import { upsert } from "./json-rows.js";
import { Lease, Leases } from "./leases.js";
import { PATIENCE_MS, persist } from "./patience.js";
import { Writer, type WriteTerms } from "./writer.js";

const POOL_SIZE = 6;

const SCHEMA: SchemaDialect = {
  withSerial: (table, column) =>
    table.addColumn(column, "bigint", (c) => c.primaryKey().generatedByDefaultAsIdentity()),
  clustered: (table) => table,
};

/** Throws at once if the database cannot be reached. Later it is waited for, by default for a minute. */
export async function postgresBackend(url: string, home: string): Promise<Backend> {
  const connections = new Connections(url);
  const { location, closed } = connections;
  const pool = connections.newPool(POOL_SIZE);
  const schemaId = await prepareBookkeeping(pool, location).catch(async (error) => {
    await connections.close();
    throw error;
  });
  const leases = new Leases(connections);
  const writer = new Writer(pool, leases, location, schemaId);
  const notifications = new Notifications(connections, pool, `dagfleet ${schemaId}`);
  const usual: WriteTerms = { fences: [], patienceMs: PATIENCE_MS, signals: [closed] };
  const files = filesThrough((text, values) => persist(usual, () => pool.query(text, values)), home);

  const alone = async (terms: WriteTerms, { query, sql, parameters }: CompiledQuery): Promise<Answer> => {
    if (query.kind === "SelectQueryNode") return pool.query(sql, parameters);
    const transaction = await writer.begin(terms);
    try {
      const answer = await transaction.connection.query(sql, parameters);
      await transaction.commit();
      return answer;
    } finally {
      await transaction.rollBack();
    }
  };

  const under = (terms: WriteTerms): Backend => {
    const db = queryBuilder({
      alone: (query) => persist(terms, () => alone(terms, query)),
      begin: () => writer.begin(terms),
    });
    return {
      db,
      location,
      isShared: true,
      keyFile: path.join(home, "secret.key"),
      schema: SCHEMA,
      under: ({ fence, patienceMs = terms.patienceMs, signal }) =>
        under({
          patienceMs,
          fences: fence instanceof Lease ? [...terms.fences, fence] : terms.fences,
          signals: [...terms.signals, signal, fence?.lost].filter((each) => each !== undefined),
        }),
      transaction: (work) => persist(terms, () => db.transaction().execute(work)),
      upsert,
      tryLock: (name) => persist(terms, leases.attempt(name)),
      isHeld: (name) => persist(terms, () => leases.isHeld(name)),
      bell: {
        // What it announces is already written. After a longer outage, every listener rings for itself.
        ring: (news) =>
          persist({ ...terms, patienceMs: PATIENCE_MS }, () => notifications.ring(news)).catch((error) => {
            if (!isOutOfReach(error)) throw error;
          }),
        listen: (hear) => persist(terms, () => notifications.listen(hear)),
      },
      files,
      snapshot: () => Promise.reject(new UserError(`back up ${location} with pg_dump`)),
      isPassingFault: (error) => error instanceof DatabaseFault && error.isPassing,
      watchReach: (listener) => leases.watchReach(listener),
      async close() {
        await Promise.all([leases.releaseAll(), writer.signOff()]);
        await connections.close();
      },
    };
  };
  return under(usual);
}
