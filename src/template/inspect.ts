import type { TemplateArg } from "../model/arg.js";
import { mentionsVariable } from "./env.js";
import { TemplateError } from "./error.js";
import { GLOBALS } from "./evaluate/globals.js";
import { parseCondition, parseTemplate } from "./syntax/parse.js";
import { type Body, bodiesOf, type Expression, operandsOf } from "./syntax/tree.js";

export interface RowRead {
  readonly name: string;
  /** Absent when the row is read whole, or the column is computed. */
  readonly column?: string;
  /** Of the column, or else of the name. */
  readonly offset: number;
  /** A missing column is no fault here: the expression asks with `default`, `is defined` or `.get`. */
  readonly optional?: true;
}

export interface TemplateUses {
  readonly jinja: boolean;
  readonly rows: boolean;
  readonly env: boolean;
  /** The source is one `${{ }}` and nothing else. */
  readonly whole: boolean;
  /** What the `${{ }}` expressions read. */
  readonly reads: readonly RowRead[];
}

function faultIn(parse: () => unknown): TemplateError | undefined {
  try {
    parse();
    return undefined;
  } catch (error) {
    if (error instanceof TemplateError) return error;
    throw error;
  }
}

/** The first fault of syntax. Names and filters are looked up only when the template is rendered. */
export function checkTemplate(arg: TemplateArg): TemplateError | undefined {
  return faultIn(() => parseTemplate(arg));
}

export function checkExpression(expression: string): TemplateError | undefined {
  return faultIn(() => parseCondition(expression));
}

/** For a source that does not parse, this tells only which tags it seems to open. */
export function templateUses(arg: TemplateArg): TemplateUses {
  const env = mentionsVariable(arg.source);
  if (checkTemplate(arg)) {
    const rest = arg.rows ? arg.source.replaceAll("${{", "") : arg.source;
    return {
      jinja: arg.jinja !== false && /\{[{%#]/.test(rest),
      rows: rest !== arg.source,
      env,
      whole: false,
      reads: [],
    };
  }
  const { body, hasJinja, hasRows, whole } = parseTemplate(arg);
  const reads = hasRows ? rowExpressions(body).flatMap(readsOf) : [];
  return { jinja: hasJinja, rows: hasRows, env, whole: whole !== undefined, reads };
}

function rowExpressions(body: Body): Expression[] {
  return body.flatMap((statement) =>
    statement.kind === "row" ? statement.value : bodiesOf(statement).flatMap(rowExpressions),
  );
}

const ASKS = ["default", "d", "defined", "undefined"];

// A long chain of operators makes a deep tree, so this keeps its own stack.
export function readsOf(expression: Expression): RowRead[] {
  const reads: RowRead[] = [];
  const asked = new Set<string>();
  const pending = [expression];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const question = questionIn(node);
    if (question) asked.add(`${question.name}.${question.column}`);
    const read = node.kind === "call" ? question : columnRead(node);
    if (read) reads.push(read);
    else if (node.kind === "name" && !GLOBALS.has(node.name))
      reads.push({ name: node.name, offset: node.at });
    // What is called on a row is a method, and no column.
    const [first, ...others] = operandsOf(node);
    const owner = node.kind === "call" && first?.kind === "attribute" ? first.of : first;
    for (const operand of [read ? undefined : owner, ...others]) if (operand) pending.push(operand);
  }
  return reads
    .sort((one, other) => one.offset - other.offset)
    .map((read) =>
      read.column !== undefined && asked.has(`${read.name}.${read.column}`)
        ? { ...read, optional: true }
        : read,
    );
}

function columnOf(row: Expression | undefined, key: Expression | undefined): RowRead | undefined {
  if (row?.kind !== "name" || key?.kind !== "literal" || typeof key.value !== "string") return undefined;
  return { name: row.name, column: key.value, offset: key.at };
}

function columnRead(node: Expression): RowRead | undefined {
  if (node.kind === "attribute") return columnOf(node.of, { kind: "literal", at: node.at, value: node.name });
  return node.kind === "item" ? columnOf(node.of, node.key) : undefined;
}

/** The column that a node asks about, allowing that it may be missing. */
function questionIn(node: Expression): RowRead | undefined {
  if ((node.kind === "filter" || node.kind === "test") && ASKS.includes(node.name))
    return columnRead(node.of);
  if (node.kind === "compare" && node.operators[0]?.endsWith("in"))
    return columnOf(node.items[1], node.items[0]);
  const isGet = node.kind === "call" && node.of.kind === "attribute" && node.of.name === "get";
  return isGet ? columnOf(operandsOf(node.of)[0], node.args[0]?.value) : undefined;
}
