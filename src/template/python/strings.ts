import { fail } from "../error.js";
import { reserve, scan, search, spend } from "./budget.js";
import { pad } from "./format-spec.js";
import { leastTrusted, originOf } from "./origins.js";
import {
  codePoints,
  fromPieces,
  joinText,
  piecesOf,
  sliceText,
  stringOf,
  type Text,
  textFrom,
} from "./text.js";

// Python's whitespace is not quite JavaScript's.
const SPACES = new Set(
  "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000",
);
const LINE_BREAKS = new Set("\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029");

export function isSpace(character: string): boolean {
  return SPACES.has(character);
}

export function strip(text: Text, characters: string | undefined, side: "left" | "right" | "both"): Text {
  const unwanted = characters === undefined ? SPACES : new Set(characters);
  const points = codePoints(stringOf(text));
  let [first, last] = [0, points.length - 1];
  let [start, end] = [0, stringOf(text).length];
  while (side !== "right" && first <= last && unwanted.has(points[first] as string)) {
    start += (points[first++] as string).length;
  }
  while (side !== "left" && first <= last && unwanted.has(points[last] as string)) {
    end -= (points[last--] as string).length;
  }
  spend((first + points.length - last + (characters?.length ?? 0)) / 4);
  return sliceText(text, start, end);
}

/** Splits at most `most` times. With no separator, it splits at runs of whitespace. */
export function split(text: string, separator: string | undefined, most: number): string[] {
  if (separator === "") fail("The separator is empty.");
  if (separator === undefined) scan(text.length);
  else search(text, separator);
  const parts: string[] = [];
  let at = 0;
  for (;;) {
    while (separator === undefined && isSpace(text.charAt(at))) at += 1;
    const end = parts.length === most ? -1 : separator ? text.indexOf(separator, at) : nextSpace(text, at);
    if (end < 0) break;
    spend(1);
    parts.push(text.slice(at, end));
    at = end + (separator?.length ?? 0);
  }
  if (separator !== undefined || at < text.length) parts.push(text.slice(at));
  return parts;
}

function nextSpace(text: string, from: number): number {
  for (let at = from; at < text.length; at++) if (isSpace(text.charAt(at))) return at;
  return -1;
}

export function splitLines(text: Text, keepsEnds = false): Text[] {
  const source = stringOf(text);
  scan(source.length * 2);
  const lines: Text[] = [];
  let start = 0;
  for (let at = 0; at < source.length; at++) {
    if (!LINE_BREAKS.has(source.charAt(at))) continue;
    const next = at + (source.startsWith("\r\n", at) ? 2 : 1);
    spend(1);
    lines.push(sliceText(text, start, keepsEnds ? next : at));
    [start, at] = [next, next - 1];
  }
  if (start < source.length) lines.push(sliceText(text, start, source.length));
  return lines;
}

function replaceString(text: string, old: string, replacement: string, most: number): string {
  if (old !== "") return stringOf(joinText(split(text, old, most), replacement));
  spend(text.length);
  const parts = ["", ...text, ""];
  const kept = most < 0 ? [] : parts.splice(most + 1);
  return stringOf(joinText(parts, replacement)) + kept.join("");
}

/**
 * An outside value stays one piece of text, whatever is put into it. The exception is the author's own
 * escaping, as in `replace("'", "''")`, which would otherwise be escaped a second time.
 */
export function replace(text: Text, old: Text, replacement: Text, most: number): Text {
  const [source, sought, put] = [stringOf(text), stringOf(old), stringOf(replacement)];
  const whole = replaceString(source, sought, put, most);
  const origin = originOf([text, replacement]);
  if (!origin) return whole;
  const isEscaping =
    /^['"\\$`]$/.test(sought) && put !== sought && put.includes(sought) && !/[^'"\\$`]/.test(put);
  const pieces = piecesOf(text).flatMap((piece) => {
    if (sought === "" || (piece.origin && !isEscaping)) {
      const changed = replaceString(piece.text, sought, put, most);
      return [{ text: changed, origin: leastTrusted(piece.origin, originOf([replacement])) }];
    }
    const parts = split(piece.text, sought, most).map((part) => textFrom(part, piece.origin));
    return piecesOf(joinText(parts, replacement));
  });
  const result = fromPieces(pieces);
  // A match across two pieces leaves no telling whose text is whose.
  return stringOf(result) === whole ? result : textFrom(whole, origin);
}

export function center(text: string, width: number, fill = " "): string {
  const room = width - codePoints(text).length;
  // Python leans one way or the other by whether the width is odd.
  const after = Math.floor(room / 2) + (room % 2 === 1 && width % 2 === 0 ? 1 : 0);
  return pad(pad(text, width - Math.max(0, after), ">", fill), width, "<", fill);
}

export function capitalize(text: string): string {
  const [first = ""] = text;
  reserve(text.length);
  return first.toUpperCase() + text.slice(first.length).toLowerCase();
}

/** `text.replace`, paying for each match. */
export function substitute(text: string, pattern: RegExp, change: (match: string) => string): string {
  scan(text.length);
  const changed = text.replace(pattern, (match) => {
    spend(4);
    return change(match);
  });
  reserve(changed.length);
  return changed;
}
