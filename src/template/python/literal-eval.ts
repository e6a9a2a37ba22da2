import { TemplateError } from "../error.js";
import { closingQuote, intLiteral, unescapeString } from "../syntax/literals.js";
import { Collection, Dict, type Py, tuple } from "./types.js";

const MAX_NESTING = 200;
const GAP = /[ \t\f]+|#.*|\\\r?\n/y;
const NEWLINE = /[\r\n]+/y;
const FLOAT = /(?:\d[\d_]*\.[\d_]*|\.\d[\d_]*|\d[\d_]*(?=e))(?:e[+-]?\d+)?/iy;
const INT = /0x[\da-f_]+|0o[0-7_]+|0b[01_]+|[1-9][\d_]*|0[0_]*/iy;
const STRING_START = /[ru]?(?:'''|"""|'|")/iy;
const WORDS: readonly (readonly [string, Py])[] = [
  ["True", true],
  ["False", false],
  ["None", null],
  ["set()", new Collection("set", [])],
];

/** What native rendering makes of text: the Python literal that it spells, or else the text itself. */
export function literalOrText(text: string): Py {
  if (!/^[-+\d.[({'"#\r\nTFNsrRuU]/.test(text)) return text;
  try {
    return new LiteralReader(text).whole();
  } catch (error) {
    if (error instanceof NoLiteral || error instanceof TemplateError) return text;
    throw error;
  }
}

/** Not an `Error`, since most text is no literal and a stack trace is slow to make. */
class NoLiteral {}

class LiteralReader {
  #at = 0;
  #nesting = 0;

  constructor(private readonly text: string) {}

  whole(): Py {
    this.#skip(true);
    // Python refuses an indented first line.
    if (/[ \t]/.test(this.text.charAt(this.#at - 1))) throw new NoLiteral();
    const value = this.#tuple("");
    this.#skip(true);
    if (this.#at < this.text.length || /\n[ \t]+$/.test(this.text.slice(-200))) throw new NoLiteral();
    return value;
  }

  #tuple(closer: string): Py {
    const first = this.#value();
    if (!this.#accept(",")) return first;
    const items = [first];
    while (!this.#isAt(closer)) {
      items.push(this.#value());
      if (!this.#accept(",")) break;
    }
    return tuple(items);
  }

  #value(): Py {
    const opener = ["(", "[", "{"].find((symbol) => this.#accept(symbol));
    if (opener) return this.#container(opener);
    const word = WORDS.find(([spelling]) => this.#accept(spelling));
    if (word) return word[1];
    const sign = this.#accept("-") ? -1 : this.#accept("+") ? 1 : 0;
    const number = this.#number();
    if (typeof number === "bigint") return sign < 0 ? -number : number;
    if (number !== undefined) return sign < 0 ? -number : number;
    let text: string | undefined;
    for (let part = this.#string(); part !== undefined; part = this.#string()) text = (text ?? "") + part;
    if (text === undefined || sign !== 0) throw new NoLiteral();
    return text;
  }

  #container(opener: string): Py {
    if (++this.#nesting > MAX_NESTING) throw new NoLiteral();
    const closer = opener === "(" ? ")" : opener === "[" ? "]" : "}";
    const value = opener === "(" ? (this.#isAt(")") ? tuple([]) : this.#tuple(")")) : this.#items(closer);
    if (!this.#accept(closer)) throw new NoLiteral();
    this.#nesting -= 1;
    return value;
  }

  #items(closer: string): Py {
    const items: Py[] = [];
    const pairs: [Py, Py][] = [];
    while (!this.#isAt(closer)) {
      const item = this.#value();
      if (closer === "}" && this.#accept(":")) pairs.push([item, this.#value()]);
      else items.push(item);
      if (!this.#accept(",")) break;
    }
    if (closer === "]") return items;
    if (items.length === 0) return Dict.of(pairs);
    if (pairs.length > 0) throw new NoLiteral();
    const unique = Dict.of(items.map((item) => [item, null])).entries();
    return new Collection(
      "set",
      unique.map(({ key }) => key),
    );
  }

  #number(): bigint | number | undefined {
    this.#skip();
    const float = this.#take(FLOAT);
    const digits = float ?? this.#take(INT);
    if (digits === undefined) return undefined;
    if (/_(?![\da-f])|\._/i.test(digits) || (float && /_e|^[\d_]*$/i.test(float))) throw new NoLiteral();
    return float ? Number(float.replaceAll("_", "")) : intLiteral(digits);
  }

  #string(): string | undefined {
    this.#skip();
    const start = this.#take(STRING_START);
    if (start === undefined) return undefined;
    const quote = start.replace(/^\w/, "");
    const end = closingQuote(this.text, this.#at, quote);
    const content = this.text.slice(this.#at, end);
    if (end < 0 || (quote.length === 1 && /(?<!\\)\n/.test(content))) throw new NoLiteral();
    this.#at = end + quote.length;
    return /^r/i.test(start) ? content : unescapeString(content);
  }

  /** An empty `closer` stands for the end of the line. */
  #isAt(closer: string): boolean {
    this.#skip();
    return closer === "" ? /^[\r\n]?$/.test(this.text.charAt(this.#at)) : this.text[this.#at] === closer;
  }

  #accept(symbol: string): boolean {
    this.#skip();
    if (!this.text.startsWith(symbol, this.#at)) return false;
    this.#at += symbol.length;
    return true;
  }

  #skip(acrossLines = this.#nesting > 0): void {
    while (this.#take(GAP) ?? (acrossLines && this.#take(NEWLINE)));
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const text = pattern.exec(this.text)?.[0];
    this.#at += text?.length ?? 0;
    return text;
  }
}
