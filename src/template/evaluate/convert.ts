import { toValue as numberValue } from "../../model/js-value.js";
import { entriesOf, itemsOf, mappingOf, type TaggedScalar, tagOf, type Value } from "../../model/value.js";
import { fail } from "../error.js";
import { asString, computes } from "../python/arguments.js";
import { checkSize, deeper, spend, unmetered } from "../python/budget.js";
import { PyFunction } from "../python/objects.js";
import { trace } from "../python/origins.js";
import { floatText, hexEscape, intText } from "../python/print.js";
import { Collection, Dict, type Origin, type Py, PyObject, plain, Undefined } from "../python/types.js";
import { intLiteral } from "../syntax/literals.js";
import { DAY, SECOND } from "../time/calendar.js";
import { parseIso } from "../time/moment.js";
import { Timedelta } from "../time/timedelta.js";

const MAX_DEPTH = 500;

/** A row, conf or output as a template sees it. */
export function fromOutside(value: Value, origin: Origin): Py {
  return unmetered(() => trace(fromValue(value), origin));
}

export function fromValue(value: Value, depth = 0): Py {
  if (typeof value === "number") return Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH) fail(`A value nests more than ${MAX_DEPTH} deep.`);
  const items = itemsOf(value)?.map((item) => fromValue(item, depth + 1));
  if (items) return Array.isArray(value) ? items : new Collection(tagOf(value) as "tuple" | "set", items);
  const entries = entriesOf(value);
  if (!entries) return fromScalar(value as TaggedScalar);
  const dict = new Dict();
  for (const [key, part] of entries) dict.set(fromValue(key, depth + 1), fromValue(part, depth + 1));
  return dict;
}

function fromScalar(scalar: TaggedScalar): Py {
  switch (scalar.$) {
    case "int":
      return intLiteral(scalar.v);
    case "float":
      return Number(scalar.v.replace("inf", "Infinity"));
    case "date":
    case "time":
      return parseIso(scalar.$, scalar.v);
    case "datetime":
      return parseIso("datetime", scalar.v, scalar.zone);
    case "timedelta":
      return new Timedelta(BigInt(scalar.v[0]) * DAY + BigInt(scalar.v[1]) * SECOND + BigInt(scalar.v[2]));
    default:
      return new Scalar(scalar.$, scalar.v);
  }
}

/** A value that a template can print and compare, and pass on unchanged. */
export class Scalar extends PyObject {
  constructor(
    readonly typeName: "decimal" | "uuid" | "bytes",
    readonly text: string,
  ) {
    super();
  }

  override str(): string {
    return this.typeName === "bytes" ? this.repr() : this.text;
  }

  override repr(): string {
    if (this.typeName !== "bytes") return `${this.typeName === "uuid" ? "UUID" : "Decimal"}('${this.text}')`;
    spend(this.text.length);
    const bytes = Buffer.from(this.text, "base64").toString("latin1");
    const mark = bytes.includes("'") && !bytes.includes('"') ? '"' : "'";
    const escaped = bytes.replace(/[^ -~]|[\\'"]/g, (byte) => {
      if (byte === "'" || byte === '"') return byte === mark ? `\\${byte}` : byte;
      return "\\\n\r\t".includes(byte) ? JSON.stringify(byte).slice(1, -1) : hexEscape(byte);
    });
    return `b${mark}${escaped}${mark}`;
  }

  override isTrue(): boolean {
    return this.typeName === "decimal" ? Number(this.text) !== 0 : this.text !== "";
  }

  override attribute(name: string): Py | undefined {
    if (this.typeName === "uuid" && name === "hex") return this.text.replaceAll("-", "");
    if (this.typeName !== "bytes" || name !== "decode") return undefined;
    const decode = computes("encoding?", (encoding = "utf-8") => {
      if (!/^utf-?8$/i.test(asString(encoding))) fail("Only UTF-8 can be decoded.");
      return Buffer.from(asString(this.text), "base64").toString();
    });
    return new PyFunction(name, decode);
  }

  override rank(): readonly [string, number | string] {
    return this.typeName === "decimal" ? ["number", Number(this.text)] : [this.typeName, this.text];
  }

  override toValue(): Value {
    return { $: this.typeName, v: this.text };
  }
}

export function toValue(whole: Py): Value {
  let size = 0;
  const convert = (given: Py): Value => {
    const value = given instanceof Undefined && given.isBlank ? "" : plain(given);
    size += typeof value === "string" ? value.length : 1;
    checkSize(size);
    spend(1);
    if (typeof value === "bigint") {
      return Number.isSafeInteger(Number(value)) ? Number(value) : { $: "int", v: intText(value) };
    }
    if (typeof value === "number")
      return Number.isInteger(value) ? { $: "float", v: floatText(value) } : numberValue(value);
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof PyObject) return value.toValue();
    return deeper(() => {
      if (value instanceof Dict)
        return mappingOf(value.entries().map((entry) => [convert(entry.key), convert(entry.value)]));
      if (Array.isArray(value)) return value.map(convert);
      const items = value.items.map(convert);
      return value.kind === "tuple" || value.kind === "set" ? { $: value.kind, v: items } : items;
    });
  };
  return convert(whole);
}
