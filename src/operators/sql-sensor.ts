import { fromValue } from "../model/js-value.js";
import { entriesOf, itemsOf, tagOf, type Value } from "../model/value.js";
import type { CallResult } from "../runtime/watcher.js";
import { REQUIRED_TEXT } from "./connecting.js";
import { hookHolds, hookResult } from "./hooks.js";
import type { Operator, Work } from "./operator.js";
import { Sensing } from "./sensing.js";
import { DEFERRAL_PARAMETERS, SENSOR_PARAMETERS } from "./signature.js";
import { COMMON_SQL, QUERY_PARAMETERS, runQuery } from "./sql-query.js";

export const sqlSensor: Operator = {
  name: "sql_sensor",
  airflowClass: `${COMMON_SQL}.sensors.sql.SqlSensor`,
  needsCallable: false,
  parameters: {
    ...QUERY_PARAMETERS,
    conn_id: REQUIRED_TEXT,
    success: { type: "function" },
    failure: { type: "function" },
    selector: { type: "function" },
    fail_on_empty: { type: "boolean" },
    ...SENSOR_PARAMETERS,
    ...DEFERRAL_PARAMETERS,
  },
  lacks: ["hook_params"],
  commandFiles: [".sql", ".hql"],
  connectionId: ({ conn_id }) => String(conn_id),
  execute: (work) => new Sensing(work).poll(() => poke(work)),
};

async function poke(work: Work): Promise<CallResult | boolean> {
  const { conn_id, success, failure, selector, fail_on_empty } = work.args;
  const result = await runQuery(work, String(conn_id), {
    autocommit: false,
    splits: false,
    keeps: "first row",
  });
  if (result.kind !== "returned") return result;
  const [row] = itemsOf((result.value as readonly Value[]).at(-1) ?? null) ?? [];
  if (row === undefined)
    return fail_on_empty === true && { kind: "failed", error: "The query returned no rows" };
  const cell = selector ? await hookResult(work, selector, row) : (itemsOf(row)?.[0] ?? null);
  if (failure && (await hookHolds(work, failure, cell)))
    return { kind: "failed", error: "The failure function returned true for the query's result" };
  return success ? hookHolds(work, success, cell) : isTrue(cell);
}

/** By Python's rules. */
function isTrue(cell: Value): boolean {
  const parts = itemsOf(cell) ?? entriesOf(cell);
  if (parts) return parts.length > 0;
  const plain = fromValue(cell);
  if (tagOf(cell) === "decimal" || tagOf(cell) === "float") return Number(plain) !== 0;
  return plain instanceof Uint8Array ? plain.length > 0 : Boolean(plain);
}
