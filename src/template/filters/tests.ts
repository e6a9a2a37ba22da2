import { binary, COMPARISONS } from "../evaluate/operators.js";
import { asString, library, passes } from "../python/arguments.js";
import { equals } from "../python/compare.js";
import { str } from "../python/print.js";
import { isLower, isUpper } from "../python/string-methods.js";
import {
  type Callable,
  Collection,
  type Py,
  PyObject,
  typeName,
  Undefined,
  unwrap,
} from "../python/types.js";
import type { Comparison } from "../syntax/tree.js";

function holds(test: (value: Py) => boolean): Callable {
  return passes("value", (value) => test(unwrap(value)));
}

function isA(...types: string[]): Callable {
  return holds((value) => !(value instanceof Undefined) && types.includes(typeName(value)));
}

function compares(operator: Comparison, ...names: string[]): Record<string, Callable> {
  const test = passes("value other", COMPARISONS[operator]);
  return Object.fromEntries([operator, ...names].map((name) => [name, test]));
}

const SEQUENCES = ["str", "list", "tuple", "dict", "range"];

export const TESTS = library({
  defined: holds((value) => !(value instanceof Undefined)),
  undefined: holds((value) => value instanceof Undefined),
  none: isA("None"),
  true: holds((value) => value === true),
  false: holds((value) => value === false),
  boolean: isA("bool"),
  integer: isA("int"),
  float: isA("float"),
  number: isA("int", "float", "bool", "decimal"),
  string: isA("str"),
  mapping: isA("dict"),
  sequence: isA(...SEQUENCES),
  iterable: holds((value) => value instanceof Collection || SEQUENCES.includes(typeName(value))),
  callable: holds((value) => value instanceof PyObject && value.call !== undefined),
  lower: holds((value) => isLower(asString(str(value)))),
  upper: holds((value) => isUpper(asString(str(value)))),
  odd: holds((value) => equals(binary("%", value, 2n), 1n)),
  even: holds((value) => equals(binary("%", value, 2n), 0n)),
  divisibleby: passes("value num", (value, divisor) => equals(binary("%", value, divisor), 0n)),
  sameas: passes("value other", (value, other) => unwrap(value) === unwrap(other)),
  ...compares("==", "eq", "equalto"),
  ...compares("!=", "ne"),
  ...compares("<", "lt", "lessthan"),
  ...compares("<=", "le"),
  ...compares(">", "gt", "greaterthan"),
  ...compares(">=", "ge"),
  ...compares("in"),
});
