import { MASK } from "../model/sensitive.js";
import { entriesOf, itemsOf, mappingOf, type TaggedScalar, tagOf, type Value } from "../model/value.js";
import { spellingsOf } from "./spellings.js";

type Span = [start: number, end: number];

/**
 * Hides the secrets that a worker has seen. It forgets none, because a warm runner may keep what one task
 * was given and print it during another.
 */
export class Masker {
  readonly #known = new Set<string>();
  /** Each spelling, and the secret that it spells. */
  readonly #spellings = new Map<string, string>();
  /** The spellings' UTF-8, one character a byte, since a write may end in the middle of a character. */
  readonly inBytes: string[] = [];

  constructor(secrets: Iterable<string> = []) {
    this.add(secrets);
  }

  get isEmpty(): boolean {
    return this.#spellings.size === 0;
  }

  add(secrets: Iterable<string>): void {
    for (const secret of secrets) {
      if (this.#known.has(secret)) continue;
      this.#known.add(secret);
      for (const spelling of spellingsOf(secret)) {
        this.#spellings.set(spelling, secret);
        this.inBytes.push(Buffer.from(spelling).toString("latin1"));
      }
    }
  }

  text(text: string): string {
    return this.isEmpty ? text : hide(text, spansOf(text, this.#spellings.keys()));
  }

  /** The secrets in a value, whose JSON is `json`. */
  secretsIn(value: Value, json: string): string[] {
    if (this.isEmpty) return [];
    // Most values hold none, and their JSON shows that at once unless it has escapes.
    if (!json.includes("\\") && !this.#isIn(json)) return [];
    const found = new Set<string>();
    mapTexts(value, (text) => {
      for (const [spelling, secret] of this.#spellings) if (text.includes(spelling)) found.add(secret);
      return text;
    });
    return [...found];
  }

  value(value: Value): Value {
    return mapTexts(value, (text) => this.text(text));
  }

  #isIn(text: string): boolean {
    for (const spelling of this.#spellings.keys()) if (text.includes(spelling)) return true;
    return false;
  }
}

/** Masks bytes that come in pieces. It holds back only an ending that could be the start of a secret. */
export class MaskedStream {
  #held = "";
  /** How much of what is held lies under a mask that has been written. */
  #covered = 0;

  constructor(private readonly masker: Masker) {}

  take(bytes: Buffer): Buffer {
    if (this.masker.isEmpty) return bytes;
    const text = this.#held + bytes.toString("latin1");
    return this.#release(text, openEnding(text, this.masker.inBytes));
  }

  end(): Buffer {
    return this.#release(this.#held, this.#held.length);
  }

  #release(text: string, cut: number): Buffer {
    const spans = spansOf(text, this.masker.inBytes).filter(([start]) => start < cut);
    const masked = hide(text.slice(0, cut), spans, this.#covered);
    this.#covered = spans.reduce(
      (most, [, end]) => Math.max(most, end - cut),
      Math.max(0, this.#covered - cut),
    );
    this.#held = text.slice(cut);
    return Buffer.from(masked, "latin1");
  }
}

/** Every place of every spelling, those that overlap included, in order. */
function spansOf(text: string, spellings: Iterable<string>): Span[] {
  const spans: Span[] = [];
  for (const spelling of spellings) {
    for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1)) {
      spans.push([at, at + spelling.length]);
    }
  }
  return spans.sort(([one], [other]) => one - other);
}

function hide(text: string, spans: readonly Span[], from = 0): string {
  let [masked, at] = ["", from];
  for (const [start, end] of spans) {
    if (start >= at) masked += text.slice(at, start) + MASK;
    at = Math.max(at, end);
  }
  return masked + text.slice(at);
}

/** Where the longest ending starts that more text could make into one of the spellings. */
function openEnding(text: string, spellings: readonly string[]): number {
  let cut = text.length;
  for (const spelling of spellings) {
    const first = spelling.charAt(0);
    let at = text.indexOf(first, text.length - spelling.length + 1);
    while (at >= 0 && at < cut && !spelling.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
    if (at >= 0 && at < cut) cut = at;
  }
  return cut;
}

function mapTexts(value: Value, change: (text: string) => string): Value {
  if (typeof value === "string") return change(value);
  if (typeof value !== "object" || value === null) return value;
  const entries = entriesOf(value);
  if (entries)
    return mappingOf(entries.map(([key, part]) => [mapTexts(key, change), mapTexts(part, change)]));
  const items = itemsOf(value)?.map((item) => mapTexts(item, change));
  if (items) return Array.isArray(value) ? items : { $: tagOf(value) as "tuple" | "set", v: items };
  const { $: tag, v: content } = value as TaggedScalar;
  if (tag !== "bytes" && tag !== "uuid") return value;
  const text = tag === "bytes" ? Buffer.from(content, "base64").toString() : content;
  return change(text) === text ? value : MASK;
}
