import { fail } from "../error.js";
import type { Token } from "./lexer.js";

const MAX_NESTING = 100;

/** The parsers' place in a list of tokens. */
export class Tokens {
  #index = 0;
  #nesting = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.#index + ahead, this.tokens.length - 1)] as Token;
  }

  next(): Token {
    const token = this.peek();
    this.#index += 1;
    return token;
  }

  /** Whether a symbol or keyword comes next. */
  sees(word: string, ahead = 0): boolean {
    const { kind, text } = this.peek(ahead);
    return text === word && kind !== "text";
  }

  accept(word: string): boolean {
    if (!this.sees(word)) return false;
    this.#index += 1;
    return true;
  }

  expect(word: string): void {
    if (!this.accept(word)) this.expected(`"${word}"`);
  }

  name(): string {
    return this.peek().kind === "name" ? this.next().text : this.expected("a name");
  }

  expected(what: string): never {
    const { kind, text, at } = this.peek();
    const hint = this.sees("=") ? ' To compare, write "==".' : "";
    fail(`Expected ${what}, but found ${kind === "end" ? "the end" : `"${text.slice(0, 40)}"`}.${hint}`, at);
  }

  /** Items with commas between them, and perhaps after them, up to and with `closer`. */
  separated<Item>(closer: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.accept(closer)) {
      items.push(item());
      if (!this.sees(closer) && !this.accept(",")) this.expected(`"," or "${closer}"`);
    }
    return items;
  }

  nested<Result>(parse: () => Result): Result {
    this.#nesting += 1;
    if (this.#nesting > MAX_NESTING)
      fail(`The template nests more than ${MAX_NESTING} deep.`, this.peek().at);
    const result = parse();
    this.#nesting -= 1;
    return result;
  }
}
