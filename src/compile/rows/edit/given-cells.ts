import { decimalMarkOf } from "../../../core/numbers.js";
import { parseJson, printJson } from "../../../model/json.js";
import { didYouMean } from "../../../model/suggest.js";
import type { Value } from "../../../model/value.js";
import { type Cell, type Cells, refuseCell } from "./writer.js";
import { textOfCell, type WrittenColumn, type WrittenTable } from "./written-table.js";

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const NULL: Cell = { text: "null", isBare: true };

/** What to write for the values that someone gave. With a `position`, only for those that change that row. */
export function cellsToWrite(
  table: WrittenTable,
  values: readonly (readonly [string, Value])[],
  position?: number,
): Cells {
  const current = position === undefined ? undefined : table.cellsAt(position);
  const given = new Map(values);
  const names = table.columns.map(({ name }) => name);
  for (const name of given.keys())
    if (!names.includes(name))
      refuseCell(
        name,
        `The table has no column ${JSON.stringify(name.slice(0, 60))}.${didYouMean(name, names)}`,
      );

  const cells = new Map<string, Cell>();
  for (const column of table.columns) {
    const value = given.get(column.name);
    // A browser sends a line break as CRLF, and the table reads one as LF.
    const text = textOfCell(value).replaceAll("\r\n", "\n");
    if (value === undefined || (current && text === textOfCell(current.get(column.name)))) continue;
    if (text === "" && column.isDeclared && !current) continue;
    if (!column.isWritable)
      refuseCell(column.name, `The table's header has no column "${column.name}". Add it to the file first.`);
    cells.set(
      column.name,
      table.table.headers ? csvCell(table, column, text) : documentCell(column, value, text),
    );
  }
  return cells;
}

/** A number is given with a point, but a column may have commas. */
function csvCell(table: WrittenTable, { name, type }: WrittenColumn, text: string): Cell {
  if (type !== "number" || !NUMBER.test(text)) return { text, isBare: false };
  const mark = decimalMarkOf(table.table.rows.map((_, position) => table.cellsAt(position).get(name)));
  return { text: mark === "comma" ? text.replace(".", ",") : text, isBare: false };
}

function documentCell({ type, isDeclared }: WrittenColumn, value: Value, text: string): Cell {
  if (value === null || (text === "" && (isDeclared || type !== "string"))) return NULL;
  const isOwnType = !isDeclared && typeof value !== "string";
  const structure = (type === "json" || isOwnType) && /^\s*[[{]/.test(text) ? compactJson(text) : undefined;
  if (structure !== undefined) return { text: structure, isBare: true };
  const isNumber =
    NUMBER.test(text) && (isOwnType || ["integer", "number", "duration", "json"].includes(type));
  const isBoolean = /^(true|false)$/.test(text) && (isOwnType || type === "boolean" || type === "json");
  return { text, isBare: isNumber || isBoolean };
}

/** Printed afresh, so that nothing but JSON reaches the file. */
function compactJson(text: string): string | undefined {
  try {
    return printJson(parseJson(text));
  } catch {
    return undefined;
  }
}
