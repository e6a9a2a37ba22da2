import { fail } from "../error.js";
import type { Tokens } from "./tokens.js";
import type { Application, Argument, Comparison, Expression, ExpressionOf, Literal } from "./tree.js";

type Parse = (tokens: Tokens) => Expression;

const CONSTANTS = new Map<string, Literal>(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
const COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "in"] as const;

export function parseExpression(tokens: Tokens): Expression {
  return tokens.nested(() => {
    let yes = parseOr(tokens);
    while (tokens.sees("if")) {
      const { at } = tokens.next();
      const test = parseOr(tokens);
      yes = {
        kind: "choice",
        at,
        test,
        yes,
        no: tokens.accept("else") ? parseExpression(tokens) : undefined,
      };
    }
    return yes;
  });
}

/** An expression, or several with commas between them. */
export function parseTuple(tokens: Tokens, item: Parse = parseExpression): Expression {
  const first = item(tokens);
  if (!tokens.sees(",")) return first;
  const items = [first];
  while (tokens.accept(",") && !["}}", "%}", ")", "]", ""].some((closer) => tokens.sees(closer))) {
    items.push(item(tokens));
  }
  return { kind: "tuple", at: first.at, items };
}

function leftToRight(operators: readonly ExpressionOf<"binary">["operator"][], operand: Parse): Parse {
  return (tokens) => {
    let left = operand(tokens);
    for (;;) {
      const operator = operators.find((candidate) => tokens.sees(candidate));
      if (!operator) return left;
      left = { kind: "binary", at: tokens.next().at, operator, left, right: operand(tokens) };
    }
  };
}

// Unlike Python's, Jinja's ** groups to the left, and binds less tightly than a sign.
const parsePower = leftToRight(["**"], (tokens) => parseFilters(tokens, parseSigned(tokens)));
const parseProduct = leftToRight(["*", "/", "//", "%"], parsePower);
const parseSum = leftToRight(["+", "-"], parseConcat);
const parseAnd = leftToRight(["and"], parseNot);
/** An expression that stops before `if`. */
export const parseOr = leftToRight(["or"], parseAnd);

function parseNot(tokens: Tokens): Expression {
  if (!tokens.sees("not")) return parseComparison(tokens);
  return { kind: "not", at: tokens.next().at, of: tokens.nested(() => parseNot(tokens)) };
}

function parseComparison(tokens: Tokens): Expression {
  const first = parseSum(tokens);
  const { at } = tokens.peek();
  const items = [first];
  const operators: Comparison[] = [];
  for (;;) {
    const isNegated = tokens.sees("in", 1) && tokens.accept("not");
    const operator = COMPARISONS.find((candidate) => tokens.accept(candidate));
    if (!operator) return operators.length > 0 ? { kind: "compare", at, operators, items } : first;
    operators.push(isNegated ? "not in" : operator);
    items.push(parseSum(tokens));
  }
}

function parseConcat(tokens: Tokens): Expression {
  const first = parseProduct(tokens);
  const items = [first];
  while (tokens.accept("~")) items.push(parseProduct(tokens));
  return items.length > 1 ? { kind: "concat", at: first.at, items } : first;
}

function parseSigned(tokens: Tokens): Expression {
  if (!tokens.sees("-") && !tokens.sees("+")) return parsePostfix(tokens, parsePrimary(tokens));
  const { at, text } = tokens.next();
  return { kind: text === "-" ? "negative" : "positive", at, of: tokens.nested(() => parseSigned(tokens)) };
}

function parsePrimary(tokens: Tokens): Expression {
  const { kind, text, at } = tokens.peek();
  if (kind === "name") {
    const value = CONSTANTS.get(tokens.name());
    return value === undefined ? { kind: "name", at, name: text } : { kind: "literal", at, value };
  }
  if (kind === "literal") {
    let value = tokens.next().value as Literal;
    while (typeof value === "string" && typeof tokens.peek().value === "string") value += tokens.next().value;
    return { kind: "literal", at, value };
  }
  if (tokens.accept("["))
    return { kind: "list", at, items: tokens.separated("]", () => parseExpression(tokens)) };
  if (tokens.sees("{") && tokens.sees("{", 1))
    fail("Tags do not nest. Inside one, write a name as it is.", at);
  if (tokens.accept("{"))
    return { kind: "dict", at, items: tokens.separated("}", () => parsePair(tokens)).flat() };
  if (!tokens.accept("(")) tokens.expected("a value");
  const inner: Expression = tokens.sees(")") ? { kind: "tuple", at, items: [] } : parseTuple(tokens);
  tokens.expect(")");
  return inner;
}

function parsePair(tokens: Tokens): Expression[] {
  const key = parseExpression(tokens);
  tokens.expect(":");
  return [key, parseExpression(tokens)];
}

function parsePostfix(tokens: Tokens, primary: Expression): Expression {
  let of = primary;
  for (;;) {
    if (tokens.accept(".")) of = parseAttribute(tokens, of);
    else if (tokens.accept("[")) of = parseSubscript(tokens, of);
    else if (tokens.sees("(")) of = { kind: "call", at: of.at, of, args: parseArguments(tokens) };
    else return of;
  }
}

function parseAttribute(tokens: Tokens, of: Expression): Expression {
  const { at, value } = tokens.peek();
  if (typeof value !== "bigint") return { kind: "attribute", at, of, name: tokens.name() };
  return { kind: "item", at, of, key: parsePrimary(tokens) };
}

function parseSubscript(tokens: Tokens, of: Expression): Expression {
  const { at } = tokens.peek();
  const bound = (): Expression | undefined =>
    tokens.sees(":") || tokens.sees("]") ? undefined : parseTuple(tokens);
  const bounds = [bound()];
  while (bounds.length < 3 && tokens.accept(":")) bounds.push(bound());
  const key = bounds.length > 1 ? undefined : (bounds[0] ?? tokens.expected("a key or an index"));
  tokens.expect("]");
  return key ? { kind: "item", at, of, key } : { kind: "slice", at, of, bounds };
}

function parseArguments(tokens: Tokens): Argument[] {
  if (!tokens.accept("(")) return [];
  let hasKeyword = false;
  return tokens.separated(")", () => {
    const { at, kind } = tokens.peek();
    if (tokens.sees("*") || tokens.sees("**"))
      return { name: tokens.next().text, value: parseExpression(tokens) };
    if (kind === "name" && tokens.sees("=", 1)) {
      const name = tokens.name();
      tokens.next();
      hasKeyword = true;
      return { name, value: parseExpression(tokens) };
    }
    if (hasKeyword) fail("An argument without a name cannot follow one with a name.", at);
    return { value: parseExpression(tokens) };
  });
}

export function parseFilter(tokens: Tokens): Application {
  return { at: tokens.peek().at, name: tokens.name(), args: parseArguments(tokens) };
}

function parseFilters(tokens: Tokens, operand: Expression): Expression {
  let of = operand;
  for (;;) {
    if (tokens.accept("|")) of = { kind: "filter", of, ...parseFilter(tokens) };
    else if (tokens.accept("is")) of = parseTest(tokens, of);
    else if (tokens.sees("(")) of = { kind: "call", at: of.at, of, args: parseArguments(tokens) };
    else return of;
  }
}

function parseTest(tokens: Tokens, of: Expression): Expression {
  const isNegated = tokens.accept("not");
  const { at } = tokens.peek();
  const name = tokens.name();
  const { kind, text } = tokens.peek();
  // One argument needs no parentheses: `is divisibleby 3`.
  const hasBareArgument =
    kind === "name"
      ? !["else", "or", "and", "if"].includes(text)
      : kind === "literal" || text === "[" || text === "{";
  const args = hasBareArgument
    ? [{ value: parsePostfix(tokens, parsePrimary(tokens)) }]
    : parseArguments(tokens);
  const test: Expression = { kind: "test", at, of, name, args };
  return isNegated ? { kind: "not", at, of: test } : test;
}
