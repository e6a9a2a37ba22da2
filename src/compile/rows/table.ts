import type { RowList } from "../../core/rows.js";
import type { RowRules } from "../../model/columns.js";
import type { Position } from "../../model/diagnostic.js";
import { type Limits, pastLimit } from "../../model/limits.js";
import { UserError } from "../../model/user-error.js";
import type { Node, Place } from "../yaml/index.js";

/** The rows of one source, before `checkRows`. A row that could not be read is among them, as a `brokenRow`. */
export interface Table {
  readonly rows: RowList;
  placeOf(position: number): Place;
  /** The names that the source gives its columns. Absent when it has no header and no row with names. */
  readonly headers?: readonly string[];
  /** The list or mapping that holds the rows, in JSON or YAML. */
  readonly node?: Node;
  /** Where the header is, when there is one. */
  readonly headerAt?: Position;
  /** What else to try when a column is missing. */
  readonly hint?: string;
  /** What was left out, and might have been data. */
  readonly warnings?: readonly { readonly at: Position; readonly message: string }[];
}

/** A parsed source. The rules help to find the header, and say which YAML scalars are text. */
export type TableBuilder = (rules: RowRules) => Table;

/** A fault that spoils a whole source. With no place of its own, it is reported where the source is named. */
export class TableError extends UserError {
  constructor(
    message: string,
    readonly at?: Place | Position,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export const NO_ROWS_HINT = "Write [] for a table with no rows.";

export function lineOf(file: string, line: number): Position {
  return { file, line, column: 1 };
}

export function tooManyRows(limits: Limits, at?: Place | Position): TableError {
  return new TableError(`${pastLimit("The table has too many rows", "table_rows", limits)}.`, at);
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;
}

/** Ends a reason with a full stop, unless it has an ending. */
export function sentence(reason: string): string {
  return /[.?]$/.test(reason) ? reason : `${reason}.`;
}
