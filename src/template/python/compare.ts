import { fail } from "../error.js";
import { deeper, scan, spend } from "./budget.js";
import { Collection, Dict, type Plain, type Py, PyObject, plain, typeName, Undefined } from "./types.js";

export function isTrue(given: Py): boolean {
  if (given instanceof Undefined && given.isBlank) return false;
  const value = plain(given);
  if (typeof value !== "object" || value === null) return Boolean(value) || Number.isNaN(value);
  if (value instanceof PyObject) return value.isTrue();
  if (value instanceof Dict) return value.size > 0;
  return (value instanceof Collection ? value.items : value).length > 0;
}

/** A bool counts as an int. */
export function numberOf(value: Plain): bigint | number | undefined {
  if (typeof value === "boolean") return BigInt(value);
  return typeof value === "bigint" || typeof value === "number" ? value : undefined;
}

export function sequenceOf(value: Plain): readonly Py[] | undefined {
  return Array.isArray(value) ? value : value instanceof Collection ? value.items : undefined;
}

type Rank = bigint | number | string;

/** Two scalars as things that JavaScript can compare, when they are of one family. */
function ranks(left: Plain, right: Plain): readonly [Rank, Rank] | undefined {
  const [one, other] = [rankOf(left), rankOf(right)];
  return one && other && one[0] === other[0] ? [one[1], other[1]] : undefined;
}

function rankOf(value: Plain): readonly [string, Rank] | undefined {
  if (typeof value === "string") return ["str", value];
  if (value instanceof PyObject) return value.rank();
  const number = numberOf(value);
  return number === undefined ? undefined : ["number", number];
}

export function equals(one: Py, other: Py): boolean {
  spend(1);
  const left = plain(one);
  const right = plain(other);
  if (typeof left === "string") scan(left.length);
  if (left === right) return true;
  if (typeof left === "string") return false;
  const pair = ranks(left, right);
  if (pair) return pair[0] <= pair[1] && pair[0] >= pair[1];
  if (typeName(left) !== typeName(right)) return false;
  return deeper(() => (left instanceof Dict ? sameEntries(left, right as Dict) : sameItems(left, right)));
}

function sameEntries(left: Dict, right: Dict): boolean {
  if (left.size !== right.size) return false;
  return left.entries().every(({ key, value }) => right.has(key) && equals(value, right.get(key) as Py));
}

function sameItems(left: Plain, right: Plain): boolean {
  const [ones, others] = [sequenceOf(left), sequenceOf(right)];
  if (!ones || ones.length !== others?.length) return false;
  if (["set", "dict_keys", "dict_items"].includes(typeName(left))) {
    return ones.every((item) => others.some((other) => equals(item, other)));
  }
  return ones.every((item, index) => equals(item, others[index] as Py));
}

/** Negative, zero or positive as `one` comes before, with or after `other`, and NaN for a NaN. */
export function order(one: Py, other: Py): number {
  spend(1);
  const left = plain(one);
  const right = plain(other);
  const pair = ranks(left, right);
  if (pair) {
    if (typeof left === "string") scan(left.length);
    return pair[0] < pair[1] ? -1 : pair[0] > pair[1] ? 1 : pair[0] >= pair[1] ? 0 : Number.NaN;
  }
  const [kind, otherKind] = [typeName(left), typeName(right)];
  if (kind !== otherKind || (kind !== "list" && kind !== "tuple")) {
    fail(`Cannot order ${kind} and ${otherKind}.${textHint(left, right)}`);
  }
  const [ones = [], others = []] = [sequenceOf(left), sequenceOf(right)];
  const first = ones.findIndex((item, index) => index >= others.length || !equals(item, others[index] as Py));
  if (first < 0 || first >= others.length) return ones.length - others.length;
  return deeper(() => order(ones[first] as Py, others[first] as Py));
}

/** The usual cause of a clash between text and a number is a cell or a variable, which is always text. */
export function textHint(left: Plain, right: Plain): string {
  const isText = typeof left === "string" || typeof right === "string";
  const isNumber = numberOf(left) !== undefined || numberOf(right) !== undefined;
  return isText && isNumber ? " Turn text into a number with | int or | float, or join the two with ~." : "";
}
