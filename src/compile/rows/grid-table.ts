import { showCell } from "../../core/cells.js";
import { decimalMarkOf, readNumber } from "../../core/numbers.js";
import { Fault } from "../../core/reading.js";
import { brokenRow, declaredNames, headerMatcher, rowMaker } from "../../core/row-types.js";
import type { Column, RowRules } from "../../model/columns.js";
import { mappingOf, type Value } from "../../model/value.js";
import type { Source } from "../yaml/index.js";
import { commonest, type Grid, type GridRow, LEADING_ROWS } from "./grid.js";
import { findFooter, findHeader, isRule } from "./grid-layout.js";
import { count, lineOf, type Table, TableError } from "./table.js";

interface Heading {
  readonly name: string;
  readonly index: number;
  readonly column?: Column;
}

/** Finds a grid's header, and turns the lines under it into rows of text. */
export function tableOfGrid(grid: Grid, rules: RowRules): Table {
  const { file } = grid;
  const start = findHeader(grid.rows, declaredNames(rules));
  const header = grid.rows[start];
  if (!header) throw new TableError("The table is empty: it has no header.", lineOf(file, 1), grid.hint);
  const headings = readHeadings(header, file, rules);

  const body = grid.rows.slice(start + 1).filter((row) => !isRule(row) && !isComment(row, header));
  const footer = findFooter(body, headings.length);
  body.length -= footer.length;
  const faultOf = rowChecker(grid, header, headings, body);
  const names = headings.map(({ name }) => name);
  const makeRow = rowMaker(names);
  const rows = body.map((row) => {
    const cells = cellsOf(row, headings);
    const fault = faultOf(row);
    if (fault === undefined && cells.length === names.length) return makeRow(cells);
    const entries = cells.map((cell, index) => [names[index] ?? "", cell] as const);
    return fault === undefined ? mappingOf(entries) : brokenRow(entries, fault);
  });

  const lines = body.map(({ line }) => line);
  const source: Source = { file, locate: (position) => lineOf(file, lines[position] ?? header.line) };
  const warnings = [
    ...footer.map(({ row, kind }) => ({
      line: row.line,
      message: `This line is taken for a ${kind}, not a row.`,
    })),
    ...unnamedColumns(header, headings, body, grid).map((index) => ({
      line: header.line,
      message: `Column ${index + 1} has no name in the header, so its cells are not read.`,
    })),
  ];
  return {
    rows,
    placeOf: (offset) => ({ source, offset }),
    headers: names,
    headerAt: lineOf(file, header.line),
    hint: grid.hint,
    warnings: warnings.map(({ line, message }) => ({ at: lineOf(file, line), message })),
  };
}

function readHeadings(header: GridRow, file: string, rules: RowRules): Heading[] {
  const at = lineOf(file, header.line);
  if (header.fault) throw new TableError(`The header cannot be read: ${header.fault}.`, at);
  const match = headerMatcher(rules);
  const headings = new Map<string, Heading>();
  header.cells.forEach((cell, index) => {
    const name = match(cell.trim());
    const first = headings.get(name);
    if (first) {
      const message = `The header names ${showCell(name)} twice, in columns ${first.index + 1} and ${index + 1}.`;
      throw new TableError(message, at, "Rename or remove one of them.");
    }
    if (name)
      headings.set(name, { name, index, column: rules.columns?.find((column) => column.name === name) });
  });
  return [...headings.values()];
}

/** A repeat of the header, as in files that were joined, or a `#` line that has not the shape of a row. */
function isComment(row: GridRow, header: GridRow): boolean {
  if (row.cells.length !== header.cells.length) return row.mayBeComment === true;
  return row.cells.length > 1 && row.cells.every((cell, index) => cell === header.cells[index]);
}

function cellsOf(row: GridRow, headings: readonly Heading[]): Value[] {
  const cells: Value[] = [];
  for (const { index, column } of headings) {
    const cell = row.cells[index];
    if (cell === undefined) break;
    // What a sheet stores as a number owes nothing to the decimal mark of the column's text cells.
    const isNumber = column?.type === "number" && row.numbers?.includes(index);
    cells.push(isNumber ? Number(cell) : cell);
  }
  return cells;
}

/** Gives a function that says why a line's cells cannot be trusted to stand in their columns. */
function rowChecker(
  { separator }: Grid,
  header: GridRow,
  headings: readonly Heading[],
  body: readonly GridRow[],
): (row: GridRow) => string | undefined {
  if (separator === undefined) return (row) => row.fault;
  const width = (headings.at(-1)?.index ?? -1) + 1;
  const usual = commonest(body.slice(0, LEADING_ROWS).map(({ cells }) => cells.length)).value;
  const mayBeLeftOff = ({ column }: Heading): boolean =>
    column?.required === false || column?.default !== undefined;
  const fewest = (headings.findLast((heading) => !mayBeLeftOff(heading))?.index ?? 0) + 1;
  const checkNumbers = separator === ";" ? pointChecker(headings, body) : undefined;

  return (row) => {
    const { cells, fault, mayBeComment } = row;
    if (fault) return fault;
    if (mayBeComment) {
      return `the line could be a comment or a row: put a space after the #, or ${showCell(cells[0] ?? "")} in quotes`;
    }
    const isLong =
      cells.length > Math.max(usual, header.cells.length) || cells.findLastIndex(Boolean) >= width;
    if (!isLong && cells.length >= fewest) return checkNumbers?.(row);
    const finding = `the row has ${count(cells.length, "cell")}, but the header has ${width}`;
    if (isLong) return `${finding}: put a cell that holds ${showCell(separator)} in quotes`;
    return `${finding}: nothing is given for ${showCell(headings.find(({ index }) => index >= cells.length)?.name ?? "")}`;
  };
}

/** Spreadsheets save with semicolons where the decimal mark is a comma, so there `1.234` needs proof. */
function pointChecker(
  headings: readonly Heading[],
  body: readonly GridRow[],
): (row: GridRow) => string | undefined {
  const unproven = headings.filter(
    ({ column, index }) =>
      column?.type === "number" && decimalMarkOf(body.map(({ cells }) => cells[index])) === undefined,
  );
  return ({ cells }) => {
    for (const { name, index } of unproven) {
      const cell = cells[index] ?? "";
      const reading = cell.includes(".") && readNumber(cell, "number", "unproven");
      if (reading instanceof Fault) return `column "${name}": ${showCell(cell)} ${reading.reason}`;
    }
    return undefined;
  };
}

/** Columns with cells and no name, other than the row numbers that pandas puts first. */
function unnamedColumns(
  header: GridRow,
  headings: readonly Heading[],
  body: readonly GridRow[],
  grid: Grid,
): number[] {
  const width = grid.separator === undefined ? header.cells.length : (headings.at(-1)?.index ?? 0);
  const unnamed = new Set(header.cells.flatMap((name, index) => (name === "" && index < width ? index : [])));
  const found = new Set<number>();
  for (const { cells } of unnamed.size > 0 ? body : []) {
    cells.forEach((cell, index) => {
      if (cell !== "" && unnamed.has(index) && !(index === 0 && /^\d+$/.test(cell))) found.add(index);
    });
  }
  return [...found];
}
