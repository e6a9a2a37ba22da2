import { UserError } from "../../../model/user-error.js";
import type { Edit } from "../../convert/text.js";

/** A cell to write. */
export interface Cell {
  readonly text: string;
  /** In JSON and YAML the text stands bare: it is a number, a boolean, null, a list or a mapping. */
  readonly isBare: boolean;
}

/** By column name. */
export type Cells = ReadonlyMap<string, Cell>;

/** Turns a change of one row into changes of one format's text, in the style of the rows around it. */
export interface RowWriter {
  add(cells: Cells): Edit[];
  change(position: number, cells: Cells): Edit[];
  remove(position: number): Edit[];
}

/** Why an edit is not made. A `conflict` lies with the file, and anything `invalid` with the edit. */
export class Refusal extends UserError {
  constructor(
    readonly kind: "invalid" | "conflict" | "missing",
    message: string,
    readonly cells: readonly { readonly column: string; readonly message: string }[] = [],
  ) {
    super(message);
  }
}

export function refuseCell(column: string, message: string): never {
  throw new Refusal("invalid", message, [{ column, message }]);
}

export function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

/** The break that ends this line, since a file may have several kinds. */
export function newlineAt(text: string, offset: number): string {
  return matchAt(/\r\n?|\n/y, text, lineEnd(text, offset)) || (/\r\n?|\n/.exec(text)?.[0] ?? "\n");
}

export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && text[start - 1] !== "\n" && text[start - 1] !== "\r") start--;
  return start;
}

export function lineEnd(text: string, offset: number): number {
  return offset + matchAt(/[^\r\n]*/y, text, offset).length;
}

/** What a sticky pattern matches at an offset, or nothing. */
export function matchAt(pattern: RegExp, text: string, offset: number): string {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0] ?? "";
}

/** Takes out whole lines. A file that ends without a line break still does. */
export function lineRemoval(text: string, from: number, to: number): Edit {
  const [start, end] = [lineStart(text, from), lineEnd(text, to)];
  const lineBreak = matchAt(/\r\n?|\n/y, text, end);
  if (lineBreak || start === 0) return { start, end: end + lineBreak.length, text: "" };
  return { start: start - (text.endsWith("\r\n", start) ? 2 : 1), end, text: "" };
}
