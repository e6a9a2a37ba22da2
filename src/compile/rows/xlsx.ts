import { type Limits, pastLimit } from "../../model/limits.js";
import { didYouMean } from "../../model/suggest.js";
import { type Grid, type GridRow, LEADING_ROWS } from "./grid.js";
import { type NumberStyle, numberStyleOf, numberText } from "./sheet-numbers.js";
import { lineOf, TableError, tooManyRows } from "./table.js";
import { type Attributes, type Sheet, TextRuns, Workbook, type XmlVisitor } from "./workbook.js";

/** A sheet as the text that its cells show. Without a name it is the first visible sheet that holds anything. */
export function readXlsx(bytes: Buffer, file: string, wanted: string | undefined, limits: Limits): Grid {
  const workbook = new Workbook(bytes, file, limits);
  const { sheets } = workbook;
  const styles = workbook.formats.map(numberStyleOf);
  const candidates =
    wanted === undefined ? sheets.filter(({ hidden }) => !hidden) : [findSheet(sheets, wanted)];
  for (const sheet of candidates) {
    const reader = new SheetReader(workbook, styles, file, limits);
    workbook.visit(sheet.part, reader);
    if (reader.isEmpty) continue;
    const choice = `This is sheet "${sheet.name}" of ${listed(sheets)}; choose another with rows: { file, sheet }.`;
    return { file, rows: reader.rows(), hint: sheets.length > 1 ? choice : undefined };
  }
  return { file, rows: [] };
}

function findSheet(sheets: readonly Sheet[], wanted: string): Sheet {
  const named = sheets.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase());
  const sheet = named ?? (/^\d+$/.test(wanted) ? sheets[Number(wanted) - 1] : undefined);
  if (sheet) return sheet;
  const suggestion = didYouMean(
    wanted,
    sheets.map(({ name }) => name),
  );
  throw new TableError(`The workbook has no sheet "${wanted}", only ${listed(sheets)}.${suggestion}`);
}

function listed(sheets: readonly Sheet[]): string {
  return sheets.map(({ name }) => JSON.stringify(name)).join(", ");
}

interface SheetRow {
  readonly line: number;
  readonly cells: string[];
  readonly numbers: number[];
  fault?: string;
}

class SheetReader implements XmlVisitor {
  readonly #rows = new Map<number, SheetRow>();
  readonly #runs = new TextRuns();
  #line = 0;
  #column = -1;
  #width = 0;
  #mergedCells = 0;
  #cell: Attributes = {};
  #stored: string | undefined;
  #hasFormula = false;

  constructor(
    private readonly workbook: Workbook,
    private readonly styles: readonly NumberStyle[],
    private readonly file: string,
    private readonly limits: Limits,
  ) {}

  get isEmpty(): boolean {
    return this.#rows.size === 0;
  }

  rows(): GridRow[] {
    const dense = (cells: readonly string[]): string[] =>
      Array.from({ length: this.#width }, (_, at) => cells[at] ?? "");
    return Array.from(this.#rows.values(), (row) => ({ ...row, cells: dense(row.cells) }));
  }

  open(name: string, attributes: Attributes): void {
    if (name === "row") {
      this.#line = /^[1-9]\d{0,8}$/.test(attributes.r ?? "") ? Number(attributes.r) : this.#line + 1;
      this.#column = -1;
    } else if (name === "c") {
      this.#column = addressOf(attributes.r)?.column ?? this.#column + 1;
      [this.#cell, this.#stored, this.#hasFormula] = [attributes, undefined, false];
    } else if (name === "f") this.#hasFormula = true;
    else if (name === "mergeCell") this.#fillDown(attributes.ref);
  }

  close(name: string, text: string): void {
    if (name === "v") this.#stored = text;
    else if (name === "is") this.#stored = this.#runs.take();
    else if (name === "c") this.#endCell();
    else this.#runs.add(name, text);
  }

  #endCell(): void {
    const { t: type = "n", s: style = "0", r: address = "a cell" } = this.#cell;
    const stored = this.#stored?.trim() ?? "";
    if (stored === "") {
      const isUnworked = this.#hasFormula && (type !== "str" || this.#stored === undefined);
      if (isUnworked)
        this.#row().fault ??= `${address} holds a formula with no result: open and save the workbook`;
      return;
    }
    let text = stored;
    if (type === "s") text = this.workbook.sharedStrings[Number(stored)]?.trim() ?? "";
    else if (type === "b") text = stored === "0" ? "FALSE" : "TRUE";
    else if (type === "d") text = stored.replace(/T00:00:00(\.0+)?Z?$/, "");
    else if (type === "n")
      text = numberText(stored, this.styles[Number(style)] ?? 0, this.workbook.startsIn1904);
    if (text === "") return;
    const row = this.#row();
    row.cells[this.#column] = text;
    if (type === "e") row.fault ??= `${address} holds the error ${stored}`;
    if (type === "n" && Number.isFinite(Number(text))) row.numbers.push(this.#column);
  }

  #row(): SheetRow {
    const line = this.#line;
    const row = this.#rows.get(line) ?? { line, cells: [], numbers: [] };
    this.#rows.set(line, row);
    this.#width = Math.max(this.#width, this.#column + 1);
    if (this.#rows.size > this.limits.table_rows + LEADING_ROWS)
      throw tooManyRows(this.limits, lineOf(this.file, line));
    this.#checkCells(this.#rows.size * this.#width);
    return row;
  }

  /** A cell that is merged down several rows belongs to each of them. */
  #fillDown(range = ""): void {
    const [first, last] = range.split(":").map(addressOf);
    const top = first && this.#rows.get(first.line);
    const text = first && top?.cells[first.column];
    if (!first || !last || !text) return;
    this.#mergedCells += Math.max(0, last.line - first.line);
    this.#checkCells(this.#mergedCells);
    for (let line = first.line + 1; line <= last.line; line++) {
      const row = this.#rows.get(line);
      if (row) row.cells[first.column] ??= text;
    }
  }

  #checkCells(cells: number): void {
    if (cells <= this.limits.config_nodes) return;
    const finding = pastLimit("The sheet spans too many cells", "config_nodes", this.limits);
    throw new TableError(`${finding}.`, lineOf(this.file, Math.max(this.#line, 1)));
  }
}

/** `B7` is column 1, counted from 0, of line 7. */
function addressOf(reference = ""): { column: number; line: number } | undefined {
  const [, letters, line] = /^([A-Z]{1,3})(\d+)$/.exec(reference) ?? [];
  if (!letters) return undefined;
  let column = 0;
  for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64;
  return { column: column - 1, line: Number(line) };
}
