import type { RowRules } from "../model/columns.js";
import { entriesOf, mappingOf, type Value } from "../model/value.js";
import { type CellReader, cellReader, isScalar, showCell } from "./cells.js";
import { nameMatcher } from "./column-names.js";
import { Fault } from "./reading.js";

/** Rows in order. When they came from a mapping, `rowKeys` holds its keys. */
export type RowList = readonly Value[] & { readonly rowKeys?: readonly Value[] };

export interface TypedRow {
  readonly row: Value;
  readonly error?: string;
  readonly badColumns?: readonly string[];
}

type Entries = readonly (readonly [Value, Value])[];

/** Where a mapping's key goes when the rules name no key column, and its value when that is no mapping. */
export const MAPPING_COLUMNS = { key: "key", value: "value" } as const;

/** Gives a function from a position to that row, with its declared columns named, filled in and typed. */
export function rowTyper(rows: RowList, rules: RowRules): (position: number) => TypedRow {
  const columns = rules.columns ?? [];
  const declared = [
    ...new Set([...(rules.key === undefined ? [] : [rules.key]), ...columns.map((c) => c.name)]),
  ];
  if (declared.length === 0 && !rows.rowKeys) return (position) => ({ row: rows[position] ?? null });

  const fieldsAt = fieldReader(rows, rules, declared);
  function* cellsOf(name: string): Iterable<Value | undefined> {
    for (let position = 0; position < rows.length; position++) {
      const fields = fieldsAt(position);
      if (!(fields instanceof Fault)) yield fields.get(name);
    }
  }
  const readers = columns.map((column) => [column.name, cellReader(column, cellsOf(column.name))] as const);

  return (position) => {
    const fields = fieldsAt(position);
    if (!(fields instanceof Fault)) return typeFields(fields, readers);
    return { row: rows[position] ?? null, error: fields.reason, badColumns: declared };
  };
}

function typeFields(
  fields: Map<Value, Value>,
  readers: readonly (readonly [string, CellReader])[],
): TypedRow {
  let faults: Map<string, string> | undefined;
  for (const [name, read] of readers) {
    const value = read(fields.get(name));
    if (value instanceof Fault) faults = (faults ?? new Map()).set(name, value.reason);
    else fields.set(name, value);
  }
  const row = mappingOf([...fields]);
  return faults ? { row, error: [...faults.values()].join("; "), badColumns: [...faults.keys()] } : { row };
}

/** Gives a function from a position to that row's cells, under the names that the rules use. */
function fieldReader(
  rows: RowList,
  rules: RowRules,
  declared: readonly string[],
): (position: number) => Map<Value, Value> | Fault {
  const match = nameMatcher(declared);
  const keyColumn = rules.key ?? MAPPING_COLUMNS.key;
  // `[AAPL, {symbol: MSFT, retries: 3}]`: a scalar is short for a row with only its key.
  const soleColumn = rules.key ?? (declared.length === 1 ? declared[0] : undefined);

  return (position) => {
    const row = rows[position] ?? null;
    const rowKey = rows.rowKeys?.[position];
    let entries: Entries | undefined = entriesOf(row);
    if (rowKey !== undefined) entries ??= row === null ? [] : [[MAPPING_COLUMNS.value, row]];
    else if (soleColumn !== undefined && isScalar(row)) entries = [[soleColumn, row]];
    if (!entries)
      return new Fault(`the row must be a mapping of ${declared.join(", ")}, not ${showCell(row)}`);

    const fields = new Map<Value, Value>();
    for (const [header, cell] of entries) {
      const name = typeof header === "string" ? match(header) : header;
      if (fields.has(name)) return new Fault(`the row gives column ${showCell(name)} twice`);
      fields.set(name, cell);
    }
    return rowKey === undefined || fields.has(keyColumn) ? fields : new Map([[keyColumn, rowKey], ...fields]);
  };
}
