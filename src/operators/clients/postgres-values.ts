/** PostgreSQL's values as Python's driver gives and takes them, with no digit or microsecond lost. */
import pg from "pg";
import { floatValue, fromValue, toValue } from "../../model/js-value.js";
import { parseJson, printJson } from "../../model/json.js";
import { entriesOf, itemsOf, type TaggedScalar, tagOf, type Value } from "../../model/value.js";

type Read = (text: string) => Value;

const TEXT_ARRAY: number = 1009;
const DAY_MICROSECONDS = 86_400_000_000n;

const integer: Read = (text) => toValue(BigInt(text));
const float: Read = (text) =>
  Number.isFinite(Number(text)) ? floatValue(Number(text)) : toValue(Number(text));
const asText: Read = (text) => text;

/** What Python's types cannot hold, such as `infinity` or a year BC, stays text. */
function temporal(tag: "date" | "time" | "datetime"): Read {
  return (text) => {
    if (!/^(\d{4}-\d\d-\d\d ?)?(([01]\d|2[0-3]):[\d:.]+([+-]\d\d(:\d\d)?)?)?$/.test(text)) return text;
    const iso = text.replace(" ", "T").replace(/\.\d+/, (fraction) => fraction.padEnd(7, "0"));
    return { $: tag, v: tag === "date" ? iso : iso.replace(/[+-]\d\d$/, "$&:00") };
  };
}

/** Months and years have no fixed length, so an interval with them stays text. */
const interval: Read = (text) => {
  const match = /^(?:([+-]?\d+) days? ?)?(?:([+-]?)(\d+):(\d\d):(\d\d)(?:\.(\d+))?)?$/.exec(text);
  if (!match) return text;
  const [, days = "0", sign, hours = "0", minutes = "0", seconds = "0", fraction = ""] = match;
  const time =
    ((BigInt(hours) * 60n + BigInt(minutes)) * 60n + BigInt(seconds)) * 1_000_000n +
    BigInt(fraction.padEnd(6, "0"));
  const total = BigInt(days) * DAY_MICROSECONDS + (sign === "-" ? -time : time);
  const rest = ((total % DAY_MICROSECONDS) + DAY_MICROSECONDS) % DAY_MICROSECONDS;
  return {
    $: "timedelta",
    v: [Number((total - rest) / DAY_MICROSECONDS), Number(rest / 1_000_000n), Number(rest % 1_000_000n)],
  };
};

/** The ids of a type and of its array, and how to read it. */
const TYPES: readonly (readonly [id: number, arrayId: number, Read])[] = [
  [16, 1000, (text) => text === "t"],
  [17, 1001, (text) => (text.startsWith("\\x") ? toValue(Buffer.from(text.slice(2), "hex")) : text)],
  [19, 1003, asText],
  [20, 1016, integer],
  [21, 1005, integer],
  [23, 1007, integer],
  [25, TEXT_ARRAY, asText],
  [26, 1028, integer],
  [114, 199, parseJson],
  [700, 1021, float],
  [701, 1022, float],
  [1042, 1014, asText],
  [1043, 1015, asText],
  [1082, 1182, temporal("date")],
  [1083, 1183, temporal("time")],
  [1114, 1115, temporal("datetime")],
  [1184, 1185, temporal("datetime")],
  [1186, 1187, interval],
  [1266, 1270, temporal("time")],
  [1700, 1231, (text) => ({ $: "decimal", v: text })],
  [2950, 2951, asText],
  [3802, 3807, parseJson],
];

const READERS = new Map(
  TYPES.flatMap(([id, arrayId, read]): [number, Read][] => {
    const each = (part: unknown): Value =>
      Array.isArray(part) ? part.map(each) : part === null ? null : read(String(part));
    return [
      [id, read],
      [arrayId, (text) => each(pg.types.getTypeParser(TEXT_ARRAY)(text))],
    ];
  }),
);

export function cellValue(text: string | null, typeId: number): Value {
  return text === null ? null : (READERS.get(typeId) ?? asText)(text);
}

/** A value has the type that it would have as a literal. Text and lists take the type that their place wants. */
export function placeholder(position: number, value: Value): string {
  const type = typeOf(value);
  return type ? `($${position}::${type})` : `$${position}`;
}

function typeOf(value: Value): string | undefined {
  if (typeof value === "boolean") return "boolean";
  if (typeof value === "number") {
    if (!Number.isInteger(value)) return "numeric";
    return Math.abs(value) < 2 ** 31 ? "integer" : "bigint";
  }
  if (tagOf(value) === undefined) return undefined;
  const { $: tag, v: text } = value as TaggedScalar;
  if (tag === "datetime") return /(Z|[+-]\d\d:\d\d)$/.test(text) ? "timestamptz" : "timestamp";
  if (tag === "int") return BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? "bigint" : "numeric";
  if (tag === "float") return Number.isFinite(Number(text)) ? "numeric" : "float8";
  const types: Record<string, string> = {
    decimal: "numeric",
    bytes: "bytea",
    date: "date",
    timedelta: "interval",
  };
  return types[tag];
}

export function bindable(value: Value): unknown {
  if (typeof value !== "object" || value === null) return value;
  const items = itemsOf(value);
  if (items) return items.map(bindable);
  if (entriesOf(value)) return printJson(value);
  const scalar = value as TaggedScalar;
  if (scalar.$ === "timedelta")
    return `${scalar.v[0]} days ${scalar.v[1]} seconds ${scalar.v[2]} microseconds`;
  return scalar.$ === "bytes" ? fromValue(scalar) : scalar.v;
}
