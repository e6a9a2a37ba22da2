import { fail, TemplateError } from "../error.js";
import { applyFilter, applyTest } from "../filters/index.js";
import { asString, NO_KEYWORDS } from "../python/arguments.js";
import { ascend, deeper, descend } from "../python/budget.js";
import { isTrue } from "../python/compare.js";
import { itemsIn, pairsIn, slice } from "../python/sequences.js";
import { joinText, toText } from "../python/text.js";
import { Dict, type Keywords, type Py, tuple, Undefined } from "../python/types.js";
import type { Application, Argument, Expression, ExpressionOf } from "../syntax/tree.js";
import { call, getItem, getMethod } from "./access.js";
import type { Frame } from "./frame.js";
import { binary, COMPARISONS, signed } from "./operators.js";
import { checkArithmetic, checkComparison, checkTruth, type Operand, operandOf } from "./untyped-cells.js";

export function evaluate(node: Expression, frame: Frame): Py {
  try {
    descend();
    const value = evaluateNode(node, frame);
    ascend();
    if (value instanceof Undefined) value.at ??= node.at;
    return value;
  } catch (error) {
    if (error instanceof TemplateError) error.place(node.at);
    throw error;
  }
}

/** Whether a condition is true. */
export function holds(node: Expression, frame: Frame): boolean {
  if (node.kind === "binary" && (node.operator === "and" || node.operator === "or")) {
    const { operator, left, right } = node;
    return deeper(() =>
      holds(left, frame) === (operator === "and") ? holds(right, frame) : operator === "or",
    );
  }
  const value = evaluate(node, frame);
  checkTruth(operandOf(node, value, frame));
  return isTrue(value);
}

function evaluateNode(node: Expression, frame: Frame): Py {
  switch (node.kind) {
    case "literal":
      return typeof node.value === "string" && frame.world.fill ? frame.world.fill(node.value) : node.value;
    case "name":
      return frame.get(node.name);
    case "attribute":
      return getItem(evaluate(node.of, frame), node.name);
    case "item":
      return getItem(evaluate(node.of, frame), evaluate(node.key, frame));
    case "slice":
      return slice(
        evaluate(node.of, frame),
        ...node.bounds.map((bound) => (bound ? evaluate(bound, frame) : null)),
      );
    case "call":
      return call(evaluateCallee(node.of, frame), ...evaluateArguments(node.args, frame));
    case "filter":
      return filtered(evaluate(node.of, frame), node, frame);
    case "test":
      return applyTest(node.name, evaluate(node.of, frame), ...evaluateArguments(node.args, frame));
    case "not":
      return !holds(node.of, frame);
    case "negative":
    case "positive":
      return signed(node.kind === "negative" ? -1n : 1n, evaluate(node.of, frame));
    case "binary":
      return evaluateBinary(node, frame);
    case "compare":
      return evaluateComparison(node, frame);
    case "choice":
      if (holds(node.test, frame)) return evaluate(node.yes, frame);
      return node.no
        ? evaluate(node.no, frame)
        : new Undefined(() => 'This "if" was false, and has no "else".', true);
    default:
      return collect(
        node.kind,
        node.items.map((item) => evaluate(item, frame)),
      );
  }
}

function collect(kind: "concat" | "list" | "tuple" | "dict", items: Py[]): Py {
  if (kind === "concat") return joinText(items.map(toText));
  if (kind !== "dict") return kind === "list" ? items : tuple(items);
  const dict = new Dict();
  for (let index = 0; index < items.length; index += 2) dict.set(items[index] as Py, items[index + 1] as Py);
  return dict;
}

function evaluateCallee(node: Expression, frame: Frame): Py {
  return node.kind === "attribute" ? getMethod(evaluate(node.of, frame), node.name) : evaluate(node, frame);
}

function evaluateBinary({ operator, left, right }: ExpressionOf<"binary">, frame: Frame): Py {
  const first = evaluate(left, frame);
  if (operator === "and") checkTruth(operandOf(left, first, frame));
  if (operator === "and" || operator === "or")
    return isTrue(first) === (operator === "and") ? evaluate(right, frame) : first;
  const second = evaluate(right, frame);
  checkArithmetic(operator, operandOf(left, first, frame), operandOf(right, second, frame));
  return binary(operator, first, second);
}

function evaluateComparison({ operators, items }: ExpressionOf<"compare">, frame: Frame): boolean {
  const read = (node: Expression): Operand => operandOf(node, evaluate(node, frame), frame);
  let right = read(items[0] as Expression);
  return operators.every((operator, index) => {
    const left = right;
    right = read(items[index + 1] as Expression);
    checkComparison(operator, left, right);
    return COMPARISONS[operator](left.value, right.value);
  });
}

export function filtered(value: Py, filter: Application, frame: Frame): Py {
  if (filter.name === "random" && frame.world.isFixed) fail("${{ }} must give the same every time.");
  return applyFilter(filter.name, value, ...evaluateArguments(filter.args, frame));
}

function evaluateArguments(written: readonly Argument[], frame: Frame): [Py[], Keywords] {
  let args: Py[] = [];
  let keywords: Map<string, Py> | undefined;
  for (const { name, value: node } of written) {
    const value = evaluate(node, frame);
    if (name === undefined) args.push(value);
    else if (name === "*") args = args.concat(itemsIn(value));
    else {
      keywords ??= new Map();
      for (const [key, part] of name === "**" ? pairsIn(value) : [[name, value] as const]) {
        if (keywords.has(asString(key))) fail(`The argument "${asString(key)}" is given twice.`, node.at);
        keywords.set(asString(key), part);
      }
    }
  }
  return [args, keywords ?? NO_KEYWORDS];
}
