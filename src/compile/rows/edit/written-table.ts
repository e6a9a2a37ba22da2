import { cellText, isScalar } from "../../../core/cells.js";
import {
  declaredNames,
  faultOfRow,
  headerMatcher,
  MAPPING_COLUMNS,
  soleColumnOf,
} from "../../../core/row-types.js";
import { type CheckedRow, checkRows } from "../../../core/rows.js";
import type { Column, ColumnType, RowRules } from "../../../model/columns.js";
import { entriesOf, tagOf, type Value } from "../../../model/value.js";
import type { CompiledFleet } from "../../file-result.js";
import { childOf } from "../../yaml/index.js";
import type { Table } from "../table.js";

export interface WrittenColumn extends Column {
  readonly description?: string;
  readonly isDeclared: boolean;
  /** False for a declared column that the header lacks. */
  readonly isWritable: boolean;
}

/** A fleet's table as its file has it: with the rows that `where` leaves out, and with no defaults filled in. */
export class WrittenTable {
  /** A row that repeats a key is not among them. */
  readonly rows: readonly CheckedRow[];
  readonly duplicates: ReturnType<typeof checkRows>["duplicates"];
  readonly columns: readonly WrittenColumn[];
  readonly rules: RowRules;
  private readonly match: (written: string) => string;

  constructor(
    readonly table: Table,
    { rules, columns: known = [], columnsNode }: CompiledFleet,
  ) {
    this.rules = { ...rules, where: undefined };
    ({ rows: this.rows, duplicates: this.duplicates } = checkRows(table.rows, this.rules));
    this.match = headerMatcher(rules);
    const keyColumn = table.rows.rowKeys ? [rules.key ?? MAPPING_COLUMNS.key] : [];
    const names = new Set([...keyColumn, ...known, ...declaredNames(rules)]);
    this.columns = [...(names.size > 0 ? names : [MAPPING_COLUMNS.value])].map((name) => {
      const declared = rules.columns?.find((column) => column.name === name);
      const description = childOf(childOf(columnsNode, name), "description");
      return {
        ...(declared ?? { name, type: this.typeOf(name), required: name === this.keyColumn }),
        description: description?.kind === "scalar" ? description.text : undefined,
        isDeclared: declared !== undefined,
        isWritable: table.headers?.includes(name) ?? true,
      };
    });
  }

  get keyColumn(): string | undefined {
    return this.rules.key ?? (this.table.rows.rowKeys && MAPPING_COLUMNS.key);
  }

  cellsAt(position: number): Map<string, Value> {
    const row = this.table.rows[position] ?? null;
    const rowKey = this.table.rows.rowKeys?.[position];
    const sole = soleColumnOf(this.rules, rowKey !== undefined) ?? MAPPING_COLUMNS.value;
    const cells = new Map(
      (entriesOf(row) ?? [[sole, row]]).map(([name, cell]) => [this.match(cellText(name)), cell]),
    );
    const { keyColumn } = this;
    if (rowKey !== undefined && keyColumn !== undefined && !cells.has(keyColumn))
      cells.set(keyColumn, rowKey);
    return cells;
  }

  isUnreadable(position: number): boolean {
    return faultOfRow(this.table.rows[position] ?? null) !== undefined;
  }

  /** In JSON and YAML, a column that is not declared has the type that all its cells have. */
  private typeOf(name: string): ColumnType {
    if (this.table.headers) return "string";
    const types = new Set<ColumnType>();
    for (let position = 0; position < this.table.rows.length && !types.has("string"); position++) {
      const cell = this.cellsAt(position).get(name) ?? null;
      const isNumber = typeof cell === "number" || tagOf(cell) === "float" || tagOf(cell) === "int";
      if (cell !== null)
        types.add(
          isNumber ? "number" : typeof cell === "boolean" ? "boolean" : isScalar(cell) ? "string" : "json",
        );
    }
    const [type = "string"] = types.size === 1 ? types : [];
    return type;
  }
}

export function textOfCell(cell: Value | undefined): string {
  return cell === undefined || cell === null ? "" : cellText(cell);
}
