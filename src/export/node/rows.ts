/** Types and filters, in Airflow, the rows that a task returned. */
import { checkRows, rowsOf } from "../../core/rows.js";
import type { RowRules } from "../../model/columns.js";
import type { Value } from "../../model/value.js";

interface Request {
  readonly source: Value;
  readonly rules: RowRules & { readonly outer?: Record<string, Value> };
}

/** Both ways the values travel as text, so that a date or a whole float stays one. */
export function checkLanes(request: string): string {
  const { source, rules } = JSON.parse(request) as Request;
  const given = rowsOf(source);
  if (!given) throw new Error("for_each needs a list or a mapping of rows");
  const { rows, duplicates } = checkRows(given, rules, rules.outer);
  if (duplicates[0])
    throw new Error(`Two rows have the same key, "${duplicates[0].key}"; keys must be unique`);
  return JSON.stringify(rows.map(({ key, row, error }) => ({ key, row, error })));
}
