import { fail } from "../error.js";
import { reserve } from "./budget.js";
import { sequenceOf } from "./compare.js";
import { commas, floatText, intText } from "./print.js";
import { pairsIn, sorted } from "./sequences.js";
import { substitute } from "./strings.js";
import { Dict, type Py, plain, typeName } from "./types.js";

export interface JsonStyle {
  /** One level's indentation. Without it, all is on one line. */
  readonly indent?: string;
  readonly separators?: readonly string[];
  readonly sortsKeys: boolean;
  readonly asciiOnly: boolean;
}

export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Python's `json.dumps`. */
export function dumpJson(given: Py, style: JsonStyle, margin = "\n"): string {
  const value = plain(given);
  if (value === null || typeof value === "boolean") return String(value);
  if (typeof value === "bigint") return intText(value);
  if (typeof value === "number") return Number.isFinite(value) ? floatText(value) : String(value);
  if (typeof value === "string") {
    reserve(value.length);
    const quoted = JSON.stringify(value);
    return style.asciiOnly ? substitute(quoted, /[^ -~]/g, unicodeEscape) : quoted;
  }
  const [comma = style.indent === undefined ? ", " : ",", colon = ": "] = style.separators ?? [];
  const [inner, outer] = style.indent === undefined ? ["", ""] : [margin + style.indent, margin];
  reserve(inner.length);
  const block = <Item>(items: readonly Item[], print: (item: Item) => string): string =>
    items.length === 0 ? "" : inner + commas(items, print, comma + inner) + outer;
  if (value instanceof Dict) {
    const keys = pairsIn(value).map(([key]) => key);
    const member = (key: Py): string =>
      dumpJson(keyText(key, style), style) + colon + dumpJson(value.get(key) ?? null, style, inner);
    return `{${block(style.sortsKeys ? sorted(keys, (key) => key) : keys, member)}}`;
  }
  if (!["list", "tuple"].includes(typeName(value))) fail(`JSON cannot hold a ${typeName(value)}.`);
  return `[${block(sequenceOf(value) ?? [], (item) => dumpJson(item, style, inner))}]`;
}

function keyText(given: Py, style: JsonStyle): string {
  const key = plain(given);
  if (typeof key === "object" && key !== null) fail(`A JSON key cannot be a ${typeName(key)}.`);
  return typeof key === "string" ? key : dumpJson(key, style);
}
