import type { Diagnostic } from "../../model/diagnostic.js";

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
  const kinds = new Map<string, Diagnostic[]>();
  for (const diagnostic of diagnostics.toSorted(byPlace)) {
    const kind = kindOf(diagnostic);
    if (!kinds.get(kind)?.push(diagnostic)) kinds.set(kind, [diagnostic]);
  }
  return [...kinds.values()].flatMap(fold).sort((one, other) => byPlace(one.diagnostic, other.diagnostic));
}

export function unfolded(diagnostics: readonly Diagnostic[]): Shown[] {
  return diagnostics.toSorted(byPlace).map((diagnostic) => ({ diagnostic, others: [] }));
}

function fold(alike: readonly Diagnostic[]): Shown[] {
  const kept: Diagnostic[] = [];
  const others: Diagnostic[] = [];
  for (const diagnostic of alike) {
    const repeats = kept.filter(({ message }) => message === diagnostic.message).length;
    (kept.length < MOST_ALIKE && repeats < MOST_IDENTICAL ? kept : others).push(diagnostic);
  }
  if (others.length < FEWEST_COUNTED) return unfolded(alike);
  return kept.map((diagnostic) => ({ diagnostic, others: diagnostic === kept.at(-1) ? others : [] }));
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
