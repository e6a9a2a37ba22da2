import { fail, TemplateError } from "../error.js";
import { applyFilter, applyTest } from "../filters/index.js";
import { asString, NO_KEYWORDS } from "../python/arguments.js";
import { ascend, descend } from "../python/budget.js";
import { isTrue } from "../python/compare.js";
import { itemsIn, pairsIn, slice } from "../python/sequences.js";
import { joinText, toText } from "../python/text.js";
import { Dict, type Keywords, type Py, tuple, Undefined } from "../python/types.js";
import type { Application, Argument, Expression, ExpressionOf } from "../syntax/tree.js";
import { call, getItem, getMethod } from "./access.js";
import type { Frame } from "./frame.js";
import { binary, COMPARISONS, signed } from "./operators.js";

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
      return !isTrue(evaluate(node.of, frame));
    case "negative":
    case "positive":
      return signed(node.kind === "negative" ? -1n : 1n, evaluate(node.of, frame));
    case "binary":
      return evaluateBinary(node, frame);
    case "compare":
      return evaluateComparison(node, frame);
    case "choice":
      if (isTrue(evaluate(node.test, frame))) return evaluate(node.yes, frame);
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
  if (operator !== "and" && operator !== "or") return binary(operator, first, evaluate(right, frame));
  return isTrue(first) === (operator === "and") ? evaluate(right, frame) : first;
}

function evaluateComparison({ operators, items }: ExpressionOf<"compare">, frame: Frame): boolean {
  let right = evaluate(items[0] as Expression, frame);
  return operators.every((operator, index) => {
    const left = right;
    right = evaluate(items[index + 1] as Expression, frame);
    return COMPARISONS[operator](left, right);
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
