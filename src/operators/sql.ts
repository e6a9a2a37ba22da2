import { printJson } from "../model/json.js";
import { itemsOf, type Value } from "../model/value.js";
import { REQUIRED_TEXT, TEXT } from "./connecting.js";
import type { Operator, Verdict, Work } from "./operator.js";
import { COMMON_SQL, QUERY_PARAMETERS, runQuery } from "./sql-query.js";

const PARAMETERS = {
  ...QUERY_PARAMETERS,
  autocommit: { type: "boolean" },
  split_statements: { type: "boolean" },
  return_last: { type: "boolean" },
  show_return_value_in_logs: { type: "boolean" },
} as const satisfies Operator["parameters"];

function sqlOperator(
  name: string,
  airflowClass: string,
  own: Operator["parameters"],
  connectionId: NonNullable<Operator["connectionId"]>,
): Operator {
  return {
    name,
    airflowClass,
    needsCallable: false,
    parameters: { ...PARAMETERS, ...own },
    lacks: ["handler", "output_processor", "hook_params", "runtime_parameters"],
    commandFiles: [".sql"],
    connectionId,
    execute: (work) => execute(work, connectionId(work.args)),
  };
}

export const sql = sqlOperator(
  "sql",
  `${COMMON_SQL}.operators.sql.SQLExecuteQueryOperator`,
  { conn_id: REQUIRED_TEXT },
  ({ conn_id }) => String(conn_id),
);

export const postgres = sqlOperator(
  "postgres",
  "airflow.providers.postgres.operators.postgres.PostgresOperator",
  { postgres_conn_id: TEXT },
  ({ postgres_conn_id, conn_id }) => String(postgres_conn_id ?? conn_id ?? "postgres_default"),
);

export const sqlite = sqlOperator(
  "sqlite",
  "airflow.providers.sqlite.operators.sqlite.SqliteOperator",
  { sqlite_conn_id: TEXT },
  ({ sqlite_conn_id, conn_id }) => String(sqlite_conn_id ?? conn_id ?? "sqlite_default"),
);

/** As in Airflow, text gives its last statement's rows, and a list gives a list with those of each. */
async function execute(work: Work, connectionId: string): Promise<Verdict> {
  const { args, task } = work;
  const splits = args.split_statements === true;
  const scripts = itemsOf(args.sql as Value);
  const isMany = scripts !== undefined || (splits && args.return_last === false);
  const keeps = task.keepsOutput ? (isMany ? "all" : "last") : "none";
  for (const script of scripts ?? [args.sql])
    work.note(`Running on ${connectionId}: ${String(script).trim()}`);
  const result = await runQuery(work, connectionId, { autocommit: args.autocommit === true, splits, keeps });
  if (result.kind !== "returned") return result;
  const results = result.value as readonly Value[];
  const value = isMany ? results : (results.at(-1) ?? null);
  if (args.show_return_value_in_logs === true) work.note(`Returned ${printJson(value)}`);
  return { kind: "success", value };
}
