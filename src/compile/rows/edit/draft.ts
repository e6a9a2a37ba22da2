import { isDeepStrictEqual } from "node:util";
import { rowTyper } from "../../../core/row-types.js";
import type { CheckedRow } from "../../../core/rows.js";
import type { Value } from "../../../model/value.js";
import { positionOf } from "../../yaml/index.js";
import { sentence } from "../table.js";
import { cellsToWrite } from "./given-cells.js";
import type { TableFile } from "./table-file.js";
import { type Cells, Refusal, refuseCell } from "./writer.js";
import { textOfCell, type WrittenTable } from "./written-table.js";

export interface RowEdit {
  readonly action: "add" | "edit" | "remove";
  readonly key?: string;
  readonly values: readonly (readonly [column: string, value: Value])[];
}

/** As keys of rows, these would make an inline block name a source, or a part of a YAML file pass for a DAG. */
const SOURCE_KEY = /^(file|env|call|__\w+__)$/i;
const CODE_KEY =
  /^(default|tasks|task_groups|default_args|for_each|on_\w+_callback\w*|doc_md\w+|user_defined_\w+)$/i;

/** A table's file with one row changed, before it is written. */
export class Draft {
  readonly bytes: Buffer;
  /** Of the row that is added, changed or removed. */
  readonly position: number;
  private readonly cells: Cells;

  constructor(
    private readonly before: TableFile,
    private readonly edit: RowEdit,
  ) {
    const { table } = before;
    const { action, key, values } = edit;
    const writer = before.writer();
    const row = table.rows.find((other) => other.key === key);
    if (action !== "add" && !row)
      throw new Refusal("missing", `The table has no row ${JSON.stringify(key)}.`);
    const position = action !== "add" && row ? row.position : table.table.rows.length;
    const cells =
      action === "remove" ? new Map() : cellsToWrite(table, values, action === "edit" ? position : undefined);
    const { keyColumn = "" } = table;
    const newKey = table.table.rows.rowKeys ? (cells.get(keyColumn)?.text ?? "") : "";
    if (before.kind === "inline" ? SOURCE_KEY.test(newKey) : before.kind === "yaml" && CODE_KEY.test(newKey))
      refuseCell(keyColumn, "This word has a meaning of its own in config, so here it cannot be a key.");
    if (action === "add") checkNewRow(table, cells);
    const edits =
      action === "add"
        ? writer.add(cells)
        : action === "edit"
          ? writer.change(position, cells)
          : writer.remove(position);
    this.bytes = before.edited(edits);
    this.position = position;
    this.cells = cells;
  }

  /**
   * Nothing is written on trust: `after` is the draft as the compiler reads it, which must be the same table
   * but for this row. Gives the row's key.
   */
  check(after: WrittenTable): string {
    const { position, edit } = this;
    const before = this.before.table;
    const growth = { add: 1, edit: 0, remove: -1 }[edit.action];
    const twin = after.duplicates.find(({ first, second }) => first === position || second === position);
    const isNewKey = edit.action === "add" || this.cells.has(after.keyColumn ?? "");
    if (twin && isNewKey)
      refuseCell(after.keyColumn ?? "", `There is already a row ${JSON.stringify(twin.key)}.`);
    if (after.table.rows.length !== before.table.rows.length + growth)
      throw new Refusal(
        "invalid",
        "After this edit a total, a note or a heading would be read as a row, or a row as one of those. Edit the file by hand.",
      );
    const rows = new Map(after.rows.map((row) => [row.position, row]));
    const row = growth < 0 ? undefined : rows.get(position);
    if (row) this.checkOwnRow(after, row);
    for (const old of before.rows) {
      if (old.position === position || old.error !== undefined) continue;
      const now = rows.get(old.position > position ? old.position + growth : old.position);
      if (now && now.error === undefined && isDeepStrictEqual(now.row, old.row)) continue;
      const { line } = positionOf(before.table.placeOf(old.position));
      throw new Refusal(
        "invalid",
        sentence(
          `That would change how the row on line ${line} is read${now?.error ? `: ${now.error}` : ""}`,
        ),
      );
    }
    return row?.key ?? edit.key ?? "";
  }

  private checkOwnRow(after: WrittenTable, { position, error }: CheckedRow): void {
    if (error !== undefined) throw refusalOf(error, after);
    const [read, old] = [after.cellsAt(position), this.before.table.cellsAt(position)];
    for (const { name } of after.columns) {
      const cell = this.cells.get(name);
      const wanted = cell ? cell.text : textOfCell(old.get(name));
      if (cell?.isBare || (!cell && this.before.table.isUnreadable(position))) continue;
      if (
        textOfCell(read.get(name)).trim() === ""
          ? wanted.trim() !== ""
          : textOfCell(read.get(name)) !== wanted
      )
        refuseCell(name, `This value of "${name}" cannot be written so that it reads back the same.`);
    }
  }
}

/** A row with too little in it is no row at all in some formats, and then could not say what it lacks. */
function checkNewRow(table: WrittenTable, cells: Cells): void {
  const { keyColumn, rules } = table;
  const key = cells.get(keyColumn ?? "")?.text.trim();
  if (keyColumn !== undefined && table.table.rows.rowKeys && table.rows.some((row) => row.key === key))
    refuseCell(keyColumn, `There is already a row ${JSON.stringify(key)}.`);
  if ([...cells.values()].some(({ text }) => text.trim() !== "")) return;
  const { error } = rowTyper([{}], rules)(0);
  throw error ? refusalOf(error, table) : new Refusal("invalid", "A row needs at least one value.");
}

function refusalOf(error: string, { columns }: WrittenTable): Refusal {
  const cells = error.split(/; (?=column ")/).flatMap((message) => {
    const column = columns.find(({ name }) => message.startsWith(`column "${name}"`))?.name;
    return column === undefined ? [] : { column, message };
  });
  return new Refusal("invalid", sentence(`Bad row: ${error}`), cells);
}
