import { UserError } from "./user-error.js";
import { entriesOf, itemsOf, mappingOf, type TaggedScalar, tagOf, type Value } from "./value.js";

const MAX_DEPTH = 500;

/** What a JavaScript function returned, as a `Value`. Throws for what cannot be stored, such as a function. */
export function toValue(source: unknown, depth = 0): Value {
  if (source === null || source === undefined) return null;
  switch (typeof source) {
    case "string":
    case "boolean":
      return source;
    case "number":
      return numberValue(source);
    case "bigint":
      return Number.isSafeInteger(Number(source)) ? Number(source) : { $: "int", v: String(source) };
    case "object":
      if (depth > MAX_DEPTH) throw new UserError("a value that contains itself cannot be stored");
      return objectValue(source, (part) => toValue(part, depth + 1));
    default:
      throw new UserError(`a ${typeof source} cannot be stored`);
  }
}

function numberValue(number: number): Value {
  if (Number.isNaN(number)) return { $: "float", v: "nan" };
  if (!Number.isFinite(number)) return { $: "float", v: number > 0 ? "inf" : "-inf" };
  return Number.isInteger(number) && !Number.isSafeInteger(number) ? floatValue(number) : number;
}

/** A finite number that is a float even when it is whole. */
export function floatValue(number: number): Value {
  if (!Number.isInteger(number)) return number;
  if (Object.is(number, -0)) return { $: "float", v: "-0.0" };
  return { $: "float", v: Math.abs(number) < 1e16 ? number.toFixed(1) : number.toExponential() };
}

function objectValue(source: object, convert: (part: unknown) => Value): Value {
  if (Array.isArray(source)) return Array.from(source, convert);
  if (source instanceof Date) return { $: "datetime", v: source.toISOString().replace("Z", "+00:00") };
  if (source instanceof Uint8Array) return { $: "bytes", v: Buffer.from(source).toString("base64") };
  if (source instanceof Set) return { $: "set", v: Array.from(source, convert) };
  if (source instanceof Map)
    return mappingOf(Array.from(source, ([key, part]) => [convert(key), convert(part)]));
  if ("toJSON" in source && typeof source.toJSON === "function") return convert(source.toJSON());
  if (ArrayBuffer.isView(source) && Symbol.iterator in source) {
    return Array.from(source as Iterable<unknown>, convert);
  }
  // Promises, errors, iterators and the like keep their content out of sight, and would be stored empty.
  const kind = Object.prototype.toString.call(source).slice("[object ".length, -1);
  if (kind !== "Object") throw new UserError(`a value of type ${kind} cannot be stored`);
  const entries = Object.entries(source).filter(([, part]) => part !== undefined);
  return mappingOf(entries.map(([key, part]) => [key, convert(part)]));
}

/**
 * A `Value` as a JavaScript function sees it. A datetime is a `Date` (a naive one is taken as UTC) and a
 * duration is seconds; dates, times, decimals and UUIDs are text.
 */
export function fromValue(value: Value): unknown {
  if (typeof value !== "object" || value === null) return value;
  const items = itemsOf(value)?.map(fromValue);
  if (items) return tagOf(value) === "set" ? new Set(items) : items;
  const entries = entriesOf(value)?.map(([key, part]) => [fromValue(key), fromValue(part)] as const);
  if (!entries) return scalarFromValue(value as TaggedScalar);
  return entries.every(([key]) => typeof key === "string") ? Object.fromEntries(entries) : new Map(entries);
}

function scalarFromValue(scalar: TaggedScalar): unknown {
  switch (scalar.$) {
    case "int":
      return BigInt(scalar.v);
    case "float":
      return Number(scalar.v.replace("inf", "Infinity"));
    case "bytes":
      return Buffer.from(scalar.v, "base64");
    case "datetime":
      return new Date(/(Z|[+-]\d\d:\d\d)$/.test(scalar.v) ? scalar.v : `${scalar.v}Z`);
    case "timedelta":
      return scalar.v[0] * 86_400 + scalar.v[1] + scalar.v[2] / 1e6;
    default:
      return scalar.v;
  }
}
