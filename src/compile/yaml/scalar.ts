import { floatValue, toValue } from "../../model/js-value.js";
import type { Value } from "../../model/value.js";
import { isNull, type Scalar } from "./node.js";

const TRUE = /^(true|yes|on)$/i;
const FALSE = /^(false|no|off)$/i;
const BOOLEAN = /^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/;
const DECIMAL = /^[-+]?(0|[1-9][\d_]*)$/;
const OCTAL = /^[-+]?0[0-7_]+$/;
const PREFIXED = /^[-+]?0(b_*[01][01_]*|x_*[\da-fA-F][\da-fA-F_]*)$/;
const BASE_60 = /^[-+]?([1-9][\d_]*(:[0-5]?\d){1,20}|\d[\d_]*(:[0-5]?\d){1,20}\.[\d_]*)$/;
const FLOAT = /^([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const DATE = /^\d{4}-\d\d-\d\d$/;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?$/;
// Python itself refuses to read longer integers.
const MAX_DIGITS = 4300;

/** What YAML 1.1, and so dag-factory, makes of a scalar. An impossible date stays text. */
export function yamlReading(scalar: Scalar): Value {
  if (scalar.value !== undefined) return scalar.value;
  const { text } = scalar;
  if (!scalar.plain || text.length > MAX_DIGITS) return text;
  if (isNull(scalar)) return null;
  if (!/^[-+.\d]/.test(text)) return BOOLEAN.test(text) ? TRUE.test(text) : text;
  return readNumber(text) ?? readTime(text) ?? text;
}

/** Bare `NO`, `12:30` or `010`: YAML 1.1 sees a boolean or a number where a person may well mean text. */
export function isAmbiguous({ plain, text, tag, value }: Scalar): boolean {
  if (!plain || tag !== undefined || value !== undefined) return false;
  return /^(YES|NO|ON|OFF)$/.test(text) || OCTAL.test(text) || BASE_60.test(text);
}

/** Text read where a boolean is wanted, quoted or not. */
export function booleanFromText(text: string): boolean | undefined {
  return TRUE.test(text) ? true : FALSE.test(text) ? false : undefined;
}

/** Text read where a number is wanted, quoted or not: `010` is ten, and `12:30` is no number. */
export function numberFromText(text: string): number | undefined {
  const digits = text.trim().replaceAll("_", "");
  return /^([-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|0x[\da-f]+|0b[01]+)$/i.test(digits)
    ? Number(digits)
    : undefined;
}

function readNumber(text: string): Value | undefined {
  const digits = text.replace(/^[-+]|_/g, "");
  const sign = text.startsWith("-") ? -1 : 1;
  if (DECIMAL.test(text) || PREFIXED.test(text)) return toValue(BigInt(sign) * BigInt(digits));
  if (OCTAL.test(text)) return toValue(BigInt(sign) * BigInt(`0o${digits}`));
  if (BASE_60.test(text)) return sign * digits.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  if (NOT_FINITE.test(text)) return toValue(/nan/i.test(text) ? Number.NaN : sign * Number.POSITIVE_INFINITY);
  if (!FLOAT.test(text)) return undefined;
  const number = sign * Number(digits);
  return Number.isFinite(number) ? floatValue(number) : toValue(number);
}

function readTime(text: string): Value | undefined {
  if (DATE.test(text)) return isRealTime(`${text}T00:00:00`) ? { $: "date", v: text } : undefined;
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [, year, month, day, hour, minute, second, fraction = "", zone, sign = "+", hours, minutes] = match;
  const two = (part = "") => part.padStart(2, "0");
  const wall = `${year}-${two(month)}-${two(day)}T${two(hour)}:${minute}:${second}`;
  const micros = /[1-9]/.test(fraction.slice(0, 6)) ? `.${fraction.slice(0, 6).padEnd(6, "0")}` : "";
  const offset = zone ? `${sign}${two(hours)}:${two(minutes)}` : "";
  return isRealTime(wall) ? { $: "datetime", v: wall + micros + offset } : undefined;
}

function isRealTime(wall: string): boolean {
  const time = new Date(`${wall}Z`);
  return !Number.isNaN(time.getTime()) && time.toISOString().startsWith(wall);
}
