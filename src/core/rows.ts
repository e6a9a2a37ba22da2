import type { RowRules } from "../model/columns.js";
import { messageOf } from "../model/user-error.js";
import { entriesOf, fieldOf, itemsOf, type Value } from "../model/value.js";
import { evaluateCondition } from "../template/index.js";
import { cellText, isEmpty, isScalar, showCell } from "./cells.js";
import { Fault } from "./reading.js";
import { faultOfRow, type RowList, rowTyper, type TypedRow } from "./row-types.js";

export type { RowList } from "./row-types.js";

export interface CheckedRow {
  /** The row's index in the list that was checked, from 0. */
  readonly position: number;
  /** Unique among the checked rows. */
  readonly key: string;
  /** With its declared columns typed. A cell that could not be read is as it came. */
  readonly row: Value;
  readonly error?: string;
}

/** `first` and `second` are positions. The second row is left out of the checked rows. */
export interface DuplicateKey {
  readonly key: string;
  readonly first: number;
  readonly second: number;
}

export interface CheckedRows {
  readonly rows: CheckedRow[];
  readonly duplicates: DuplicateKey[];
}

/** The rows of a list, or of a mapping whose keys are the row keys. Hand the result to `checkRows` as it is. */
export function rowsOf(value: Value): RowList | undefined {
  const entries = entriesOf(value);
  if (!entries) return itemsOf(value);
  return Object.assign(
    entries.map(([, row]) => row),
    { rowKeys: entries.map(([key]) => key) },
  );
}

/** Types the rows' columns, leaves out those that `where` refuses, and gives each a key. */
export function checkRows(
  rows: RowList,
  rules: RowRules,
  outerRows: Readonly<Record<string, Value>> = {},
  refine: (typed: TypedRow) => TypedRow = (typed) => typed,
): CheckedRows {
  const typeRow = rowTyper(rows, rules);
  const passes = rowFilter(rules, outerRows);
  const keys = new KeyRegister();
  const checked: CheckedRow[] = [];
  const duplicates: DuplicateKey[] = [];

  for (let position = 0; position < rows.length; position++) {
    const typed = refine(typeRow(position));
    const unreadable = faultOfRow(rows[position] ?? null);
    const verdict = unreadable !== undefined || passes(typed);
    if (verdict === false) continue;
    const { row } = typed;
    const declared = rules.key === undefined ? rows.rowKeys?.[position] : declaredKey(row, rules.key);
    const error =
      unreadable ?? typed.error ?? [verdict, declared].find((step) => step instanceof Fault)?.reason;

    let key: string;
    if (declared === undefined || declared instanceof Fault) {
      const isOwnKey = declared === undefined && isScalar(row) && !isEmpty(row);
      key = keys.claimFree(isOwnKey ? cellText(row) : `${declared ? "#" : ""}${position}`, position);
    } else {
      key = cellText(declared);
      const first = keys.claim(key, position);
      if (first !== position) {
        duplicates.push({ key, first, second: position });
        continue;
      }
    }
    checked.push(error === undefined ? { position, key, row } : { position, key, row, error });
  }
  return { rows: checked, duplicates };
}

function rowFilter(
  { where, as }: RowRules,
  outerRows: Readonly<Record<string, Value>>,
): (typed: TypedRow) => boolean | Fault {
  if (where === undefined) return () => true;
  return ({ row, badColumns }) => {
    // A mistyped cell must not drop its row unseen, but a row that is left out anyway may hold anything.
    if (badColumns?.some((name) => where.includes(name))) return true;
    try {
      return evaluateCondition(where, { ...outerRows, [as]: row });
    } catch (error) {
      return new Fault(`where: ${messageOf(error)}`);
    }
  };
}

function declaredKey(row: Value, column: string): Value | Fault {
  const cell = fieldOf(row, column);
  if (cell === undefined || isEmpty(cell))
    return new Fault(`column "${column}" is the key, and needs a value`);
  return isScalar(cell) ? cell : new Fault(`column "${column}" is the key, and cannot be ${showCell(cell)}`);
}

class KeyRegister {
  readonly #owners = new Map<string, number>();
  readonly #lastSuffixes = new Map<string, number>();

  /** The position that owns the key: this one, unless another came first. */
  claim(key: string, position: number): number {
    // Keys that look the same are the same: `é` can be one character or two.
    const identity = key.trim().normalize();
    const owner = this.#owners.get(identity);
    if (owner === undefined) this.#owners.set(identity, position);
    return owner ?? position;
  }

  /** The label, or `label#2`, `label#3` and so on when it is taken. */
  claimFree(label: string, position: number): string {
    let key = label;
    while (this.claim(key, position) !== position) {
      const suffix = (this.#lastSuffixes.get(label) ?? 1) + 1;
      this.#lastSuffixes.set(label, suffix);
      key = `${label}#${suffix}`;
    }
    return key;
  }
}
