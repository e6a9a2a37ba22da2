/** A row is an object that stands for every row. JavaScript would take it as true, with no complaint. */
import type { AnyNode, Function as FunctionNode, Pattern } from "acorn";
import { base, recursive, simple } from "acorn-walk";
import { isFunction, nameOf, type Syntax } from "./syntax.js";

type Names = ReadonlySet<string>;

/** The first place where a row's value decides something in JavaScript. */
export function findRowCondition(syntax: Syntax): AnyNode | undefined {
  const found: AnyNode[] = [];
  const takeRow = new Set<FunctionNode>();
  const test = (rows: Names, ...nodes: (AnyNode | null | undefined)[]): void => {
    for (const node of nodes) if (node && rows.has(rootOf(node))) found.push(node);
  };
  const without = (rows: Names, patterns: readonly Pattern[]): Set<string> => {
    const hidden = patterns.flatMap(namesIn);
    return new Set([...rows].filter((name) => !hidden.includes(name)));
  };
  const declaredIn = (...nodes: (AnyNode | null | undefined)[]) =>
    nodes.flatMap((node) => (node?.type === "VariableDeclaration" ? node.declarations : []));
  const inLoop = (rows: Names, head: AnyNode | null | undefined): Names =>
    without(
      rows,
      declaredIn(head).map(({ id }) => id),
    );

  recursive<Names>(syntax.program, new Set(), {
    CallExpression(call, rows, next) {
      if (/^(fleet|forEach)$/.test(syntax.builderOf(call) ?? ""))
        for (const body of call.arguments.flatMap(rowTakers)) takeRow.add(body);
      base.CallExpression?.(call, rows, next);
    },
    Function(node, rows, next) {
      const inner = without(rows, node.params);
      if (takeRow.has(node)) for (const name of node.params.flatMap(namesIn)) inner.add(name);
      base.Function?.(node, inner, next);
    },
    BlockStatement(block, rows, next) {
      let inner = rows;
      for (const { id, init } of declaredIn(...block.body))
        inner = init && inner.has(rootOf(init)) ? new Set([...inner, ...namesIn(id)]) : without(inner, [id]);
      base.BlockStatement?.(block, inner, next);
    },
    ForStatement: (node, rows, next) => base.ForStatement?.(node, inLoop(rows, node.init), next),
    ForInStatement: (node, rows, next) => base.ForInStatement?.(node, inLoop(rows, node.left), next),
    ForOfStatement: (node, rows, next) => base.ForOfStatement?.(node, inLoop(rows, node.left), next),
    CatchClause: (node, rows, next) => next(node.body, without(rows, node.param ? [node.param] : [])),
    Expression(node, rows, next) {
      test(rows, ...operandsTestedBy(node));
      next(node, rows);
    },
    Statement(node, rows, next) {
      test(rows, ...operandsTestedBy(node));
      next(node, rows);
    },
  });
  return found[0];
}

/** The body among a call's arguments, and the `where` in its options. */
function rowTakers(argument: AnyNode): FunctionNode[] {
  if (isFunction(argument)) return [argument as FunctionNode];
  if (argument.type !== "ObjectExpression") return [];
  return argument.properties.flatMap((part) =>
    part.type === "Property" && nameOf(part.key) === "where" ? rowTakers(part.value) : [],
  );
}

function operandsTestedBy(node: AnyNode): AnyNode[] {
  switch (node.type) {
    case "IfStatement":
    case "WhileStatement":
    case "ConditionalExpression":
      return node.test.type === "LogicalExpression" ? [node.test.right] : [node.test];
    case "SwitchStatement":
      return [node.discriminant];
    case "LogicalExpression":
      return [node.left];
    case "UnaryExpression":
      return node.operator === "!" ? [node.argument] : [];
    case "BinaryExpression":
      return /^[=!]==?$/.test(node.operator) ? [node.left, node.right] : [];
    default:
      return [];
  }
}

/** The `row` of `row.a.b`. */
function rootOf(node: AnyNode): string {
  if (node.type === "ChainExpression") return rootOf(node.expression);
  return node.type === "MemberExpression" ? rootOf(node.object) : node.type === "Identifier" ? node.name : "";
}

function namesIn(pattern: Pattern): string[] {
  if (pattern.type === "Identifier") return [pattern.name];
  const names: string[] = [];
  simple(pattern, {
    Pattern(part) {
      if (part.type === "Identifier") names.push(part.name);
    },
  });
  return names;
}
