import type { TemplateArg } from "../model/arg.js";
import { didYouMean } from "../model/suggest.js";
import { builtInNames, explainName } from "./airflow/names.js";
import { GLOBALS } from "./evaluate/globals.js";
import { applicationFault } from "./filters/index.js";
import { type RowRead, readsOf } from "./inspect.js";
import { parseTemplate } from "./syntax/parse.js";
import { type Body, bodiesOf, type Expression, operandsOf } from "./syntax/tree.js";

/** What a DAG adds to the names of its templates. */
export interface OwnNames {
  readonly airflow2Names: boolean;
  readonly names: readonly string[];
}

const ASKS = ["default", "d", "defined", "undefined"];

/** A sentence on the first filter or test that does not exist, in the `${{ }}` or the `{{ }}` of a template. */
export function unknownApplication(template: TemplateArg, tag: "row" | "print"): string | undefined {
  for (const node of expressionsIn(parseTemplate(template).body, tag)) {
    const fault = (node.kind === "filter" || node.kind === "test") && applicationFault(node.kind, node.name);
    if (fault) return fault;
  }
  return undefined;
}

/** A sentence on the first name in `{{ }}` that no run will have. Blocks can set or guard names, so none is judged beside one. */
export function unknownName(template: TemplateArg, own: OwnNames): string | undefined {
  const { body } = parseTemplate(template);
  if (hasBlocks(body)) return undefined;
  const nodes = expressionsIn(body, "print");
  const known = [...builtInNames(own.airflow2Names), ...GLOBALS.keys(), ...own.names];
  for (const node of nodes) {
    const isAsked = (node.kind === "filter" || node.kind === "test") && ASKS.includes(node.name);
    if (isAsked && node.of.kind === "name") known.push(node.of.name);
  }
  for (const node of nodes) {
    if (node.kind !== "name" || known.includes(node.name)) continue;
    const reason = explainName(node.name);
    return `"${node.name}" is undefined.${reason ? ` ${reason}` : didYouMean(node.name, known)}`;
  }
  return undefined;
}

/** The names and columns that Jinja reads. Beside a block, which may set or guard them, each is `optional`. */
export function jinjaReads(template: TemplateArg): RowRead[] {
  const { body } = parseTemplate(template);
  const reads = jinjaExpressions(body).flatMap(readsOf);
  return hasBlocks(body) ? reads.map((read) => ({ ...read, optional: true })) : reads;
}

/** What Jinja reads to name a connection, or a variable whose name has no prefix of the author's. */
export function secretChoices(template: TemplateArg): RowRead[] {
  return withOperands(jinjaExpressions(parseTemplate(template).body)).flatMap((node) => {
    const isGet = node.kind === "call" && node.of.kind === "attribute" && node.of.name === "get";
    if (!isGet && node.kind !== "item") return [];
    const [target, key] = operandsOf(node);
    const store = isGet && target ? operandsOf(target)[0] : target;
    if (!store || !key) return [];
    const isVariable = store.kind === "attribute" && isName(store.of, "var") && !hasPrefix(key);
    return isVariable || isName(store, "conn") ? readsOf(key) : [];
  });
}

function isName(node: Expression, name: string): boolean {
  return node.kind === "name" && node.name === name;
}

function hasPrefix(key: Expression): boolean {
  let first: Expression | undefined = key;
  while (first?.kind === "concat" || (first?.kind === "binary" && first.operator === "+"))
    [first] = operandsOf(first);
  return first?.kind === "literal" && first.value !== "";
}

function hasBlocks(body: Body): boolean {
  return body.some(({ kind }) => kind !== "text" && kind !== "row" && kind !== "print");
}

function jinjaExpressions(body: Body): Expression[] {
  return body.flatMap((statement) => [
    ...("value" in statement && statement.kind !== "row" ? [statement.value] : []),
    ...(statement.kind === "if" ? statement.branches.map(({ test }) => test) : []),
    ...bodiesOf(statement).flatMap(jinjaExpressions),
  ]);
}

function expressionsIn(body: Body, tag: "row" | "print"): Expression[] {
  const nodes = body.flatMap((statement) =>
    statement.kind === tag
      ? statement.value
      : bodiesOf(statement).flatMap((part) => expressionsIn(part, tag)),
  );
  return withOperands(nodes);
}

function withOperands(roots: readonly Expression[]): Expression[] {
  const nodes = [...roots];
  // A long chain of operators makes a deep tree, so the list grows while it is read.
  for (const node of nodes) for (const operand of operandsOf(node)) if (operand) nodes.push(operand);
  return nodes;
}
