/** From a script and its parameters to statements with placeholders that a driver binds. */
import { entriesOf, fieldOf, itemsOf, type Value } from "../../model/value.js";
import type { SqlDialect } from "../../template/index.js";

export interface Statement {
  readonly text: string;
  readonly values: readonly Value[];
  /** Its first word, in lower case. */
  readonly verb: string;
}

/** Gives the placeholder for a value, which is the statement's `position`th, from 1. */
export type Placeholder = (position: number, value: Value) => string;

const WORD = String.raw`[\w\u0080-\uffff][\w$\u0080-\uffff]*`;
const SHARED = String.raw`'(?:[^']+|'')*'?|"(?:[^"]+|"")*"?|%%|%s\b|%\([^)]*\)s|::|[:@$]\w+|\?\d*|\s+|${WORD}|.`;
const TOKENS: Readonly<Record<SqlDialect, RegExp>> = {
  sqlite: new RegExp(String.raw`--[^\n]*|/\*.*?(?:\*/|$)|\[[^\]]*\]?|\x60[^\x60]*\x60?|${SHARED}`, "sy"),
  postgres: new RegExp(
    String.raw`--[^\n\r]*|/\*|[eE]'(?:[^'\\]+|\\.|''|'[ \t\f\v]*[\n\r]\s*')*'?|(\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$).*?(?:\1|$)|${SHARED}`,
    "sy",
  ),
};
/** These hold statements of their own, and end with `; END`. */
const COMPOUND: Readonly<Record<SqlDialect, RegExp>> = {
  sqlite: /^create (temp |temporary )?trigger /,
  postgres: /^create .* begin atomic (?!end$)/s,
};
/** Most certain first: in PostgreSQL a `?` may also be an operator. */
const POSITIONAL = [/^%s$/, /^\$\d+$/, /^\?\d*$/];

const isBlank = (token: string): boolean => /^(\s|--|\/\*)/.test(token);

/** Each statement as its tokens. Those that are only comments are left out. */
export function splitScript(script: string, dialect: SqlDialect): string[][] {
  const statements: string[][] = [];
  let [tokens, words, depth]: [string[], string[], number] = [[], [], 0];
  const isOpen = () =>
    depth > 0 ||
    (words[0] === "create" && COMPOUND[dialect].test(words.join(" ")) && words.slice(-2).join("") !== ";end");
  for (const token of tokensOf(script, dialect)) {
    if (token === ";" && !isOpen()) {
      if (words.length > 0) statements.push(tokens);
      [tokens, words, depth] = [[], [], 0];
      continue;
    }
    depth += Number(token === "(") - Number(token === ")");
    tokens.push(token);
    if (!isBlank(token)) words.push(/^[\w;]+$/.test(token) ? token.toLowerCase() : "_");
  }
  return words.length > 0 ? [...statements, tokens] : statements;
}

function* tokensOf(script: string, dialect: SqlDialect): Generator<string> {
  const pattern = TOKENS[dialect];
  for (let at = 0; at < script.length; ) {
    pattern.lastIndex = at;
    const [match = script.slice(at)] = pattern.exec(script) ?? [];
    const token = match === "/*" ? nestedComment(script, at) : match;
    at += token.length;
    yield token;
  }
}

function nestedComment(script: string, start: number): string {
  let depth = 0;
  for (const { 0: mark, index } of script.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === "/*" ? 1 : -1;
    if (depth === 0) return script.slice(start, start + index + 2);
  }
  return script.slice(start);
}

/** Positional parameters are counted on through all of `statements`. With no parameters, the text is left alone. */
export function bind(
  statements: readonly (readonly string[])[],
  parameters: Value | undefined,
  dialect: SqlDialect,
  placeholder: Placeholder,
): Statement[] {
  const source = new Parameters(parameters ?? null, statements.flat(), dialect);
  const bound = statements.map((tokens) => {
    const values: Value[] = [];
    const place = (value: Value) => placeholder(values.push(value), value);
    let [text, previous] = ["", ""];
    for (const token of tokens) {
      const value = source.valueFor(token);
      const list = value !== undefined && previous === "in" ? itemsOf(value) : undefined;
      if (list?.length === 0 && dialect === "postgres")
        throw new Error("The list for IN is empty. Write = ANY(…), which takes an empty one");
      if (list) text += `(${list.map(place).join(", ")})`;
      else if (value !== undefined) text += place(value);
      else text += parameters !== undefined && dialect === "postgres" ? token.replaceAll("%%", "%") : token;
      if (!isBlank(token)) previous = token.toLowerCase();
    }
    return { text, values, verb: tokens.find((token) => !isBlank(token))?.toLowerCase() ?? "" };
  });
  source.checkCount();
  return bound;
}

class Parameters {
  readonly #items: readonly Value[] | undefined;
  readonly #isNamed: boolean;
  readonly #style: RegExp | undefined;
  #wanted = 0;

  constructor(
    private readonly given: Value,
    tokens: readonly string[],
    private readonly dialect: SqlDialect,
  ) {
    this.#items = itemsOf(given);
    this.#isNamed = entriesOf(given) !== undefined;
    if (this.#items?.length)
      this.#style = POSITIONAL.find((style) => tokens.some((token) => style.test(token)));
  }

  /** Undefined for a token that is no placeholder. */
  valueFor(token: string): Value | undefined {
    if (this.dialect === "postgres" && /^([eE]?'|\$\w*\$)/.test(token)) this.#refuseInside(token);
    if (this.#isNamed) return this.#named(token);
    if (!this.#style?.test(token)) return undefined;
    const position = Number(/\d+/.exec(token)?.[0] ?? this.#wanted + 1);
    this.#wanted = Math.max(this.#wanted, position);
    return this.#items?.[position - 1] ?? null;
  }

  checkCount(): void {
    if (this.#wanted === 0 || this.#wanted === this.#items?.length) return;
    throw new Error(`The SQL takes ${this.#wanted} parameters, and was given ${this.#items?.length}`);
  }

  /** Airflow's driver fills in a placeholder between quotes too. Here it would be stored as it is written. */
  #refuseInside(quoted: string): void {
    const takesPercent = Boolean(this.#items?.length) && (this.#style?.test("%s") ?? true);
    for (const [mark, name] of quoted.matchAll(/%%|%s\b|%\(([^)]*)\)s/g)) {
      if (name === undefined ? mark === "%s" && takesPercent : fieldOf(this.given, name) !== undefined)
        throw new Error(
          `${mark} is inside quotes, where no parameter can be bound. Write it bare, or %% for a %`,
        );
    }
  }

  #named(token: string): Value | undefined {
    const isPostgres = this.dialect === "postgres";
    const [, certain, likely] =
      (isPostgres ? /^%\((.*)\)s$|^:(\D\w*)$/ : /^%\((.*)\)s$|^[:@$](\w+)$/).exec(token) ?? [];
    const name = certain ?? likely;
    const value = name === undefined ? undefined : fieldOf(this.given, name);
    // In PostgreSQL, `:name` may also end the slice of an array.
    if (value !== undefined || name === undefined || (isPostgres && certain === undefined)) return value;
    throw new Error(`The SQL takes a parameter "${name}", and was given none of that name`);
  }
}
