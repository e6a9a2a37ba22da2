import type { RowRules } from "../model/columns.js";
import { entriesOf, fieldOf, mappingOf, type Value } from "../model/value.js";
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

/** The names that the rules expect a source to have. */
export function declaredNames({ key, columns = [] }: RowRules): string[] {
  return [...new Set([...(key === undefined ? [] : [key]), ...columns.map(({ name }) => name)])];
}

/**
 * The column that a row stands for when it is one value: the key in `[AAPL, {symbol: MSFT, retries: 3}]`, and
 * the other column in `{AAPL: prices}`.
 */
export function soleColumnOf(rules: RowRules, isFromMapping: boolean): string | undefined {
  const others = declaredNames(rules).filter((name) => name !== (rules.key ?? MAPPING_COLUMNS.key));
  const onlyOther = others.length === 1 ? others[0] : undefined;
  return isFromMapping ? (onlyOther ?? MAPPING_COLUMNS.value) : (rules.key ?? onlyOther);
}

const FAULT_FIELD = "(unreadable)";

/**
 * A row that its source could not read, with what could be made out of it. It is still data, so it reaches
 * the engine inside a DAG and fails there as one lane.
 */
export function brokenRow(cells: Entries, reason: string): Value {
  return mappingOf([...cells, [FAULT_FIELD, reason]]);
}

export function faultOfRow(row: Value): string | undefined {
  const reason = fieldOf(row, FAULT_FIELD);
  return typeof reason === "string" ? reason : undefined;
}

/** Gives a function from a position to that row, with its declared columns named, filled in and typed. */
export function rowTyper(rows: RowList, rules: RowRules): (position: number) => TypedRow {
  const columns = rules.columns ?? [];
  const declared = declaredNames(rules);
  if (declared.length === 0 && !rows.rowKeys) return (position) => ({ row: rows[position] ?? null });

  const fieldsAt = fieldReader(rows, rules, declared);
  function* cellsOf(name: string): Iterable<Value | undefined> {
    for (let position = 0; position < rows.length; position++) {
      const fields = fieldsAt(position);
      if (!(fields instanceof Fault || fields.has(FAULT_FIELD))) yield fields.get(name);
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
  const soleColumn = soleColumnOf(rules, rows.rowKeys !== undefined);

  return (position) => {
    const row = rows[position] ?? null;
    const rowKey = rows.rowKeys?.[position];
    let entries: Entries | undefined = entriesOf(row);
    if (rowKey !== undefined && row === null) entries = [];
    else if (soleColumn !== undefined && (rowKey !== undefined || isScalar(row)))
      entries ??= [[soleColumn, row]];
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
