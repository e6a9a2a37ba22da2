import {
  declaredNames,
  faultOfRow,
  headerMatcher,
  MAPPING_COLUMNS,
  soleColumnOf,
} from "../../core/row-types.js";
import type { RowRules } from "../../model/columns.js";
import { didYouMean, nearest } from "../../model/suggest.js";
import { entriesOf } from "../../model/value.js";
import type { Diagnostics } from "../diagnostics.js";
import type { Place } from "../yaml/index.js";
import type { Table } from "./table.js";

const MOST_NAMES_SHOWN = 20;

/**
 * The names that a template may read from these rows, or undefined when no row shows them. A column that the
 * whole table lacks is reported here once, and not again for each row.
 */
export function checkColumns(
  table: Table,
  rules: RowRules,
  namedAt: Place,
  diagnostics: Diagnostics,
): string[] | undefined {
  const firstRows = table.headers ? undefined : firstRowOfEachName(table, rules);
  const given = table.headers ?? (firstRows && [...firstRows.keys()]);
  if (!given) return undefined;
  const declared = declaredNames(rules);
  const undeclared = given.filter((name) => !declared.includes(name));

  for (const name of declared) {
    const column = rules.columns?.find((other) => other.name === name);
    const isNeeded = name === rules.key || (column?.required === true && column.default === undefined);
    const isGiven = given.includes(name);
    if (isNeeded && !isGiven) {
      diagnostics.error(
        table.headerAt ?? table.placeOf(0),
        `The rows have no column "${name}".${didYouMean(name, undeclared)}`,
        {
          hint: [describeColumns(given), table.hint].filter(Boolean).join(" "),
          related: [{ at: namedAt, message: "The rows are named here." }],
        },
      );
    }
    const slip = isNeeded || (isGiven && table.headers) ? undefined : nearest(name, undeclared);
    if (slip !== undefined) {
      const at = table.headerAt ?? table.placeOf(firstRows?.get(slip) ?? 0);
      diagnostics.warning(at, `Column "${slip}" is not declared. Did you mean "${name}"?`);
    }
  }
  return [...new Set([...given, ...declared])];
}

export function describeColumns(names: readonly string[]): string {
  if (names.length === 0) return "The rows are single values, with no columns.";
  const shown = names.slice(0, MOST_NAMES_SHOWN).map((name) => JSON.stringify(name.slice(0, 60)));
  return `The columns are ${shown.join(", ")}${names.length > MOST_NAMES_SHOWN ? " and more" : ""}.`;
}

function firstRowOfEachName({ rows }: Table, rules: RowRules): Map<string, number> | undefined {
  const match = headerMatcher(rules);
  const soleColumn = soleColumnOf(rules, rows.rowKeys !== undefined);
  let found: Map<string, number> | undefined;
  for (const [position, row] of rows.entries()) {
    if (faultOfRow(row) !== undefined) continue;
    found ??= new Map(rows.rowKeys && [[rules.key ?? MAPPING_COLUMNS.key, position]]);
    const names = entriesOf(row)?.map(([name]) => name) ?? (row === null ? [] : [soleColumn]);
    for (const name of names) {
      if (typeof name === "string" && !found.has(match(name))) found.set(match(name), position);
    }
  }
  return found;
}
