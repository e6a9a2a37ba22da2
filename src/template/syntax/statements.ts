import { didYouMean } from "../../model/suggest.js";
import { fail } from "../error.js";
import { parseExpression, parseFilter, parseOr, parseTuple } from "./expressions.js";
import type { Tokens } from "./tokens.js";
import type { Application, Body, Expression, Statement, Target } from "./tree.js";

/** Parses what follows a tag's name, up to but without its last `%}`. */
type ParseTag = (tokens: Tokens, at: number) => Statement;

const TAGS = new Map<string, ParseTag>(
  Object.entries({
    if: parseIf,
    for: parseFor,
    set: parseSet,
    with: parseWith,
    macro: parseMacro,
    filter: parseFilterBlock,
    include: parseInclude,
    import: parseImport,
    from: parseFrom,
    do: (tokens: Tokens, at: number): Statement => ({ kind: "do", at, value: parseTuple(tokens) }),
  }),
);
const UNSUPPORTED_TAGS = ["extends", "block", "call", "autoescape", "trans", "break", "continue"];
const CONSTANT = /^(?:[tT]rue|[fF]alse|[nN]one)$/;

/** Statements up to the end of the source, or up to the name of one of the `enders`. */
export function parseBody(tokens: Tokens, enders: readonly string[] = []): Body {
  const body: Statement[] = [];
  while (tokens.peek().kind !== "end") {
    const { kind, text, at } = tokens.next();
    if (kind === "text") body.push({ kind, at, text });
    else if (text === "{%") {
      if (enders.some((ender) => tokens.sees(ender))) break;
      body.push(parseTag(tokens, at, enders));
      tokens.expect("%}");
    } else {
      body.push({ kind: text === "{{" ? "print" : "row", at, value: parseTuple(tokens) });
      tokens.expect("}}");
    }
  }
  return body;
}

function parseTag(tokens: Tokens, at: number, enders: readonly string[]): Statement {
  const name = tokens.name();
  const parse = TAGS.get(name);
  if (parse) return parse(tokens, at);
  if (UNSUPPORTED_TAGS.includes(name)) fail(`{% ${name} %} is not supported.`, at);
  const open = enders.length > 0 ? ` The open block ends with {% ${enders.at(-1)} %}.` : "";
  fail(`Unexpected tag "${name}".${didYouMean(name, [...enders, ...TAGS.keys(), "raw"]) || open}`, at);
}

/** The rest of an opening tag, and its block. The name of the tag that ends the block comes next. */
function parseBlock(tokens: Tokens, at: number, ...enders: string[]): Body {
  tokens.accept(":");
  tokens.expect("%}");
  const body = tokens.nested(() => parseBody(tokens, enders));
  if (tokens.peek().kind === "end") fail(`This block has no {% ${enders.at(-1)} %}.`, at);
  return body;
}

function parseLastBlock(tokens: Tokens, at: number, ender: string): Body {
  const body = parseBlock(tokens, at, ender);
  tokens.next();
  return body;
}

function parseElse(tokens: Tokens, at: number, ender: string): Body {
  return tokens.next().text === "else" ? parseLastBlock(tokens, at, ender) : [];
}

function parseIf(tokens: Tokens, at: number): Statement {
  const branches = [];
  do
    branches.push({
      test: parseTuple(tokens, parseOr),
      body: parseBlock(tokens, at, "elif", "else", "endif"),
    });
  while (tokens.accept("elif"));
  return { kind: "if", at, branches, otherwise: parseElse(tokens, at, "endif") };
}

function parseFor(tokens: Tokens, at: number): Statement {
  const target = parseTarget(tokens);
  tokens.expect("in");
  const value = parseTuple(tokens, parseOr);
  const test = tokens.accept("if") ? parseExpression(tokens) : undefined;
  if (tokens.sees("recursive")) fail("Recursive loops are not supported. A macro may call itself.", at);
  const body = parseBlock(tokens, at, "else", "endfor");
  return { kind: "for", at, target, value, test, body, otherwise: parseElse(tokens, at, "endfor") };
}

function parseTarget(tokens: Tokens): Target {
  const first = parseSingleTarget(tokens);
  if (!tokens.sees(",")) return first;
  const targets = [first];
  while (tokens.accept(",") && !tokens.sees(")")) targets.push(parseSingleTarget(tokens));
  return targets;
}

function parseSingleTarget(tokens: Tokens): Target {
  if (tokens.accept("(")) {
    const inner = tokens.nested(() => parseTarget(tokens));
    tokens.expect(")");
    return inner;
  }
  if (CONSTANT.test(tokens.peek().text)) tokens.expected("a name");
  const name = tokens.name();
  return tokens.accept(".") ? { namespace: name, name: tokens.name() } : name;
}

function parseSet(tokens: Tokens, at: number): Statement {
  const target = parseTarget(tokens);
  if (tokens.accept("=")) return { kind: "set", at, target, value: parseTuple(tokens) };
  const filters = parseFilterChain(tokens);
  return { kind: "capture", at, target, filters, body: parseLastBlock(tokens, at, "endset") };
}

function parseFilterBlock(tokens: Tokens, at: number): Statement {
  const filters = [parseFilter(tokens), ...parseFilterChain(tokens)];
  return { kind: "capture", at, target: undefined, filters, body: parseLastBlock(tokens, at, "endfilter") };
}

function parseFilterChain(tokens: Tokens): Application[] {
  const filters = [];
  while (tokens.accept("|")) filters.push(parseFilter(tokens));
  return filters;
}

function parseWith(tokens: Tokens, at: number): Statement {
  const bindings: [Target, Expression][] = [];
  while (!tokens.sees("%}")) {
    if (bindings.length > 0) tokens.expect(",");
    const target = parseTarget(tokens);
    tokens.expect("=");
    bindings.push([target, parseExpression(tokens)]);
  }
  return { kind: "with", at, bindings, body: parseLastBlock(tokens, at, "endwith") };
}

function parseMacro(tokens: Tokens, at: number): Statement {
  const name = tokens.name();
  tokens.expect("(");
  const parameters = tokens.separated(
    ")",
    () => [tokens.name(), tokens.accept("=") ? parseExpression(tokens) : undefined] as const,
  );
  return { kind: "macro", at, name, parameters, body: parseLastBlock(tokens, at, "endmacro") };
}

function parseInclude(tokens: Tokens, at: number): Statement {
  const value = parseExpression(tokens);
  const mayBeMissing = tokens.accept("ignore");
  if (mayBeMissing) tokens.expect("missing");
  skipContextClause(tokens);
  return { kind: "include", at, value, mayBeMissing };
}

function parseImport(tokens: Tokens, at: number): Statement {
  const value = parseExpression(tokens);
  tokens.expect("as");
  const as = tokens.name();
  skipContextClause(tokens);
  return { kind: "import", at, value, as };
}

function parseFrom(tokens: Tokens, at: number): Statement {
  const value = parseExpression(tokens);
  tokens.expect("import");
  const as: [string, string][] = [];
  do {
    const name = tokens.name();
    as.push([name, tokens.accept("as") ? tokens.name() : name]);
  } while (tokens.accept(","));
  skipContextClause(tokens);
  return { kind: "import", at, value, as };
}

/** Another file always sees the names around the tag. */
function skipContextClause(tokens: Tokens): void {
  if (tokens.accept("with") || tokens.accept("without")) tokens.expect("context");
}
