import { DEFAULT_LIMITS } from "../model/limits.js";
import { didYouMean } from "../model/suggest.js";
import type { Value } from "../model/value.js";
import { fromOutside, fromValue, toValue } from "./evaluate/convert.js";
import { evaluate, holds } from "./evaluate/expression.js";
import type { Names } from "./evaluate/frame.js";
import { Output } from "./evaluate/output.js";
import { execute, rowFrame } from "./evaluate/statements.js";
import type { Rows } from "./inputs.js";
import { checkBytes, withBudget } from "./python/budget.js";
import { str } from "./python/print.js";
import { stringOf } from "./python/text.js";
import type { Py } from "./python/types.js";
import { parseCondition, parseRows } from "./syntax/parse.js";

export function rowNames(rows: Rows): Names {
  const read = new Map<string, Py>();
  return {
    get(name) {
      if (Object.hasOwn(rows, name) && !read.has(name))
        read.set(name, fromOutside(rows[name] as Value, "row"));
      return read.get(name);
    },
    list: () => Object.keys(rows),
    explain: (name) => didYouMean(name, Object.keys(rows)).trim() || "${{ }} reads only rows.",
  };
}

/** Fills in `${{ }}` and nothing else. A source that is one whole `${{ }}` keeps its value's type. */
export function renderRows(source: string, rows: Rows): Value {
  const { body, whole } = parseRows(source);
  const frame = rowFrame({ rows: rowNames(rows) });
  return withBudget(DEFAULT_LIMITS, () => {
    if (whole) return toValue(evaluate(whole, frame));
    const output = new Output();
    execute(body, frame, output);
    return checkBytes(stringOf(output.text()));
  });
}

/** Whether an expression with no braces, such as a `where`, is true. */
export function evaluateCondition(expression: string, rows: Rows): boolean {
  const parsed = parseCondition(expression);
  return withBudget(DEFAULT_LIMITS, () => holds(parsed, rowFrame({ rows: rowNames(rows) })));
}

/** Python's `str()`. */
export function valueText(value: Value): string {
  if (typeof value === "string") return value;
  return withBudget(DEFAULT_LIMITS, () => str(fromValue(value)));
}
