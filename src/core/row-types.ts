import type { RowRules } from "../model/columns.js";
import { entriesOf, fieldOf, mappingOf, tagOf, type Value } from "../model/value.js";
import { type CellReader, cellReader, isJudgedWhole, isScalar, showCell } from "./cells.js";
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

/** Gives the name under which expressions see a header. */
export function headerMatcher(rules: RowRules): (header: string) => string {
  return nameMatcher([...(rules.spellings ?? []), ...declaredNames(rules)]);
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

/** Gives a function that makes a mapping of these names from their cells, faster than `mappingOf` for each row. */
export function rowMaker(names: readonly Value[]): (cells: readonly (Value | undefined)[]) => Value {
  const entriesFor = (cells: readonly (Value | undefined)[]): Entries =>
    names.map((name, index) => [name, cells[index] ?? null]);
  if (tagOf(mappingOf(entriesFor([]))) !== undefined) return (cells) => mappingOf(entriesFor(cells));
  return (cells) => {
    const row: Record<string, Value> = {};
    for (let index = 0; index < names.length; index++) row[names[index] as string] = cells[index] ?? null;
    return row;
  };
}

/** How the cells of rows with the same headers are laid out. Most tables have one shape. */
interface Shape {
  readonly headers: readonly Value[];
  /** For each declared column, the index of its cell. It is past the last cell when the row has none. */
  readonly indexes: readonly number[];
  /** The index at which a mapping's key goes, unless the row has that column itself. */
  readonly rowKeyIndex?: number;
  readonly make: ReturnType<typeof rowMaker>;
}

interface Fields {
  readonly shape: Shape;
  readonly cells: (Value | undefined)[];
}

/** Gives a function from a position to that row, with its declared columns named, filled in and typed. */
export function rowTyper(rows: RowList, rules: RowRules): (position: number) => TypedRow {
  const columns = rules.columns ?? [];
  const declared = declaredNames(rules);
  if (declared.length === 0 && !rows.rowKeys && !rules.spellings)
    return (position) => ({ row: rows[position] ?? null });

  const fieldsAt = fieldReader(rows, rules);
  const evidence = columns.map((column) => (isJudgedWhole(column) ? ([] as string[]) : undefined));
  for (let position = evidence.some(Boolean) ? 0 : rows.length; position < rows.length; position++) {
    const fields = fieldsAt(position);
    if (fields instanceof Fault || faultOfRow(rows[position] ?? null) !== undefined) continue;
    fields.shape.indexes.forEach((index, column) => {
      const cell = fields.cells[index];
      if (typeof cell === "string") evidence[column]?.push(cell);
    });
  }
  const readers = columns.map((column, index) => cellReader(column, evidence[index]));

  return (position) => {
    const fields = fieldsAt(position);
    if (fields instanceof Fault)
      return { row: rows[position] ?? null, error: fields.reason, badColumns: declared };
    const { shape, cells } = fields;
    let faults: Map<string, string> | undefined;
    shape.indexes.forEach((index, column) => {
      const value = (readers[column] as CellReader)(cells[index]);
      if (value instanceof Fault) faults = (faults ?? new Map()).set(columns[column]?.name, value.reason);
      else cells[index] = value;
    });
    const row = shape.make(cells);
    return faults ? { row, error: [...faults.values()].join("; "), badColumns: [...faults.keys()] } : { row };
  };
}

/** Gives a function from a position to a fresh list of that row's cells. */
function fieldReader(rows: RowList, rules: RowRules): (position: number) => Fields | Fault {
  const declared = declaredNames(rules);
  const match = headerMatcher(rules);
  const soleColumn = soleColumnOf(rules, rows.rowKeys !== undefined);
  let shape: Shape | undefined;

  return (position) => {
    const row = rows[position] ?? null;
    const rowKey = rows.rowKeys?.[position];
    let parts = headersAndCells(row);
    if (rowKey !== undefined && row === null) parts = [[], []];
    else if (soleColumn !== undefined && (rowKey !== undefined || isScalar(row)))
      parts ??= [[soleColumn], [row]];
    if (!parts) return new Fault(`the row must be a mapping of ${declared.join(", ")}, not ${showCell(row)}`);

    const [headers, cells] = parts;
    if (
      headers.length !== shape?.headers.length ||
      shape.headers.some((header, at) => header !== headers[at])
    ) {
      const names = headers.map((header) => (typeof header === "string" ? match(header) : header));
      const twice = [...declared, ...(rules.spellings ?? [])].find(
        (name) => names.indexOf(name) !== names.lastIndexOf(name),
      );
      if (twice !== undefined) return new Fault(`the row gives column "${twice}" twice`);
      shape = shapeOf(headers, names, rules, rowKey !== undefined);
    }
    if (shape.rowKeyIndex !== undefined) cells[shape.rowKeyIndex] = rowKey;
    return { shape, cells };
  };
}

function headersAndCells(row: Value): [Value[], (Value | undefined)[]] | undefined {
  const isPlain = typeof row === "object" && row !== null && !Array.isArray(row) && tagOf(row) === undefined;
  if (isPlain) return [Object.keys(row), Object.values(row)];
  const entries = entriesOf(row);
  return entries && [entries.map(([header]) => header), entries.map(([, cell]) => cell)];
}

function shapeOf(headers: readonly Value[], names: Value[], rules: RowRules, isFromMapping: boolean): Shape {
  const keyColumn = rules.key ?? MAPPING_COLUMNS.key;
  const rowKeyIndex = isFromMapping && !names.includes(keyColumn) ? names.push(keyColumn) - 1 : undefined;
  const indexes = (rules.columns ?? []).map(({ name }) =>
    names.includes(name) ? names.indexOf(name) : names.push(name) - 1,
  );
  return { headers, indexes, rowKeyIndex, make: rowMaker(names) };
}
