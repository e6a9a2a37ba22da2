import { fail } from "../error.js";
import { closingQuote, intLiteral, normalizeNewlines, unescapeString } from "./literals.js";
import type { Literal } from "./tree.js";

/** Which tags are special in a source. */
export interface Syntax {
  readonly jinja: boolean;
  readonly rows: boolean;
}

export interface Token {
  /** A `symbol` is an operator or a tag's delimiter. */
  readonly kind: "text" | "symbol" | "name" | "literal" | "end";
  readonly text: string;
  readonly at: number;
  readonly value?: Literal;
}

const SPACE = /\s*/y;
const NAME = /[\p{ID_Start}_]\p{ID_Continue}*/uy;
// The bounds keep a very long run of digits from exhausting the regular expression engine.
const DIGITS = String.raw`\d(?:_?\d){0,9999}`;
const FLOAT = new RegExp(String.raw`(?<!\.)${DIGITS}(?:(?:\.${DIGITS})?e[+-]?${DIGITS}|\.${DIGITS})`, "iy");
const INT = /0b(?:_?[01]){1,9999}|0o(?:_?[0-7]){1,9999}|0x(?:_?[\da-f]){1,9999}|[1-9](?:_?\d){0,9999}|0+/iy;
const OPERATOR = /\/\/|\*\*|[=!<>]=|[-+*/%~[\](){}<>=.:|,]/y;
const RAW = /[-+]?\s*raw\s*(?:-%\}\s*|%\})/y;
const END_RAW = /\{%([-+]?)\s*endraw\s*(?:-%\}\s*|\+?%\})/g;
const CLOSERS = { "{{": /-\}\}\s*|\}\}/y, "{%": /-%\}\s*|\+?%\}/y, "${{": /\}\}/y };

export function lexTemplate(source: string, syntax: Syntax): Token[] {
  // Jinja drops one newline at the very end.
  return new Lexer(syntax.jinja ? source.replace(/(?:\r\n|\r|\n)$/, "") : source, syntax).template();
}

export function lexExpression(source: string): Token[] {
  return new Lexer(source, { jinja: false, rows: false }).expression();
}

class Lexer {
  readonly #tokens: Token[] = [];
  #at = 0;

  constructor(
    private readonly source: string,
    private readonly syntax: Syntax,
  ) {}

  template(): Token[] {
    for (const { 0: opener, index } of this.#openers()) {
      const control = opener === "${{" ? "" : this.source.charAt(index + 2);
      this.#text(index, control === "-");
      this.#at = index + opener.length;
      if (opener === "{#") this.#comment(index);
      else if (opener === "{%" && this.#take(RAW) !== undefined) this.#raw(index);
      else {
        if (control === "-" || control === "+") this.#at += 1;
        this.#tag(opener as keyof typeof CLOSERS, index);
      }
    }
    this.#text(this.source.length, false);
    return this.#finish();
  }

  expression(): Token[] {
    while (this.#hasMore()) this.#token();
    return this.#finish();
  }

  *#openers(): Generator<RegExpExecArray> {
    const pattern = /\$?\{\{|\{[%#]/g;
    for (let match = pattern.exec(this.source); match; match = pattern.exec(this.source)) {
      if (match[0] === "${{" ? this.syntax.rows : this.syntax.jinja) yield match;
      pattern.lastIndex = Math.max(this.#at, match.index + 1);
    }
  }

  #text(end: number, trimsEnd: boolean): void {
    const written = this.source.slice(this.#at, end);
    const text = trimsEnd ? written.trimEnd() : written;
    if (text === "") return;
    this.#tokens.push({
      kind: "text",
      text: this.syntax.jinja ? normalizeNewlines(text) : text,
      at: this.#at,
    });
  }

  #comment(start: number): void {
    const end = this.source.indexOf("#}", this.#at);
    if (end < 0) {
      const hint =
        this.source[start - 1] === "$" ? " Put the shell's ${#…} inside {% raw %}…{% endraw %}." : "";
      fail(`{# opens a comment that no #} closes.${hint}`, start);
    }
    this.#at = end + 2;
    if (this.source[end - 1] === "-") this.#take(SPACE);
  }

  #raw(start: number): void {
    END_RAW.lastIndex = this.#at;
    const end = END_RAW.exec(this.source) ?? fail("{% raw %} has no {% endraw %}.", start);
    this.#text(end.index, end[1] === "-");
    this.#at = end.index + end[0].length;
  }

  #tag(opener: keyof typeof CLOSERS, start: number): void {
    const closer = opener === "{%" ? "%}" : "}}";
    this.#tokens.push({ kind: "symbol", text: opener, at: start });
    // The braces of a dict do not close the tag.
    let openBraces = 0;
    while (this.#hasMore()) {
      const at = this.#at;
      if (openBraces <= 0 && this.#take(CLOSERS[opener]) !== undefined) {
        this.#tokens.push({ kind: "symbol", text: closer, at });
        return;
      }
      if (this.source[at] === "{") openBraces += 1;
      if (this.source[at] === "}") openBraces -= 1;
      this.#token();
    }
    fail(`${opener} is never closed by ${closer}.`, start);
  }

  #token(): void {
    const at = this.#at;
    const read = this.#read(at);
    this.#tokens.push({ ...read, text: this.source.slice(at, this.#at), at });
  }

  #read(at: number): Pick<Token, "kind" | "value"> {
    const first = String.fromCodePoint(this.source.codePointAt(at) ?? 0);
    if (first === "'" || first === '"') {
      const end = closingQuote(this.source, at + 1, first);
      if (end < 0) fail("This string is never closed.", at);
      this.#at = end + 1;
      return {
        kind: "literal",
        value: unescapeString(normalizeNewlines(this.source.slice(at + 1, end)), at),
      };
    }
    if (this.#take(NAME) !== undefined) return { kind: "name" };
    if (this.#take(OPERATOR) !== undefined) return { kind: "symbol" };
    const float = this.#take(FLOAT);
    if (float !== undefined) return { kind: "literal", value: Number(float.replaceAll("_", "")) };
    const int =
      this.#take(INT) ?? fail(`Unexpected character ${JSON.stringify(first)}.${hintFor(first)}`, at);
    return { kind: "literal", value: intLiteral(int, at) };
  }

  #hasMore(): boolean {
    this.#take(SPACE);
    return this.#at < this.source.length;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const text = pattern.exec(this.source)?.[0];
    this.#at += text?.length ?? 0;
    return text;
  }

  #finish(): Token[] {
    this.#tokens.push({ kind: "end", text: "", at: this.source.length });
    return this.#tokens;
  }
}

function hintFor(character: string): string {
  if (character === "&") return ' Write "and".';
  if (character === "!") return ' Write "not".';
  if (character === "$") return " Inside a tag, write a name as it is, with no braces or $.";
  return "‘’“”".includes(character) ? " Use straight quotes." : "";
}
