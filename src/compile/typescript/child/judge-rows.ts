import { isDeepStrictEqual } from "node:util";
import { showCell } from "../../../core/cells.js";
import { fromValue, toValue } from "../../../model/js-value.js";
import { messageOf } from "../../../model/user-error.js";
import { entriesOf, fieldOf, mappingOf, mergeMappings, type Value } from "../../../model/value.js";
import { fieldsOf, type Issue, type RowSchema, type SchemaField } from "../../../sdk/row-schema.js";
import type { Verdict } from "../messages.js";

export async function judgeRows(schema: RowSchema, rows: readonly Value[]): Promise<Verdict[]> {
  const fields = fieldsOf(schema) ?? new Map();
  const verdicts: Verdict[] = [];
  for (const row of rows) {
    try {
      const pending = schema["~standard"].validate(inputOf(row, fields));
      const result = pending instanceof Promise ? await pending : pending;
      verdicts.push(result.issues ? refusal(row, result.issues) : acceptance(row, result.value));
    } catch (error) {
      verdicts.push({ error: messageOf(error), badColumns: [] });
    }
  }
  return verdicts;
}

function inputOf(row: Value, fields: ReadonlyMap<string, SchemaField>): unknown {
  const entries = entriesOf(row);
  if (!entries) return fromValue(row);
  const cells = entries.flatMap(([name, cell]) => {
    const field = fields.get(String(name));
    if (field && (cell === null || cell === "")) return field.takesNull ? [[name, null]] : [];
    const value = fromValue(cell);
    if (field?.wants === "date") return [[name, new Date(value as string)]];
    return [[name, field?.wants === "bigint" ? BigInt(value as number) : value]];
  });
  return Object.fromEntries(cells);
}

/** As with `columns`, cells that the schema does not name stay. So does the exact form of those it leaves alone. */
function acceptance(row: Value, output: unknown): Verdict {
  const value = toValue(output);
  const isSame = (cell: Value | undefined, other: Value): boolean =>
    cell !== undefined && isDeepStrictEqual(fromValue(cell), fromValue(other));
  const entries = entriesOf(value);
  if (!entries || !entriesOf(row)) return isSame(row, value) ? {} : { row: value };
  const changed = entries.filter(([name, cell]) => !isSame(fieldOf(row, String(name)), cell));
  return changed.length === 0 ? {} : { row: mergeMappings(row, mappingOf(changed)) };
}

function refusal(row: Value, issues: readonly Issue[]): Verdict {
  const paths = issues.map(({ path = [] }) =>
    path.map((step) => String(typeof step === "object" ? step.key : step)),
  );
  const reasons = issues.map(({ message }, index) => {
    const path = paths[index] ?? [];
    const cell = path.length === 1 ? fieldOf(row, path.join()) : undefined;
    const shown = cell === undefined || cell === null ? "" : ` is ${showCell(cell)}`;
    return path.length === 0 ? message : `column "${path.join(".")}"${shown}: ${message}`;
  });
  return { error: reasons.join("; "), badColumns: paths.flatMap((path) => path.slice(0, 1)) };
}
