import type { Diagnostic } from "../../model/diagnostic.js";
import { groupBy } from "../../project/group-by.js";

/** A diagnostic to show, and the later ones of its kind that are only counted. */
export interface Shown {
  readonly diagnostic: Diagnostic;
  readonly others: Diagnostic[];
}

const MOST_IDENTICAL = 3;
const MOST_ALIKE = 8;
/** Counting one or two takes as much room as showing them. */
const FEWEST_COUNTED = 3;

/** Sorts diagnostics by place, and keeps the first few of each kind. */
export function foldAlike(diagnostics: readonly Diagnostic[]): Shown[] {
  return groupBy(diagnostics.toSorted(byPlace), (diagnostic) => kindOf(diagnostic))
    .flatMap((alike) => {
      // A few different messages are different faults, such as two misspelt keys. Many are one fault in many rows.
      const identical = groupBy(alike, ({ message }) => message);
      return identical.length > MOST_ALIKE
        ? fold(alike, MOST_ALIKE)
        : identical.flatMap((same) => fold(same, MOST_IDENTICAL));
    })
    .sort((one, other) => byPlace(one.diagnostic, other.diagnostic));
}

export function unfolded(diagnostics: readonly Diagnostic[]): Shown[] {
  return diagnostics.toSorted(byPlace).map((diagnostic) => ({ diagnostic, others: [] }));
}

function fold(alike: readonly Diagnostic[], most: number): Shown[] {
  if (alike.length < most + FEWEST_COUNTED) return unfolded(alike);
  return alike
    .slice(0, most)
    .map((diagnostic, index) => ({ diagnostic, others: index === most - 1 ? alike.slice(most) : [] }));
}

/** The message without the values that vary from row to row. A column's name stays: each has its own faults. */
function kindOf({ severity, message }: Diagnostic): string {
  const varying = /(column "[^"]*")|"(?:[^"\\]|\\.)*"|\d+/g;
  return `${severity} ${message.replace(/ Did you mean .*/, "").replace(varying, "$1")}`;
}

export function byPlace(one: Diagnostic, other: Diagnostic): number {
  if (one.file !== other.file) return one.file < other.file ? -1 : 1;
  return one.line - other.line || one.column - other.column;
}
