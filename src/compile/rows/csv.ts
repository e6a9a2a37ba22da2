import type { Limits } from "../../model/limits.js";
import { withoutGuard } from "./formulas.js";
import { commonest, type Grid, type GridRow, LEADING_ROWS } from "./grid.js";
import { library } from "./libraries.js";
import { lineOf, TableError, tooManyRows } from "./table.js";

// In the order that settles a tie: text is likelier to hold a comma than any of the others.
const SEPARATORS = ["\t", ";", "|", ","];
const SEPARATOR_LINE = /^"?sep=([^\w"])"?[,;\t ]*$/i;
const COMMENT = /^ *#+( |$)/;
const QUOTED_CELL = /(^|[\t;|,]) *(?:"[^"]*"){1,1000}(?= *([\t;|,]|$))/gm;
const LONGEST_ROW = 1024 * 1024;
const UNCLOSED = "a quote opens in this row and is never closed";
const STRAY_QUOTE =
  'text follows a closing quote: put the whole cell in quotes, and write a quote inside it as ""';

/** Splits CSV text into cells. Each line is parsed by itself, so a stray quote cannot swallow the rows after it. */
export function readCsv(text: string, file: string, limits: Limits): Grid {
  // A byte order mark that was itself saved as UTF-8 text.
  const lines = text.replace(/^ï»¿/, "").split(/\r\n?|\n/);
  const stated = SEPARATOR_LINE.exec(lines[0] ?? "")?.[1];
  if (stated) lines[0] = "";
  const separator = stated ?? findSeparator(lines, file);

  const rows: GridRow[] = [];
  for (const row of splitRows(lines, separator, lineJoiner(text, lines))) {
    if (rows.push(row) > limits.table_rows + LEADING_ROWS) throw tooManyRows(limits, lineOf(file, row.line));
  }
  return { file, rows, separator };
}

/** The separator that gives the most lines the same number of cells. */
function findSeparator(lines: readonly string[], file: string): string {
  const leading: string[] = [];
  for (const line of lines) {
    if (line.trim() === "" || COMMENT.test(line) || line.length > LONGEST_ROW) continue;
    if (leading.push(line) === LEADING_ROWS) break;
  }
  const sample = leading.join("\n").replace(QUOTED_CELL, "$1").split("\n");
  if (/^\s*(<(!doctype|html|\?xml)|version https:\/\/git-lfs)/i.test(sample[0] ?? "")) {
    throw new TableError("This is not a table, but a web page, XML or a Git LFS pointer.", lineOf(file, 1));
  }
  const candidates = SEPARATORS.map((separator) => {
    const widths = sample.map((line) => line.split(separator).length);
    const { value, times } = commonest(widths.filter((width) => width > 1));
    // A mark that the first line lacks, and so do many below the first that has it, is text in a single column.
    const lacking = widths.slice(widths.indexOf(value)).filter((width) => width === 1).length;
    const isText = widths[0] === 1 && times <= Math.max(lacking, 1);
    return { separator, value, times: isText ? 0 : times };
  });
  const [best] = candidates.sort((a, b) => b.times - a.times || b.value - a.value);
  if (best?.times) return best.separator;
  return file.toLowerCase().endsWith(".tsv") ? "\t" : ",";
}

type Joiner = (first: number, last: number) => string;

/** A break within a cell reads as LF however the file was saved. Where lines end in LF, a lone CR is the cell's own. */
function lineJoiner(text: string, lines: readonly string[]): Joiner {
  let breaks: string[] | undefined;
  return (first, last) => {
    breaks ??= /^[^\r\n]*\r?\n/.test(text) ? (text.match(/\r\n?|\n/g) ?? []) : [];
    const breakAfter = (index: number): string =>
      index === last ? "" : breaks?.[index] === "\r" ? "\r" : "\n";
    return lines
      .slice(first, last + 1)
      .map((line, index) => line + breakAfter(first + index))
      .join("");
  };
}

function* splitRows(lines: readonly string[], separator: string, join: Joiner): Iterable<GridRow> {
  const splitQuoted = quotedSplitter(separator);
  for (let index = 0; index < lines.length; index++) {
    const text = lines[index] ?? "";
    const line = index + 1;
    if (text === "" || COMMENT.test(text)) continue;
    let row: GridRow;
    if (text.length > LONGEST_ROW) {
      row = { line, cells: [], fault: "the row is longer than 1 MB" };
    } else if (text.includes('"')) {
      row = { line, ...splitQuoted(text) };
      const last = row.fault === UNCLOSED ? closingLine(lines, index) : undefined;
      const joined = last === undefined ? undefined : splitQuoted(join(index, last));
      if (last !== undefined && joined && !joined.fault) {
        row = { line, lastLine: last + 1, ...joined };
        index = last;
      }
    } else {
      row = { line, cells: text.split(separator).map((cell) => cell.trim()) };
    }
    if (!row.fault && row.cells.every((cell) => cell === "")) continue;
    if (row.lastLine || text.includes("'")) row = { ...row, cells: row.cells.map(withoutGuard) };
    yield text.startsWith("#") ? { ...row, mayBeComment: true } : row;
  }
}

/** The index of the line on which the quote that is open at the end of line `start` would close. */
function closingLine(lines: readonly string[], start: number): number | undefined {
  const hasOddQuotes = (line = ""): boolean => line.split('"').length % 2 === 0;
  if (!hasOddQuotes(lines[start])) return undefined;
  for (let index = start + 1, length = 0; index < lines.length; index++) {
    length += (lines[index]?.length ?? 0) + 1;
    if (length > LONGEST_ROW) break;
    if (hasOddQuotes(lines[index])) return index;
  }
  return undefined;
}

function quotedSplitter(separator: string): (text: string) => Pick<GridRow, "cells" | "fault"> {
  let parser: import("papaparse").Parser | undefined;
  const parse = (text: string): import("papaparse").ParseResult<string[]> => {
    parser ??= new (library("papaparse").Parser)({ delimiter: separator, newline: "\n" });
    return parser.parse(`${text}\n`, 0, false);
  };
  const paddedQuote = new RegExp(`(^|\\${separator}) +(?=")`, "g");

  return (text) => {
    let { data, errors } = parse(text);
    // People type `a, "b, c"`, where the standard sees no quoted cell.
    if (data[0]?.some((cell) => cell.startsWith(" ") && /^ +"/.test(cell) && !text.includes(quoted(cell)))) {
      ({ data, errors } = parse(text.replace(paddedQuote, "$1")));
    }
    // Padding is dropped, unless it stands inside quotes.
    const mayQuotePadding = /"\s|\s"/.test(text);
    const cells = (data[0] ?? []).map((cell) => {
      const trimmed = cell.trim();
      return trimmed === cell || (mayQuotePadding && trimmed !== "" && text.includes(quoted(cell)))
        ? cell
        : trimmed;
    });
    if (errors.length === 0) return data.length > 2 ? { cells, fault: STRAY_QUOTE } : { cells };
    return { cells: cells.slice(0, -1), fault: errors[0]?.code === "MissingQuotes" ? UNCLOSED : STRAY_QUOTE };
  };
}

function quoted(cell: string): string {
  return `"${cell.replaceAll('"', '""')}"`;
}
