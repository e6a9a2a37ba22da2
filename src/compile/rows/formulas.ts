/** A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe stands before it. */

// Apostrophes that are already there count, so that adding one and taking one off undo each other.
const FORMULA = /^'*([\t\r]|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^-\d+([.,]\d+)?$/;

export function withGuard(cell: string): string {
  return FORMULA.test(cell) && !NEGATIVE_NUMBER.test(cell) ? `'${cell}` : cell;
}

export function withoutGuard(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
