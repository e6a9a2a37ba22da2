/** Python source, laid out as Ruff leaves it. */
import { type Data, entriesOf, itemsOf, type TaggedScalar, tagOf } from "../model/value.js";

/** Text, items in brackets, or several of those in a row. */
export type Py = string | Brackets | readonly Py[];
export type Keywords = Readonly<Record<string, Py | undefined>>;

interface Brackets {
  readonly pair: "()" | "[]" | "{}";
  readonly items: readonly Py[];
  /** One item alone still needs its comma. */
  readonly isTuple?: true;
}

const WIDTH = 88;
const INDENT = "    ";
const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from
  global if import in is lambda nonlocal not or pass raise return try while with yield __debug__`.split(
    /\s+/,
  ),
);
const ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export function isName(text: string): boolean {
  return /^[A-Za-z_]\w*$/.test(text) && !KEYWORDS.has(text);
}

export function str(text: string): string {
  const quote = text.split('"').length > text.split("'").length ? "'" : '"';
  // The ranges are spelt out, since Unicode's classes change with the version of Node.
  const escaped = text.replace(
    /[^ -[\]-~\xa0-\u200a\u2010-\u2027\u2030-\u205f\u2070-\ud7ff\u{10000}-\u{10ffff}]/gu,
    (sign) => {
      return ESCAPES[sign] ?? `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`;
    },
  );
  return quote + escaped.replaceAll(quote, `\\${quote}`) + quote;
}

export const bool = (flag: boolean): string => (flag ? "True" : "False");
export const list = (items: readonly Py[]): Py => ({ pair: "[]", items });
export const dict = (entries: readonly (readonly [Py, Py])[]): Py => ({
  pair: "{}",
  items: entries.map(([key, value]) => [key, ": ", value]),
});
export const record = (fields: Keywords): Py => dict(given(fields).map(([name, py]) => [str(name), py]));

function given(keywords: Keywords): [string, Py][] {
  return Object.entries(keywords).filter((entry): entry is [string, Py] => entry[1] !== undefined);
}

/** A keyword that is undefined is left out. `spread` are mappings of more keywords. */
export function call(callee: Py, args: readonly Py[] = [], keywords: Keywords = {}, ...spread: Py[]): Py {
  const entries = given(keywords);
  // The order of mapped arguments is the order of their items, so one odd name puts all in a mapping.
  const named = entries.every(([name]) => isName(name))
    ? entries.map(([name, value]) => [`${name}=`, value])
    : [["**", record(keywords)]];
  return [callee, { pair: "()", items: [...args, ...named, ...spread.map((more) => ["**", more])] }];
}

/** The lines of one statement. */
export function layOut(py: Py, depth = 0, end = ""): string {
  const indent = INDENT.repeat(depth);
  const line = indent + flat(py) + end;
  return line.length <= WIDTH ? line : indent + broken(py, depth) + end;
}

export function flat(py: Py): string {
  if (typeof py === "string") return py;
  if (!("pair" in py)) return py.map(flat).join("");
  const comma = py.isTuple && py.items.length === 1 ? "," : "";
  return py.pair[0] + py.items.map(flat).join(", ") + comma + py.pair[1];
}

function broken(py: Py, depth: number): string {
  if (typeof py === "string") return py;
  if (!("pair" in py)) return py.map((part) => broken(part, depth)).join("");
  if (py.items.length === 0) return py.pair;
  const items = py.items.map((item) => layOut(item, depth + 1, ","));
  return [py.pair[0], ...items, INDENT.repeat(depth) + py.pair[1]].join("\n");
}

/** Gives the name under which the file knows something that it imports. */
export type Importer = (path: string) => string;

export function duration(seconds: number, use: Importer): Py {
  const units = { days: 86_400, hours: 3600, minutes: 60 };
  const [unit, size] = Object.entries(units).find(([, size]) => seconds && seconds % size === 0) ?? [
    "seconds",
    1,
  ];
  return call(use("datetime.timedelta"), [], { [unit]: number(seconds / size) });
}

function number(value: number): string {
  return String(value).replace("e+", "e");
}

/** `special` spells what is not plain data, or gives undefined. It is not asked about keys. */
export function literal<Leaf>(
  data: Data<Leaf>,
  use: Importer,
  special: (part: Data<Leaf>) => Py | undefined = () => undefined,
): Py {
  const own = special(data);
  if (own !== undefined) return own;
  if (data === null) return "None";
  if (typeof data === "string") return str(data);
  if (typeof data === "boolean") return bool(data);
  if (typeof data === "number") return number(data);
  const entries = entriesOf<Leaf>(data);
  if (entries) return dict(entries.map(([key, part]) => [literal(key, use), literal(part, use, special)]));
  const items = itemsOf<Leaf>(data)?.map((item) => literal(item, use, special));
  if (!items) return scalar(data as TaggedScalar, use);
  if (tagOf(data) === "tuple") return { pair: "()", items, isTuple: true };
  if (tagOf(data) === "set") return items.length > 0 ? { pair: "{}", items } : "set()";
  return list(items);
}

function scalar(value: TaggedScalar, use: Importer): Py {
  switch (value.$) {
    case "int":
      return value.v;
    case "float":
      return /\d/.test(value.v) ? value.v.replace("e+", "e") : call("float", [str(value.v)]);
    case "decimal":
      return call(use("decimal.Decimal"), [str(value.v)]);
    case "uuid":
      return call(use("uuid.UUID"), [str(value.v)]);
    case "bytes":
      return call(use("base64.b64decode"), [str(value.v)]);
    case "date":
    case "time":
      return call(`${use(`datetime.${value.$}`)}.fromisoformat`, [str(value.v)]);
    case "datetime": {
      const moment = call(`${use("datetime.datetime")}.fromisoformat`, [
        str(value.v.replace(/Z$/, "+00:00")),
      ]);
      if (!value.zone) return moment;
      return [moment, call(".astimezone", [call(`${use("pendulum")}.timezone`, [str(value.zone)])])];
    }
    case "timedelta":
      return duration(value.v[0] * 86_400 + value.v[1] + value.v[2] / 1e6, use);
  }
}
