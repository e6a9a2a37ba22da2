import { fail } from "../error.js";
import { HOLE } from "../holes.js";

export type SqlDialect = "sqlite" | "postgres";

/** A little of the text on each side of a value. */
interface Neighbours {
  readonly before: string;
  readonly after: string;
}

/** Where an outside value stands. */
export type Place =
  | ({ readonly kind: "bare" } & Neighbours)
  | { readonly kind: "comment" }
  /** `closer` is a quote, a bracket or a dollar tag. `escapes` says that a backslash is special. */
  | ({ readonly kind: "quoted"; readonly closer: string; readonly escapes: boolean } & Neighbours)
  /** In a string that the database runs, such as a function's body. `inner` is its place in that code. */
  | { readonly kind: "code"; readonly inner: Place };

const MAX_NESTING = 8;
const MARGIN = 200;
const WORD = /[\w$\u0080-\uffff]+/y;
const DOLLAR_TAG = /\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/y;
const CONTINUATION = /[ \t\f\v]*(?:--[^\n\r]*)?[\n\r](?:\s|--[^\n\r]*[\n\r]){0,9999}'/y;
const RUNS_A_STRING = /^(?:do|as|execute|program|plpgsql|plpython3?u|plperlu?)$/;

/** The place of each hole, in order, as one database's lexer sees it. */
export function placesIn(source: string, dialect: SqlDialect, nesting = 0): Place[] {
  return new Scanner(source, dialect === "postgres", nesting).scan();
}

class Scanner {
  readonly #places: Place[] = [];
  #at = 0;
  /** The last word, in lower case, while only spaces and comments have followed it. */
  #word = "";

  constructor(
    private readonly source: string,
    private readonly isPostgres: boolean,
    private readonly nesting: number,
  ) {}

  scan(): Place[] {
    const { source } = this;
    while (this.#at < source.length) {
      if (/[ \t\n\r\f\v]/.test(source.charAt(this.#at))) this.#at += 1;
      else if (source.startsWith("--", this.#at))
        this.#comment(this.#find(this.isPostgres ? /[\n\r]/g : /\n/g, this.#at));
      else if (source.startsWith("/*", this.#at)) this.#comment(this.#commentEnd());
      else this.#word = this.#acceptQuoted() ? "" : this.#bare();
    }
    return this.#places;
  }

  #acceptQuoted(): boolean {
    const opener = this.isPostgres
      ? (this.#match(DOLLAR_TAG) ?? this.#match(/e'|(?:u&)?['"]/iy))
      : this.#match(/['"`[]/y);
    if (opener === undefined) return false;
    const closer = opener.startsWith("$") ? opener : opener === "[" ? "]" : opener.slice(-1);
    const start = this.#at + opener.length;
    const isDoubled = closer.length === 1 && closer !== "]";
    const end = isDoubled
      ? this.#quoteEnd(start, closer, /^e/i.test(opener))
      : this.source.indexOf(closer, start);
    const body = this.source.slice(start, end < 0 ? undefined : end);
    this.#at = start + body.length + closer.length;
    if (body.includes(HOLE)) this.#placeInQuotes(body, closer, isDoubled && opener.length > 1);
    return true;
  }

  #placeInQuotes(body: string, closer: string, escapes: boolean): void {
    if (this.isPostgres && closer !== '"' && RUNS_A_STRING.test(this.#word)) {
      const code = closer === "'" ? body.replaceAll("''", "'") : body;
      // Code that cannot be followed counts as having no quotes, which lets the least through.
      const isClear = this.nesting < MAX_NESTING && !escapes;
      const inner = placesIn(isClear ? code : code.replace(/[^\0]/g, " "), "postgres", this.nesting + 1);
      for (const place of inner) this.#places.push({ kind: "code", inner: place });
      return;
    }
    for (let at = body.indexOf(HOLE); at >= 0; at = body.indexOf(HOLE, at + 1)) {
      this.#places.push({ kind: "quoted", closer, escapes, ...around(body, at) });
    }
  }

  /** A run of word characters and holes, or else one character. */
  #bare(): string {
    const start = this.#at;
    for (;;) {
      this.#at += this.#match(WORD)?.length ?? 0;
      if (this.source[this.#at] !== HOLE) break;
      this.#places.push({ kind: "bare", ...around(this.source, this.#at++) });
    }
    if (this.#at === start) this.#at += 1;
    return this.source.slice(start, this.#at).toLowerCase();
  }

  #quoteEnd(start: number, quote: string, hasEscapes: boolean): number {
    for (let at = start; at < this.source.length; at++) {
      if (hasEscapes && this.source[at] === "\\") at += 1;
      else if (this.source[at] === quote) {
        // PostgreSQL joins strings across a line break, and the second keeps the escapes of the first.
        const gap =
          this.source[at + 1] === quote ? quote : hasEscapes ? this.#match(CONTINUATION, at + 1) : undefined;
        if (gap === undefined) return at;
        if (gap.includes(HOLE)) fail("A value cannot stand in a comment between two parts of one string.");
        at += gap.length;
      }
    }
    return -1;
  }

  /** Comments nest in PostgreSQL, and not in SQLite. */
  #commentEnd(): number {
    let at = this.#at + 2;
    for (let depth = 1; depth > 0 && at < this.source.length; at += 2) {
      at = this.#find(this.isPostgres ? /\/\*|\*\//g : /\*\//g, at);
      depth += this.source[at] === "/" ? 1 : -1;
    }
    return at;
  }

  #comment(end: number): void {
    for (; this.#at < end; this.#at++)
      if (this.source[this.#at] === HOLE) this.#places.push({ kind: "comment" });
  }

  #match(pattern: RegExp, at = this.#at): string | undefined {
    pattern.lastIndex = at;
    return pattern.exec(this.source)?.[0];
  }

  #find(pattern: RegExp, from: number): number {
    pattern.lastIndex = from;
    return pattern.exec(this.source)?.index ?? this.source.length;
  }
}

function around(text: string, at: number): Neighbours {
  return { before: text.slice(Math.max(0, at - MARGIN), at), after: text.slice(at + 1, at + 1 + MARGIN) };
}
