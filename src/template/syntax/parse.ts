import type { TemplateArg } from "../../model/arg.js";
import { parseExpression } from "./expressions.js";
import { lexExpression, lexTemplate, type Syntax } from "./lexer.js";
import { parseBody } from "./statements.js";
import { Tokens } from "./tokens.js";
import type { Body, Expression } from "./tree.js";

export interface Template {
  readonly body: Body;
  readonly hasJinja: boolean;
  readonly hasRows: boolean;
  /** The expression, when the source is one `${{ }}` and nothing else. */
  readonly whole: Expression | undefined;
}

const CACHED_CHARACTERS = 2_000_000;

/** Parses each source once. A full cache starts afresh, which bounds a long-lived process. */
function cached<Parsed>(parse: (source: string) => Parsed): (source: string) => Parsed {
  const cache = new Map<string, Parsed>();
  let characters = 0;
  return (source) => {
    const known = cache.get(source);
    if (known !== undefined) return known;
    const parsed = parse(source);
    if (characters > CACHED_CHARACTERS) {
      cache.clear();
      characters = 0;
    }
    characters += source.length;
    cache.set(source, parsed);
    return parsed;
  };
}

function parserFor(syntax: Syntax): (source: string) => Template {
  return cached((source) => {
    const tokens = lexTemplate(source, syntax);
    const body = parseBody(new Tokens(tokens));
    const [first] = body;
    const isWhole = body.length === 1 && first?.at === 0 && tokens.at(-2)?.at === source.length - "}}".length;
    return {
      body,
      hasJinja: syntax.jinja && hasJinja(source, body),
      hasRows: tokens.some(({ kind, text }) => kind === "symbol" && text === "${{"),
      whole: isWhole && first.kind === "row" ? first.value : undefined,
    };
  });
}

/** Comments and `raw` leave no statement, so they are looked for in the source. */
function hasJinja(source: string, body: Body): boolean {
  if (body.some(({ kind }) => kind !== "text" && kind !== "row")) return true;
  return /\{#|\{%[-+]?\s*raw/.test(source);
}

export const parseJinja = parserFor({ jinja: true, rows: false });
export const parseRows = parserFor({ jinja: false, rows: true });
const parseBoth = parserFor({ jinja: true, rows: true });
const parseText = parserFor({ jinja: false, rows: false });

export function parseTemplate({ source, jinja, rows }: TemplateArg): Template {
  if (jinja === false) return rows ? parseRows(source) : parseText(source);
  return rows ? parseBoth(source) : parseJinja(source);
}

/** An expression that stands alone, with no braces. */
export const parseCondition = cached((source): Expression => {
  const tokens = new Tokens(lexExpression(source));
  const expression = parseExpression(tokens);
  if (tokens.peek().kind !== "end") tokens.expected("the end of the expression");
  return expression;
});
