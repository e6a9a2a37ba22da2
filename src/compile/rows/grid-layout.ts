import { foldName } from "../../core/column-names.js";
import { readNumber } from "../../core/numbers.js";
import { commonest, filledCells, type GridRow, LEADING_ROWS } from "./grid.js";

const RULE = /^([-=_:*]{3,}|```\w*|)$/;
const TOTAL = /^((grand )?totals?|sum):?$/i;
// A labelled line, a copyright, or more words than a name has.
const NOTE = /^[\p{L} ]+: |^[©*]|^(\S+\s+){9}/u;

/** The index of the header: the first row that is no title, unless a later one has more of the declared names. */
export function findHeader(rows: readonly GridRow[], declared: readonly string[]): number {
  const sample = rows.slice(0, LEADING_ROWS);
  const usual = commonest(sample.map(filledCells).filter((filled) => filled > 1));
  // One row with a stray separator does not make a title of the header of a single column.
  const width = usual.times > 1 ? usual.value : 1;
  const firstGap = sample.findIndex(({ line }, index) => {
    const above = sample[index - 1];
    return above !== undefined && line > (above.lastLine ?? above.line) + 1;
  });
  const isTitle = (row: GridRow, index: number): boolean => {
    if (isRule(row) || (row.mayBeComment && row.cells[0] !== "#")) return true;
    const isSetOff = index < firstGap;
    // Over one column, shape says little: a title is some words, with a blank line further down.
    if (width === 1)
      return (
        isSetOff &&
        sample.slice(0, firstGap).every(({ cells }) => cells.length === 1 && cells[0]?.includes(" "))
      );
    const filled = filledCells(row);
    return filled * 2 <= width || (isSetOff && filled < width);
  };

  const wanted = new Set(declared.map(foldName));
  const score = (row?: GridRow): number =>
    new Set(row?.cells.map(foldName).filter((c) => wanted.has(c))).size;
  const byShape = Math.max(
    0,
    sample.findIndex((row, index) => !isTitle(row, index)),
  );
  if (score(sample[byShape]) === wanted.size) return byShape;
  const scores = sample.map(score);
  const best = Math.max(...scores);
  return scores[byShape] === best ? byShape : scores.indexOf(best);
}

/** A line of dashes, as under the header of a printed table, or a Markdown fence. */
export function isRule({ cells, fault }: GridRow): boolean {
  return fault === undefined && cells.every((cell) => RULE.test(cell));
}

/** The rows at the end that are no data: notes, and a total that is indeed the sum of the rows above it. */
export function findFooter(body: readonly GridRow[], columns: number): { row: GridRow; kind: string }[] {
  const footer: { row: GridRow; kind: string }[] = [];
  for (let end = body.length - 1; end > 0 && columns > 1; end--) {
    const row = body[end] as GridRow;
    const label = row.cells.find((cell) => cell !== "") ?? "";
    if (filledCells(row) === 1 && NOTE.test(label) && !row.fault) footer.push({ row, kind: "note" });
    else if (TOTAL.test(label) && isSumOf(row, body.slice(0, end)))
      return [...footer, { row, kind: "total" }];
    else break;
  }
  return footer;
}

function isSumOf(total: GridRow, rows: readonly GridRow[]): boolean {
  const amount = (cell = ""): number => Number(readNumber(cell, "number", "point"));
  return (
    rows.length > 1 &&
    total.cells.some((cell, index) => {
      if (!amount(cell)) return false;
      const sum = rows.reduce((sum, row) => sum + (amount(row.cells[index]) || 0), 0);
      return Math.abs(sum - amount(cell)) < 0.005;
    })
  );
}
