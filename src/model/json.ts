import { LosslessNumber, parse } from "lossless-json";
import { floatValue, fromValue, toValue } from "./js-value.js";
import { entriesOf, itemsOf, mappingOf, type TaggedScalar, type Value } from "./value.js";

/** Reads a user's JSON as Python would: `1.0` stays a float and a big integer keeps its digits. */
export function parseJson(text: string): Value {
  const parsed = parse(text);
  if (!/"(?:\d+|__proto__)"\s*:/.test(text)) return parsedValue(parsed, 0);
  // A JavaScript object would reorder or lose such keys, so they are read again behind a mark.
  const marked = text.replace(STRING, (string, colon?: string) => (colon ? `"!${string.slice(1)}` : string));
  return parsedValue(parse(marked), 1);
}

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g;

function parsedValue(parsed: unknown, markLength: number): Value {
  if (typeof parsed !== "object" || parsed === null) return parsed as Value;
  if (Array.isArray(parsed)) return parsed.map((item) => parsedValue(item, markLength));
  if (parsed instanceof LosslessNumber) {
    if (/^-?\d+$/.test(parsed.value)) return toValue(BigInt(parsed.value));
    const number = Number(parsed.value);
    return Number.isFinite(number) ? floatValue(number) : toValue(number);
  }
  return mappingOf(
    Object.entries(parsed).map(([key, part]) => [key.slice(markLength), parsedValue(part, markLength)]),
  );
}

/** A `Value` as ordinary JSON, for people and other programs. What JSON lacks becomes text. */
export function printJson(value: Value): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const items = itemsOf(value);
  if (items) return `[${items.map(printJson).join(",")}]`;
  const entries = entriesOf(value);
  if (entries) return `{${entries.map(([key, part]) => `${printKey(key)}:${printJson(part)}`).join(",")}}`;
  const scalar = value as TaggedScalar;
  if (scalar.$ === "timedelta") return String(fromValue(scalar));
  const isNumber = scalar.$ === "int" || (scalar.$ === "float" && Number.isFinite(Number(scalar.v)));
  return isNumber ? scalar.v : JSON.stringify(scalar.v);
}

function printKey(key: Value): string {
  const printed = printJson(key);
  return printed.startsWith('"') ? printed : JSON.stringify(printed);
}
