import { toValue } from "../model/js-value.js";
import type { Value } from "../model/value.js";
import { consensus, Fault, plainText } from "./reading.js";

/** `unproven` is for a source, such as a table with semicolons, in which a point is no likelier than a comma. */
export type DecimalMark = "point" | "comma" | "mixed" | "unproven";

const LONGEST_TEXT = 400;
const SMALL_INTEGER = /^\d{1,15}$/;
const PLAIN_DECIMAL = /^\d{1,12}\.\d\d?$/;
// Thousands come in threes, or in twos before the last three, as in India.
const WITH_POINT = /^(\d*|[1-9]\d{0,2}(?:[, ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?(e[+-]?\d+)?$/;
const WITH_COMMA = /^(\d+|[1-9]\d{0,2}(?:[. ]\d{3})+)(?:,(\d+))?(e[+-]?\d+)?$/;

/** The decimal mark that a column proves, as `0,5` and `1,234.5` do. */
export function decimalMarkOf(cells: Iterable<unknown>): DecimalMark | undefined {
  return consensus(cells, (text) => {
    if (SMALL_INTEGER.test(text)) return undefined;
    if (PLAIN_DECIMAL.test(text)) return "point";
    const { point, comma } = bothReadings(text);
    if ((point === undefined) === (comma === undefined)) return undefined;
    return point === undefined ? "comma" : "point";
  });
}

/** Reads a number as people write it. A whole one is an int however it is spelt, and keeps all its digits. */
export function readNumber(text: string, wanted: "integer" | "number", mark?: DecimalMark): Value | Fault {
  if (SMALL_INTEGER.test(text) || (wanted === "number" && PLAIN_DECIMAL.test(text))) return Number(text);
  const plain = plainNumber(text, wanted, mark);
  if (plain instanceof Fault) return plain;
  const digits = /^(-?\d+)(\.0*)?$/.exec(plain)?.[1];
  if (digits !== undefined) return toValue(BigInt(digits));
  const number = Number(plain);
  if (!Number.isFinite(number)) return new Fault("is too large a number");
  if (wanted === "number") return toValue(number);
  if (!Number.isInteger(number)) return new Fault("is not a whole number");
  // Spreadsheets shorten a long id to `1.23457E+11` when they save it.
  const isExact = Number.isSafeInteger(number) && !plain.includes(".");
  return isExact ? number : new Fault("may have lost digits to rounding: write all its digits");
}

function plainNumber(text: string, wanted: "integer" | "number", mark?: DecimalMark): string | Fault {
  const { point, comma } = bothReadings(text);
  if (point === undefined || comma === undefined || point === comma) {
    return point ?? comma ?? new Fault(wanted === "integer" ? "is not a whole number" : "is not a number");
  }
  if (mark === "comma") return comma;
  // With nothing against it, `1.234` is the number that it is in YAML, and `1,234` a whole number's thousands.
  const isUsual = point.includes(".") === (wanted === "number");
  if (mark === "point" || (mark === undefined && isUsual)) return point;
  const [fraction, whole] = point.includes(".") ? [point, comma] : [comma, point];
  const cause = mark === "mixed" ? ", as the column has both decimal marks" : "";
  const small = wanted === "integer" ? "" : ` or ${fraction}0`;
  return new Fault(`could be ${whole} or ${Number(fraction)}${cause}: write ${whole}${small}`);
}

/** The number as JavaScript writes it, under each decimal mark with which the text is one. */
function bothReadings(text: string): { point?: string; comma?: string } {
  if (text.length > LONGEST_TEXT) return {};
  const signed = plainText(text)
    .toLowerCase()
    .replace(/\u2212/g, "-")
    .replace(/[\s'\u2019]/g, " ")
    // Accounts write a negative amount as `(5)` or `5-`.
    .replace(/^\((.*)\)$|^(.*)-$/, "-$1$2");
  const sign = signed.startsWith("-") ? "-" : "";
  const unsigned = signed.replace(/^[+-]/, "");
  const read = (spelling: RegExp): string | undefined => {
    const [, whole, fraction, exponent = ""] = spelling.exec(unsigned) ?? [];
    if (!whole && !fraction) return undefined;
    return `${sign}${whole?.replace(/\D/g, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`;
  };
  return { point: read(WITH_POINT), comma: read(WITH_COMMA) };
}
