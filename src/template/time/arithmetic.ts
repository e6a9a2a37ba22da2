import { fail } from "../error.js";
import { numberOf } from "../python/compare.js";
import { calculate, floorDivide, fractionOf, roundDivide } from "../python/numbers.js";
import type { Plain } from "../python/types.js";
import type { BinaryOperator } from "../syntax/tree.js";
import { DAY } from "./calendar.js";
import { Moment } from "./moment.js";
import { Relativedelta } from "./relativedelta.js";
import { scaled, Timedelta } from "./timedelta.js";

/** The result, or undefined when the operator means nothing for these two. */
export function calculateTimes(operator: BinaryOperator, left: Plain, right: Plain): Plain | undefined {
  const commutes = operator === "+" || operator === "*";
  return inOrder(operator, left, right) ?? (commutes ? inOrder(operator, right, left) : undefined);
}

function inOrder(operator: BinaryOperator, left: Plain, right: Plain): Plain | undefined {
  if (left instanceof Timedelta) return withTimedelta(operator, left.micros, right);
  const factor = numberOf(right);
  if (left instanceof Relativedelta && operator === "*" && factor !== undefined) return left.times(factor);
  if (!(left instanceof Moment) || left.typeName === "time" || (operator !== "+" && operator !== "-"))
    return undefined;
  const sign = operator === "+" ? 1n : -1n;
  if (right instanceof Relativedelta) return right.times(sign).addTo(left);
  if (right instanceof Timedelta) {
    return left.plus(sign * (left.typeName === "date" ? floorDivide(right.micros, DAY) * DAY : right.micros));
  }
  if (!(right instanceof Moment) || operator === "+") return undefined;
  if (left.family !== right.family) fail(`Cannot subtract a ${right.family} from a ${left.family}.`);
  const byClock = left.zone === right.zone && left.typeName === "datetime" && right.typeName === "datetime";
  return new Timedelta(byClock ? left.clock - right.clock : left.instant - right.instant);
}

function withTimedelta(operator: BinaryOperator, micros: bigint, right: Plain): Plain | undefined {
  if (right instanceof Timedelta) {
    if (operator === "*" || operator === "**") return undefined;
    const result = calculate(operator, micros, right.micros);
    return operator === "/" || operator === "//" ? result : new Timedelta(result as bigint);
  }
  const number = numberOf(right);
  if (number === undefined) return undefined;
  if (operator === "*") return new Timedelta(scaled(micros, number));
  if (operator === "//" && typeof number === "bigint")
    return new Timedelta(calculate("//", micros, number) as bigint);
  if (operator !== "/") return undefined;
  const [numerator, denominator] = fractionOf(number);
  return new Timedelta(roundDivide(micros * denominator, numerator || fail("Division by zero.")));
}
