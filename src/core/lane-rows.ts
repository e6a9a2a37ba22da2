import { UserError } from "../model/user-error.js";
import { entriesOf, type Value } from "../model/value.js";
import type { GroupVertex } from "./graph.js";
import { crossProduct, kindOf } from "./items.js";
import { type CheckedRow, checkRows, rowsOf } from "./rows.js";

/** The rows of a lane group, typed, filtered and keyed. `reserve` may refuse a count before any row is built. */
export function laneRows(
  source: Value,
  { lanes }: GroupVertex,
  outerRows: Readonly<Record<string, Value>>,
  reserve: (count: number) => void,
): readonly CheckedRow[] {
  const given = lanes.crossProduct ? combinations(source, reserve) : rowsOf(source);
  if (!given) throw new UserError(`for_each needs a list or a mapping of rows, but got ${kindOf(source)}`);
  const { rows, duplicates } = checkRows(given, lanes, outerRows);
  const [duplicate] = duplicates;
  if (duplicate) {
    const { key, first, second } = duplicate;
    throw new UserError(
      `rows ${first + 1} and ${second + 1} have the same key, "${key}"; keys must be unique`,
    );
  }
  if (!lanes.crossProduct) reserve(rows.length);
  return rows;
}

function combinations(source: Value, reserve: (count: number) => void): Value[] {
  const product = crossProduct((entriesOf(source) ?? []).map(([name, values]) => [String(name), values]));
  reserve(product.length);
  return Array.from({ length: product.length }, (_, position) => product.at(position) as Value);
}
