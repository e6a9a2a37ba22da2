import { LosslessNumber, parse } from "lossless-json";
import { floatValue, fromValue, toValue } from "./js-value.js";
import { entriesOf, itemsOf, mappingOf, type TaggedScalar, type Value } from "./value.js";

/** Reads a user's JSON as Python would: `1.0` stays a float and a big integer keeps its digits. */
export function parseJson(text: string): Value {
  return parsedValue(parse(text));
}

function parsedValue(parsed: unknown): Value {
  if (typeof parsed !== "object" || parsed === null) return parsed as Value;
  if (Array.isArray(parsed)) return parsed.map(parsedValue);
  if (parsed instanceof LosslessNumber) {
    if (/^-?\d+$/.test(parsed.value)) return toValue(BigInt(parsed.value));
    const number = Number(parsed.value);
    return Number.isFinite(number) ? floatValue(number) : toValue(number);
  }
  return mappingOf(Object.entries(parsed).map(([key, part]) => [key, parsedValue(part)]));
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
