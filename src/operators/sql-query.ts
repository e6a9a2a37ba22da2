/** What the SQL operators share. */
import { kindOf } from "../core/items.js";
import type { Connection } from "../model/connection.js";
import { parseJson } from "../model/json.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, itemsOf, type Value } from "../model/value.js";
import type { CallResult } from "../runtime/watcher.js";
import type { SqlDialect } from "../template/index.js";
import type { SqlRequest } from "./clients/sql.js";
import { requireConnection, TEXT, textOf } from "./connecting.js";
import type { Operator, Work } from "./operator.js";

export const COMMON_SQL = "airflow.providers.common.sql";

export const QUERY_PARAMETERS = {
  sql: { type: "sql", required: true, templated: true },
  parameters: { type: "any", templated: true },
  conn_id: TEXT,
  database: TEXT,
} as const satisfies Operator["parameters"];

export function dialectOf({ id, type }: Connection): SqlDialect {
  if (type === "sqlite" || type === "postgres") return type;
  throw new UserError(`The connection "${id}" is of type ${type}, and SQL runs only on postgres and sqlite`);
}

/** Gives a list with a result for each script. */
export async function runQuery(
  work: Work,
  id: string,
  options: Pick<SqlRequest, "autocommit" | "splits" | "keeps">,
): Promise<CallResult> {
  const { args, limits } = work;
  const found = await requireConnection(work, id);
  const dialect = dialectOf(found);
  const database = dialect === "postgres" ? textOf(args.database, "database") : undefined;
  const connection = { ...found, schema: database ?? found.schema };
  const sql = (args.sql ?? null) as Value;
  const scripts = (itemsOf(sql) ?? [sql]).map((script) => {
    if (typeof script === "string") return script;
    throw new UserError(`sql must be text or a list of texts, not ${kindOf(script)}`);
  });
  const parameters = parametersOf(args.parameters as Value | undefined);
  return work.callClient("sql", { ...options, connection, dialect, scripts, parameters, limits });
}

/** A template gives text, which is read as JSON. */
function parametersOf(given: Value = null): Value | undefined {
  if (given === null) return undefined;
  let parameters: Value = given;
  try {
    if (typeof given === "string") parameters = parseJson(given);
  } catch {
    throw new UserError("parameters must be a list or a mapping, or the JSON of one");
  }
  if (itemsOf(parameters) ?? entriesOf(parameters)) return parameters;
  throw new UserError(`parameters must be a list or a mapping, not ${kindOf(parameters)}`);
}
