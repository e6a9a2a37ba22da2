import { fail } from "../error.js";
import { MAX_INT_DIGITS } from "../syntax/literals.js";
import type { BinaryOperator } from "../syntax/tree.js";
import { spend } from "./budget.js";

export type Numeric = bigint | number;

const INT_BOUND = 10n ** BigInt(MAX_INT_DIGITS);
const WORD_BOUND = 2n ** 64n;
const BIG_INT_STEPS = 200;

export function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

function tooLarge(): never {
  fail(`A number grows past ${MAX_INT_DIGITS} digits.`);
}

/** Every int that grows passes through here, which bounds the cost of the next operation. */
export function bounded(value: bigint): bigint {
  const size = abs(value);
  if (size < WORD_BOUND) return value;
  spend(BIG_INT_STEPS);
  return size < INT_BOUND ? value : tooLarge();
}

export function toFloat(value: Numeric): number {
  const float = Number(value);
  return typeof value === "bigint" && !Number.isFinite(float)
    ? fail("The int is too large for a float.")
    : float;
}

export function truncate(value: Numeric): bigint {
  if (typeof value === "bigint") return value;
  return Number.isFinite(value) ? BigInt(Math.trunc(value)) : fail("Infinity and NaN are no whole numbers.");
}

export function calculate(operator: BinaryOperator, left: Numeric, right: Numeric): Numeric {
  const isDivision = operator === "/" || operator === "//" || operator === "%";
  if (Number(isDivision ? right : left) === 0 && (isDivision || (operator === "**" && right < 0))) {
    fail("Division by zero.");
  }
  if (
    typeof left === "bigint" &&
    typeof right === "bigint" &&
    operator !== "/" &&
    (operator !== "**" || right >= 0)
  ) {
    return bounded(calculateInts(operator, bounded(left), bounded(right)));
  }
  return calculateFloats(operator, toFloat(left), toFloat(right));
}

function calculateInts(operator: BinaryOperator, left: bigint, right: bigint): bigint {
  if (operator === "+") return left + right;
  if (operator === "-") return left - right;
  if (operator === "*") return left * right;
  if (operator === "//") return floorDivide(left, right);
  if (operator === "%") return left - floorDivide(left, right) * right;
  if (abs(left) <= 1n) return left ** (right > 2n ? 2n + (right % 2n) : right);
  const bits = (abs(left).toString(2).length - 1) * Number(right);
  return bits > MAX_INT_DIGITS * 4 ? tooLarge() : left ** right;
}

function calculateFloats(operator: BinaryOperator, left: number, right: number): number {
  if (operator === "+") return left + right;
  if (operator === "-") return left - right;
  if (operator === "*") return left * right;
  if (operator === "/") return left / right;
  if (operator === "**") {
    const power = left ** right;
    const isFault = !Number.isFinite(power) && Number.isFinite(left) && Number.isFinite(right);
    return isFault ? fail("The power is too large, or no real number.") : power;
  }
  const rest = left % right;
  const wraps = rest !== 0 && rest < 0 !== right < 0;
  if (operator === "%") return wraps ? rest + right : rest === 0 ? 0 * Math.sign(right) : rest;
  return Math.round((left - rest) / right) - (wraps ? 1 : 0);
}

export function floorDivide(left: bigint, right: bigint): bigint {
  const quotient = left / right;
  return left % right !== 0n && left < 0n !== right < 0n ? quotient - 1n : quotient;
}

/** The nearest whole quotient, and the even one of two that are as near. */
export function roundDivide(left: bigint, right: bigint): bigint {
  const quotient = floorDivide(left, right);
  const twiceRest = abs(2n * (left - quotient * right));
  return twiceRest > abs(right) || (twiceRest === abs(right) && quotient % 2n !== 0n)
    ? quotient + 1n
    : quotient;
}

/** A finite number as an exact fraction. */
export function fractionOf(value: Numeric): readonly [numerator: bigint, denominator: bigint] {
  let scaled = value;
  let doublings = 0;
  for (; typeof scaled === "number" && Number.isFinite(scaled) && !Number.isInteger(scaled); doublings++)
    scaled *= 2;
  spend(doublings / 8);
  return [truncate(scaled), 1n << BigInt(doublings)];
}

/** `value × 10^places`, rounded as Python rounds: exactly, and half to even. */
export function scaleAndRound(value: Numeric, places: number): bigint {
  if (Math.abs(places) > MAX_INT_DIGITS) tooLarge();
  spend(4 + Math.abs(places));
  const [numerator, denominator] = fractionOf(value);
  const scale = 10n ** BigInt(Math.abs(places));
  return places < 0
    ? roundDivide(numerator, denominator * scale)
    : roundDivide(numerator * scale, denominator);
}

export function round(value: Numeric, places: number): Numeric {
  if (typeof value === "bigint") {
    return places >= 0 ? value : bounded(scaleAndRound(value, places) * 10n ** BigInt(-places));
  }
  if (!Number.isFinite(value)) return value;
  return Number(`${scaleAndRound(value, places)}e${-places}`) || 0 * Math.sign(value);
}

const PREFIXED_BASES = new Map(Object.entries({ "0b": 2, "0o": 8, "0x": 16 }));

/** Python's `int(text, base)`, or undefined where that fails. */
export function parseInteger(text: string, givenBase = 10): bigint | undefined {
  const [, sign, prefix = "", rest = ""] = /^([+-]?)(0[box])?(\w+)$/.exec(text.trim().toLowerCase()) ?? [];
  const base = givenBase === 0 ? (PREFIXED_BASES.get(prefix) ?? 10) : givenBase;
  const digits = PREFIXED_BASES.get(prefix) === base ? rest.replace(/^_/, "") : prefix + rest;
  if (/^$|^_|__|_$/.test(digits) || base < 2 || base > 36) return undefined;
  let value = 0n;
  for (const digit of digits.replaceAll("_", "")) {
    const worth = Number.parseInt(digit, base);
    if (Number.isNaN(worth)) return undefined;
    spend(0.25);
    value = bounded(value * BigInt(base) + BigInt(worth));
  }
  return sign === "-" ? -value : value;
}

/** Python's `float(text)`, or undefined where that fails. */
export function parseFloating(text: string): number | undefined {
  const written = text
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, "");
  if (/^[+-]?nan$/.test(written)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/.test(written)) return Number(written.replace(/inf.*/, "Infinity"));
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/.test(written) ? Number(written) : undefined;
}
