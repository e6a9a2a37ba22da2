import { fail } from "../error.js";
import { reserve, spend } from "./budget.js";
import { numberOf } from "./compare.js";
import { abs, type Numeric, scaleAndRound, toFloat } from "./numbers.js";
import { floatText, intText, str } from "./print.js";
import { codePoints } from "./text.js";
import { type Py, PyObject, plain, typeName } from "./types.js";

/** Python's format specification, as in `{:>+10,.2f}`. */
export interface Spec {
  readonly fill: string;
  readonly align: string;
  readonly sign: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping: string;
  readonly precision: number | undefined;
  readonly type: string;
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d{0,20})([,_])?(?:\.(\d+))?([a-zA-Z%])?$/su;
const RADIXES = new Map(Object.entries({ "": 10, d: 10, n: 10, b: 2, o: 8, x: 16, X: 16 }));

/** Python's `format(value, spec)`. */
export function formatValue(given: Py, written: string): string {
  if (written === "") return str(given);
  const value = plain(given);
  const custom = value instanceof PyObject ? value.format(written) : undefined;
  if (custom !== undefined) return custom;
  const [, fill, align, sign = "", alternate, zero, width, grouping = "", precision, type = ""] =
    SPEC.exec(written) ?? fail(`"${written}" is no format specification.`);
  const number = numberOf(value);
  const spec: Spec = {
    fill: fill ?? (zero ? "0" : " "),
    align: align ?? (number === undefined ? "<" : zero ? "=" : ">"),
    sign,
    alternate: alternate !== undefined,
    width: Number(width),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
  const suitsText = typeof value === "string" && "s".includes(type) && !sign && !grouping && align !== "=";
  if (suitsText) return formatString(value, spec);
  const suitsNumber =
    typeof number === "bigint" && (RADIXES.has(type) || type === "c") ? !precision : "eEfFgG%".includes(type);
  if (number !== undefined && suitsNumber) return formatNumber(number, spec);
  fail(`The format "${written}" does not suit ${typeName(value)}.`);
}

export function formatString(text: string, spec: Spec): string {
  return pad([...codePoints(text).slice(0, spec.precision)].join(""), spec.width, spec.align, spec.fill);
}

export function pad(text: string, width: number, align: string, fill = " "): string {
  const room = Math.max(0, width - codePoints(text).length);
  reserve(room);
  const before = align === "<" ? 0 : align === "^" ? Math.floor(room / 2) : room;
  return fill.repeat(before) + text + fill.repeat(room - before);
}

export function character(code: Numeric): string {
  return code >= 0 && code <= 0x10ffff
    ? String.fromCodePoint(Number(code))
    : fail(`${code} is no character.`);
}

/** With a whole-number type, `precision` is the least count of digits, as in `%.3d`. */
export function formatNumber(value: Numeric, spec: Spec): string {
  spend(8);
  reserve(spec.width + (spec.precision ?? 0));
  if (spec.type === "c") return pad(character(value), spec.width, spec.align, spec.fill);
  const radix = typeof value === "bigint" ? RADIXES.get(spec.type) : undefined;
  const sign = value < 0 || Object.is(value, -0) ? "-" : spec.sign.replace("-", "");
  const prefix = sign + (spec.alternate && radix && radix !== 10 ? `0${spec.type}` : "");
  const digits = radix
    ? intText(abs(value as bigint), radix).padStart(spec.precision ?? 0, "0")
    : floatDigits(Math.abs(toFloat(value)), spec);
  const cased = /[A-Z]/.test(spec.type) ? digits.toUpperCase() : digits;
  const body = spec.grouping ? group(cased, radix ?? 10, spec, spec.width - prefix.length) : cased;
  if (spec.align === "=") return prefix + pad(body, spec.width - prefix.length, ">", spec.fill);
  return pad(prefix + body, spec.width, spec.align, spec.fill);
}

function group(digits: string, radix: number, spec: Spec, width: number): string {
  const whole = radix === 10 ? (/^\d*/.exec(digits)?.[0] ?? "") : digits;
  const size = radix === 10 ? 3 : 4;
  // Zeros that pad the number are grouped too.
  const room = spec.fill === "0" && spec.align === "=" ? width - (digits.length - whole.length) : 0;
  const padded = whole.padStart(room - Math.floor((room - 1) / (size + 1)), "0");
  spend(padded.length);
  const groups: string[] = [];
  for (let end = padded.length; end > 0; end -= size) groups.push(padded.slice(Math.max(0, end - size), end));
  return groups.reverse().join(spec.grouping) + digits.slice(whole.length);
}

function floatDigits(value: number, { type: written, precision, alternate }: Spec): string {
  const type = written.toLowerCase();
  if (!Number.isFinite(value) || (type === "" && precision === undefined)) return floatText(value);
  if (type === "f") return fixed(value, precision ?? 6);
  if (type === "%") return `${fixed(value * 100, precision ?? 6)}%`;
  if (type === "e") return scientific(value, precision ?? 6).join("e");
  const significant = Math.max(1, precision ?? 6);
  const [mantissa, exponent] = scientific(value, significant - 1);
  const tidy = (digits: string): string => (alternate || !digits.includes(".") ? digits : dropZeros(digits));
  const power = Number(exponent);
  if (power < -4 || power >= significant - (type === "" ? 1 : 0)) return `${tidy(mantissa)}e${exponent}`;
  const digits = tidy(fixed(value, significant - 1 - power));
  return type === "" && !digits.includes(".") ? `${digits}.0` : digits;
}

function dropZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === "0") end -= 1;
  return digits.slice(0, digits[end - 1] === "." ? end - 1 : end);
}

function withPoint(scaled: bigint, places: number): string {
  const digits = intText(scaled).padStart(places + 1, "0");
  return places > 0 ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits;
}

function fixed(value: number, places: number): string {
  return withPoint(scaleAndRound(value, places), places);
}

function scientific(value: number, places: number): [mantissa: string, exponent: string] {
  let power = Number(value.toExponential(100).split("e")[1]);
  // Rounding can carry into one more digit.
  if (String(scaleAndRound(value, places - power)).length > places + 1) power += 1;
  const exponent = (power < 0 ? "-" : "+") + String(Math.abs(power)).padStart(2, "0");
  return [withPoint(scaleAndRound(value, places - power), places), exponent];
}
