import { fail } from "../error.js";

/** Python's own limit on turning an int into text and back. */
export const MAX_INT_DIGITS = 4300;

const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|.)/gs;
const SIMPLE_ESCAPES = new Map(
  Object.entries({ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\n": "" }),
);

/** The offset of the `quote` that ends a string whose content starts at `start`, or -1. */
export function closingQuote(source: string, start: number, quote: string): number {
  for (let at = start; at < source.length; at += source[at] === "\\" ? 2 : 1) {
    if (source.startsWith(quote, at)) return at;
  }
  return -1;
}

/** The content of a Python string literal. An unknown escape keeps its backslash, so `'\d'` works. */
export function unescapeString(content: string, offset?: number): string {
  return content.replace(ESCAPE, (whole, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCodePoint(Number.parseInt(code, 8));
    if (!/^[xuUN]/.test(code)) return SIMPLE_ESCAPES.get(code) ?? (`\\'"`.includes(code) ? code : whole);
    const point = Number.parseInt(code.slice(1), 16);
    if (point <= 0x10ffff) return String.fromCodePoint(point);
    return fail(`The escape ${whole} in this string is incomplete. Write \\\\ for a backslash.`, offset);
  });
}

export function intLiteral(digits: string, offset?: number): bigint {
  if (digits.length > MAX_INT_DIGITS) fail(`A number has more than ${MAX_INT_DIGITS} digits.`, offset);
  return BigInt(digits.replaceAll("_", ""));
}

export function normalizeNewlines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
