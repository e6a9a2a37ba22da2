import { checkSize, deeper, reserve, spend } from "./budget.js";
import { Collection, Dict, type Py, PyObject, plain, Undefined } from "./types.js";

/** Python's `str()`. */
export function str(given: Py): string {
  if (typeof given === "string") return given;
  if (given instanceof Undefined && given.isBlank) return "";
  const value = plain(given);
  if (typeof value === "string") return value;
  return value instanceof PyObject ? value.str() : repr(value);
}

/** Python's `repr()`. */
export function repr(given: Py): string {
  const value = plain(given);
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "bigint") return intText(value);
  if (typeof value === "number") return floatText(value);
  if (typeof value === "string") return quote(value);
  if (value instanceof PyObject) return value.repr();
  if (value instanceof Dict) {
    return `{${commas(value.entries(), (entry) => `${repr(entry.key)}: ${repr(entry.value)}`)}}`;
  }
  return value instanceof Collection ? collectionText(value) : `[${commas(value, repr)}]`;
}

function collectionText({ kind, items, labels }: Collection): string {
  if (kind === "range" && labels) return `range(${labels.join(", ")})`;
  const inner = commas(items, repr);
  if (kind === "tuple") return items.length === 1 ? `(${inner},)` : `(${inner})`;
  if (kind === "set") return items.length === 0 ? "set()" : `{${inner}}`;
  return `${kind}([${inner}])`;
}

/** The printed items with a separator between them. It stops as soon as the text is too long. */
export function commas<Item>(
  items: readonly Item[],
  print: (item: Item) => string,
  separator = ", ",
): string {
  return deeper(() => {
    let text = "";
    for (const [index, item] of items.entries()) {
      spend(1);
      text += (index > 0 ? separator : "") + print(item);
      checkSize(text.length);
    }
    return text;
  });
}

export function intText(value: bigint, radix = 10): string {
  const text = value.toString(radix);
  if (text.length > 20) spend(text.length);
  return text;
}

export function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e16) return value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

const NEEDS_ESCAPE = /[\\'"\p{C}]|(?! )\p{Z}/gu;
const ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function quote(text: string): string {
  reserve(text.length);
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(NEEDS_ESCAPE, (character) => {
    spend(1);
    if (character === "'" || character === '"') return character === mark ? `\\${mark}` : character;
    return ESCAPES[character] ?? hexEscape(character);
  });
  return mark + escaped + mark;
}

export function hexEscape(character: string): string {
  const digits = (character.codePointAt(0) ?? 0).toString(16);
  if (digits.length <= 2) return `\\x${digits.padStart(2, "0")}`;
  return digits.length <= 4 ? `\\u${digits.padStart(4, "0")}` : `\\U${digits.padStart(8, "0")}`;
}
