import { headerMatcher } from "../../../core/row-types.js";
import type { RowRules } from "../../../model/columns.js";
import { type Edit, Lines } from "../../convert/text.js";
import { placeAt, positionOf } from "../../yaml/index.js";
import { withGuard } from "../formulas.js";
import type { Grid, GridRow } from "../grid.js";
import { isRule } from "../grid-layout.js";
import { lineOf, type Table } from "../table.js";
import { type Cells, insertion, lineRemoval, matchAt, newlineAt, type RowWriter } from "./writer.js";

/** Any separator is quoted, since a spreadsheet may split at another than the file's and find a formula behind it. */
const NEEDS_QUOTES = /["\r\n,;\t|]|^[\s#]|\s$/;

export class CsvWriter implements RowWriter {
  private readonly lines: Lines;
  private readonly separator: string;
  private readonly header: GridRow;
  private readonly indexes: ReadonlyMap<string, number>;

  constructor(
    private readonly text: string,
    private readonly grid: Grid,
    private readonly table: Table,
    rules: RowRules,
  ) {
    this.lines = new Lines(text);
    this.separator = grid.separator ?? ",";
    this.header = this.rowOn(table.headerAt?.line);
    const match = headerMatcher(rules);
    this.indexes = new Map(this.header.cells.map((cell, index) => [match(cell.trim()), index]));
  }

  /** After the last row, and so before any notes below the table. */
  add(cells: Cells): Edit[] {
    const count = this.table.rows.length;
    const model = count === 0 ? this.header : this.rowAt(count - 1);
    const models = this.piecesOf(model);
    const texts = new Map([...cells].map(([name, { text }]) => [this.indexes.get(name), text]));
    const width = Math.max(this.header.cells.length, model.fault ? 0 : models.lastIndexOf("") + 1);
    const pieces = Array.from({ length: width }, (_, index) =>
      this.written(texts.get(index) ?? "", models[index]),
    );
    const next = this.grid.rows[this.grid.rows.indexOf(model) + 1];
    const above = count === 0 && next && isRule(next) ? next : model;
    const { end } = this.rangeOf(above);
    return [insertion(end, newlineAt(this.text, end) + pieces.join(this.separator))];
  }

  change(position: number, cells: Cells): Edit[] {
    const row = this.rowAt(position);
    const pieces = this.piecesOf(row);
    for (const [name, { text }] of cells) {
      const index = this.indexes.get(name) ?? 0;
      pieces[index] = this.written(text, pieces[index]);
    }
    return [{ ...this.rangeOf(row), text: pieces.join(this.separator) }];
  }

  remove(position: number): Edit[] {
    const { start, end } = this.rangeOf(this.rowAt(position));
    return [lineRemoval(this.text, start, end)];
  }

  private rowAt(position: number): GridRow {
    return this.rowOn(positionOf(this.table.placeOf(position)).line);
  }

  private rowOn(line: number | undefined): GridRow {
    return this.grid.rows.find((row) => row.line === line) as GridRow;
  }

  private rangeOf({ line, lastLine = line }: GridRow): { start: number; end: number } {
    const numbered = (number: number) => this.lines.lineOf(placeAt(lineOf(this.grid.file, number)));
    const last = numbered(lastLine);
    return { start: numbered(line).start, end: last.start + last.text.length };
  }

  /** A row's cells as they are written, with their quotes and padding. */
  private piecesOf(row: GridRow): string[] {
    const { start, end } = this.rangeOf(row);
    const text = this.text.slice(start, end);
    const mark = `\\u${this.separator.charCodeAt(0).toString(16).padStart(4, "0")}`;
    const piece = new RegExp(` *(?:"[^"]*")+ *(?=${mark}|$)|[^${mark}]*`, "y");
    const pieces: string[] = [];
    for (let at = 0; at <= text.length; at += (pieces.at(-1)?.length ?? 0) + 1)
      pieces.push(matchAt(piece, text, at));
    return pieces;
  }

  /** With the padding of `model`, and in quotes if that is. */
  private written(value: string, model = ""): string {
    const cell = withGuard(value);
    const core = model.trim();
    const isBlankInQuotes = core === '""';
    if (cell === "" && !isBlankInQuotes) return "";
    const [before, after] =
      core === "" ? ["", ""] : [/^ */.exec(model)?.[0], " ".repeat(model.length - model.trimEnd().length)];
    const isNeeded = NEEDS_QUOTES.test(cell) || cell.includes(this.separator);
    const wasByChoice = core.startsWith('"') && !NEEDS_QUOTES.test(core.slice(1, -1));
    if (!isNeeded && !wasByChoice) return `${before}${cell}${after}`;
    const quoted = `"${cell.replaceAll('"', '""')}"`;
    // Other programs see a quote only right after the separator.
    return core.startsWith('"') ? `${before}${quoted}${after}` : quoted;
  }
}
