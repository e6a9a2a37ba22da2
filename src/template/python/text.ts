import { reserve, scan, spend } from "./budget.js";
import { leastTrusted, originOf } from "./origins.js";
import { str } from "./print.js";
import { type Origin, type Piece, type Py, Traced } from "./types.js";

/** A string that knows which of its pieces are the author's. */
export type Text = string | Traced;

export function stringOf(text: Text): string {
  return typeof text === "string" ? text : (text.value as string);
}

export function piecesOf(text: Text): readonly Piece[] {
  if (typeof text === "string") return [{ text }];
  spend(text.pieces?.length ?? 1);
  return text.pieces ?? [{ text: stringOf(text), origin: text.origin }];
}

export function fromPieces(pieces: readonly Piece[]): Text {
  let whole = "";
  let origin: Origin | undefined;
  for (const piece of pieces) {
    whole += piece.text;
    origin = leastTrusted(origin, piece.origin);
  }
  return origin ? new Traced(whole, origin, pieces) : whole;
}

export function textFrom(text: string, origin: Origin | undefined): Text {
  return origin ? new Traced(text, origin) : text;
}

/** Python's `str()`, keeping origins. */
export function toText(value: Py): Text {
  if (typeof value === "string" || (value instanceof Traced && typeof value.value === "string")) return value;
  return textFrom(str(value), originOf([value]));
}

export function joinText(texts: readonly Text[], separator: Text = ""): Text {
  const between = stringOf(separator).length * Math.max(0, texts.length - 1);
  spend(texts.length / 4);
  reserve(texts.reduce((size: number, text) => size + stringOf(text).length, between));
  if (typeof separator === "string" && texts.every((text) => typeof text === "string")) {
    return texts.join(separator);
  }
  const parts = separator === "" ? texts : texts.flatMap((text) => [separator, text]).slice(1);
  return fromPieces(parts.flatMap(piecesOf));
}

/** `start` and `end` count UTF-16 units, and are in range. */
export function sliceText(text: Text, start: number, end: number): Text {
  if (typeof text === "string") return text.slice(start, end);
  const kept: Piece[] = [];
  let at = 0;
  for (const piece of piecesOf(text)) {
    const part = piece.text.slice(Math.max(0, start - at), Math.max(0, end - at));
    // An empty outside value still counts as a word.
    if (part !== "" || (piece.text === "" && start <= at && at <= end)) kept.push({ ...piece, text: part });
    at += piece.text.length;
  }
  return kept.length > 0 ? fromPieces(kept) : new Traced("", text.origin);
}

/** Applies a change that treats each character by itself. */
export function mapText(text: Text, change: (part: string) => string): Text {
  const changed =
    typeof text === "string"
      ? change(text)
      : fromPieces(piecesOf(text).map((piece) => ({ ...piece, text: change(piece.text) })));
  reserve(stringOf(changed).length);
  return changed;
}

/** Python counts code points, where JavaScript counts UTF-16 units. Most text is the same either way. */
export function codePoints(text: string): string | string[] {
  scan(text.length);
  if (!/[\ud800-\udbff]/.test(text)) return text;
  spend(text.length / 2);
  return [...text];
}
