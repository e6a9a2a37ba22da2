import { fail } from "../error.js";
import { Scalar } from "../evaluate/convert.js";
import { binary } from "../evaluate/operators.js";
import { asInt, asNumber, asString, computes } from "../python/arguments.js";
import { isTrue, numberOf } from "../python/compare.js";
import { formatValue } from "../python/format-spec.js";
import {
  abs,
  type Numeric,
  parseFloating,
  parseInteger,
  round,
  toFloat,
  truncate,
} from "../python/numbers.js";
import { type Py, plain } from "../python/types.js";
import { Timedelta } from "../time/timedelta.js";

function numberIn(given: Py): Numeric | undefined {
  const value = plain(given);
  if (value instanceof Scalar && value.typeName === "decimal")
    return parseInteger(value.text) ?? parseFloating(value.text);
  return typeof value === "string" ? parseFloating(asString(value)) : numberOf(value);
}

function toInt(value: Py, fallback: Py = 0n, base: Py = 10n): Py {
  const exact = typeof plain(value) === "string" ? parseInteger(asString(value), asInt(base)) : undefined;
  const number = exact ?? numberIn(value);
  return number === undefined || (typeof number === "number" && !Number.isFinite(number))
    ? fallback
    : truncate(number);
}

function roundBy(value: Py, precision: Py = 0n, method: Py = "common"): Py {
  const way = asString(method);
  if (way === "common") return round(asNumber(value), asInt(precision));
  if (way !== "ceil" && way !== "floor") fail("The method must be common, ceil or floor.");
  const scale = plain(binary("**", 10n, precision));
  const scaledUp = asNumber(binary("*", value, scale));
  return binary("/", typeof scaledUp === "bigint" ? scaledUp : truncate(Math[way](scaledUp)), scale);
}

function fileSize(value: Py, binaryUnits: Py = false): string {
  const bytes = toFloat(numberIn(value) ?? asNumber(value));
  const base = isTrue(binaryUnits) ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? "1 Byte" : `${truncate(bytes)} Bytes`;
  let power = 1;
  while (power < 8 && bytes >= base ** (power + 1)) power += 1;
  const unit = base === 1024 ? `${"KMGTPEZY"[power - 1]}iB` : `${"kMGTPEZY"[power - 1]}B`;
  return `${formatValue(bytes / base ** power, ".1f")} ${unit}`;
}

export const NUMBER_FILTERS = {
  int: computes("value default? base?", toInt),
  float: computes("value default?", (value, fallback = 0) => {
    const number = numberIn(value);
    return number === undefined ? fallback : toFloat(number);
  }),
  round: computes("value precision? method?", roundBy),
  abs: computes("value", (given) => {
    const value = plain(given);
    if (value instanceof Timedelta) return new Timedelta(abs(value.micros));
    const number = asNumber(value);
    return typeof number === "bigint" ? abs(number) : Math.abs(number);
  }),
  filesizeformat: computes("value binary?", fileSize),
};
