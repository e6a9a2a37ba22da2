import { createRequire } from "node:module";
import type { Position } from "../../model/diagnostic.js";
import { formatCount, print, printable, shortPath } from "./text.js";

const require = createRequire(import.meta.url);

/** The columns that text takes on a terminal. */
export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return (require("string-width") as typeof import("string-width")).default(text);
}

/** A longer cell juts out, and does not push its whole column aside. */
const WIDEST_COLUMN = 60;

/** Rows of cells as lines, in columns. An empty column is left out, and a row of one cell spans them all. */
export function inColumns(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows.filter(({ length }) => length > 1)) {
    for (const [index, cell] of row.entries()) {
      const width = widthOf(cell);
      widths[index] = Math.max(widths[index] ?? 0, width > WIDEST_COLUMN ? 1 : width);
    }
  }
  const padded = (cell: string, index: number): string => {
    const width = widths[index] ?? 0;
    return width === 0 ? "" : cell + " ".repeat(Math.max(width - widthOf(cell), 0) + 2);
  };
  return rows.map((row) => (row.length > 1 ? row.map(padded) : row).join("").trimEnd());
}

/** Users' text on one line of at most `length` characters. */
export function clipped(text: string, length: number): string {
  return text.length > length ? `${printable(text.slice(0, length - 1))}…` : printable(text);
}

/** As in "a, b, c and 40 more". */
export function someOf(names: readonly string[], most: number): string {
  if (names.length <= most + 1) return names.map(printable).join(", ");
  return `${names.slice(0, most).map(printable).join(", ")} and ${formatCount(names.length - most)} more`;
}

export function fileAndLine({ file, line }: Position): string {
  return `${printable(shortPath(file))}:${line}`;
}

export function printLines(lines: readonly string[]): Promise<void> {
  return print(lines.map((line) => `${line}\n`).join(""));
}

export function printAsJson(value: unknown): Promise<void> {
  return print(`${JSON.stringify(value)}\n`);
}
