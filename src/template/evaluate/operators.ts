import { fail } from "../error.js";
import { asInt, asText } from "../python/arguments.js";
import { reserve, spend } from "../python/budget.js";
import { equals, numberOf, order, sequenceOf, textHint } from "../python/compare.js";
import { percentFormat } from "../python/format.js";
import { calculate } from "../python/numbers.js";
import { originOf, trace } from "../python/origins.js";
import { contains } from "../python/sequences.js";
import { joinText } from "../python/text.js";
import { type Plain, type Py, PyObject, plain, tuple, typeName } from "../python/types.js";
import type { BinaryOperator, Comparison } from "../syntax/tree.js";
import { calculateTimes } from "../time/arithmetic.js";

export function binary(operator: BinaryOperator, one: Py, other: Py): Py {
  const [left, right] = [plain(one), plain(other)];
  const [leftNumber, rightNumber] = [numberOf(left), numberOf(right)];
  if (leftNumber !== undefined && rightNumber !== undefined) {
    return trace(calculate(operator, leftNumber, rightNumber), originOf([one, other]));
  }
  if (operator === "%" && typeof left === "string") return percentFormat(asText(one), other);
  if (operator === "+" && typeof left === "string" && typeof right === "string") {
    return joinText([asText(one), asText(other)]);
  }
  if (operator === "+" && isSequence(left) && typeName(left) === typeName(right)) {
    const [first = [], second = []] = [sequenceOf(left), sequenceOf(right)];
    spend(first.length + second.length);
    return like(left, first.concat(second));
  }
  const result =
    left instanceof PyObject || right instanceof PyObject
      ? calculateTimes(operator, left, right)
      : operator === "*"
        ? (repeat(left, rightNumber) ?? repeat(right, leftNumber))
        : undefined;
  if (result === undefined) {
    fail(`Cannot use ${operator} on ${typeName(left)} and ${typeName(right)}.${textHint(left, right)}`);
  }
  return trace(result, originOf([one, other]));
}

function isSequence(value: Plain): boolean {
  return Array.isArray(value) || typeName(value) === "tuple";
}

function like(model: Plain, items: Py[]): Plain {
  return Array.isArray(model) ? items : tuple(items);
}

function repeat(value: Plain, times: bigint | number | undefined): Plain | undefined {
  if (typeof times !== "bigint") return undefined;
  const count = Math.max(0, asInt(times));
  if (typeof value === "string") {
    reserve(value.length * count);
    return value.repeat(count);
  }
  const items = isSequence(value) ? sequenceOf(value) : undefined;
  if (!items) return undefined;
  spend(items.length * count);
  return like(
    value,
    Array.from({ length: items.length * count }, (_, index) => items[index % items.length] as Py),
  );
}

export function signed(sign: 1n | -1n, given: Py): Py {
  const value = plain(given);
  const number = numberOf(value);
  const result = number === undefined ? calculateTimes("*", value, sign) : calculate("*", number, sign);
  return trace(result ?? fail(`A ${typeName(value)} has no sign.`), originOf([given]));
}

export const COMPARISONS: Readonly<Record<Comparison, (left: Py, right: Py) => boolean>> = {
  "==": equals,
  "!=": (left, right) => !equals(left, right),
  "<": (left, right) => order(left, right) < 0,
  "<=": (left, right) => order(left, right) <= 0,
  ">": (left, right) => order(left, right) > 0,
  ">=": (left, right) => order(left, right) >= 0,
  in: (left, right) => contains(right, left),
  "not in": (left, right) => !contains(right, left),
};
