import { type CheckedRow, checkRows, type DuplicateKey } from "../../core/rows.js";
import type { RowRules } from "../../model/columns.js";
import { mappingOf, type Value } from "../../model/value.js";
import type { Diagnostics } from "../diagnostics.js";
import { positionOf } from "../yaml/index.js";
import type { LoadedRows } from "./for-each.js";
import type { RowSchema } from "./row-schema.js";
import { sentence } from "./table.js";

export interface CheckOptions {
  readonly diagnostics: Diagnostics;
  readonly outerRows?: Readonly<Record<string, Value>>;
  readonly refine?: RowSchema["refine"];
  /** How a bad row is reported. The default is an error, and a duplicate key always is one. */
  readonly severity?: "error" | "warning";
  readonly onDuplicate?: (duplicate: DuplicateKey) => void;
}

/** `checkRows`, with each bad row and duplicate key reported at its line. Bad rows are returned too. */
export function checkLoadedRows(loaded: LoadedRows, rules: RowRules, options: CheckOptions): CheckedRow[] {
  const { diagnostics, outerRows, severity = "error" } = options;
  const { rows, duplicates } = checkRows(loaded.rows, rules, outerRows, options.refine);
  // Rows from a variable or a function all have the place that names their source.
  const hasLines = loaded.source.kind === "file" || loaded.source.kind === "inline";

  const whereFaults = new Set<string>();
  for (const { position, error } of rows) {
    if (error === undefined || whereFaults.has(error)) continue;
    // The same fault of `where` in many rows is one fault, and the author's.
    if (error.startsWith("where:")) whereFaults.add(error);
    const subject = hasLines ? "Bad row" : `Bad row ${position + 1}`;
    diagnostics[severity](loaded.placeOf(position), sentence(`${subject}: ${error}`));
  }
  for (const { key, first, second } of duplicates) {
    options.onDuplicate?.({ key, first, second });
    const [one, other] = [first, second].map((position) => positionOf(loaded.placeOf(position)).line);
    const where = one === other ? `rows ${first + 1} and ${second + 1}` : `lines ${one} and ${other}`;
    diagnostics.error(loaded.placeOf(second), `Duplicate key ${JSON.stringify(key)}, in ${where}.`, {
      related: [{ at: loaded.placeOf(first), message: "The first row with this key is here." }],
    });
  }
  return rows;
}

/** The rows as one value for a lane group, from which `rowsOf` gives them back. */
export function valueOfRows({ rows }: LoadedRows): Value {
  return rows.rowKeys ? mappingOf(rows.rowKeys.map((key, position) => [key, rows[position] ?? null])) : rows;
}
