import { readFileSync } from "node:fs";
import type { ConnectionOptions } from "node:tls";
import pg from "pg";
import type { Connection } from "../../model/connection.js";
import type { Value } from "../../model/value.js";
import { bindable, cellValue, placeholder } from "./postgres-values.js";
import type { Database } from "./sql.js";
import type { Statement } from "./sql-script.js";

const CONNECT_SECONDS = 30;
/** As with libpq, so that a long query outlasts a firewall's idle limit, and a lost server is noticed. */
const KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelayMillis: 60_000 };
const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
/** Quoting relies on the first, and reading dates on the second. */
const SESSION = "set standard_conforming_strings = on; set datestyle = iso";
const AS_TEXT = { getTypeParser: () => (text: string) => text } as pg.CustomTypesConfig;

export async function openPostgres(connection: Connection, signal: AbortSignal): Promise<Database> {
  const client = await connect(connection);
  client.on("notice", ({ severity, message }) => console.log(`${severity}: ${message}`));
  let cancelled: Promise<void> | undefined;
  const cancel = () => {
    cancelled ??= cancelQuery(client, connection);
  };
  signal.addEventListener("abort", cancel);
  await client.query(SESSION).catch(async (error) => {
    await client.end();
    throw error;
  });
  let isOpen = false;
  return {
    placeholder,
    async run(statement, take) {
      signal.throwIfAborted();
      isOpen ||= statement.verb === "begin" || statement.verb === "start";
      return stream(client, statement, take, cancel);
    },
    async begin() {
      isOpen = true;
      await client.query("begin");
    },
    async commit() {
      signal.throwIfAborted();
      if (isOpen) await client.query("commit");
    },
    async close() {
      signal.removeEventListener("abort", cancel);
      await cancelled;
      await client.end();
    },
  };
}

/** Rows are handed over as they come, so those that nobody wants take no memory. */
function stream(
  client: pg.Client,
  { text, values }: Statement,
  take: ((row: Value[]) => void) | undefined,
  cancel: () => void,
): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const config = { text, values: values.map(bindable), rowMode: "array", types: AS_TEXT };
    const query = new pg.Query<(string | null)[]>(config);
    let isRefused = false;
    query.on("row", (cells, result) => {
      // Many rows are still on their way when the query is cancelled.
      if (isRefused) return;
      try {
        take?.(cells.map((cell, index) => cellValue(cell, result?.fields[index]?.dataTypeID ?? 0)));
      } catch (error) {
        isRefused = true;
        cancel();
        reject(error);
      }
    });
    query.on("end", ({ fields }) => resolve(fields.length > 0));
    query.on("error", (error) => {
      const { detail, hint } = error as pg.DatabaseError;
      reject(new Error([error.message, detail, hint].filter(Boolean).join(". ")));
    });
    client.query(query);
  });
}

/** The server goes on with a query when its client has merely gone away. */
async function cancelQuery(client: pg.Client, connection: Connection): Promise<void> {
  try {
    const other = await connect(connection);
    const { processID } = client as pg.Client & { processID?: number };
    await other.query("select pg_cancel_backend($1)", [processID]).finally(() => other.end());
  } catch (error) {
    console.error(`The query could not be cancelled: ${(error as Error).message}`);
  }
}

/** `sslmode` means what it does to libpq, whose default is to use TLS if the server has it. */
async function connect(connection: Connection): Promise<pg.Client> {
  const { id, host, port, login, password, schema, extra } = connection;
  const mode = String(extra.sslmode ?? "prefer").toLowerCase();
  if (!SSL_MODES.includes(mode))
    throw new Error(`The sslmode of "${id}" must be one of ${SSL_MODES.join(", ")}`);
  const open = async (ssl: ConnectionOptions | false) => {
    const client = new pg.Client({
      ...{ host, port, user: login, password, database: schema, ssl, ...KEEP_ALIVE },
      application_name: String(extra.application_name ?? "dagfleet"),
      options: extra.options === undefined ? undefined : String(extra.options),
      connectionTimeoutMillis: Number(extra.connect_timeout ?? CONNECT_SECONDS) * 1000,
    });
    // The query that is running fails with the same error.
    client.on("error", () => {});
    await client.connect().catch(async (error) => {
      await client.end();
      throw error;
    });
    return client;
  };
  if (mode === "disable" || host?.startsWith("/")) return open(false);
  return open(tlsOptions(mode, extra)).catch((error: Error) => {
    if ((mode === "prefer" || mode === "allow") && /does not support SSL|pg_hba/.test(error.message))
      return open(false);
    throw error;
  });
}

function tlsOptions(mode: string, { sslrootcert, sslcert, sslkey }: Connection["extra"]): ConnectionOptions {
  const read = (file: unknown) =>
    file === undefined || file === "system" ? undefined : readFileSync(String(file));
  return {
    ...{ ca: read(sslrootcert), cert: read(sslcert), key: read(sslkey) },
    rejectUnauthorized: mode.startsWith("verify") || (mode === "require" && sslrootcert !== undefined),
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
}
