import { didYouMean } from "../../model/suggest.js";
import { fail } from "../error.js";
import { asInt, asText, type Library } from "../python/arguments.js";
import { DICT_METHODS, LIST_METHODS, TUPLE_METHODS } from "../python/collection-methods.js";
import { numberOf } from "../python/compare.js";
import { braceFormat } from "../python/format.js";
import { methodOf } from "../python/objects.js";
import { trace } from "../python/origins.js";
import { repr } from "../python/print.js";
import { itemAt, itemsIn, lengthOf } from "../python/sequences.js";
import { STRING_METHODS } from "../python/string-methods.js";
import {
  type Callable,
  Collection,
  Dict,
  type Keywords,
  type Plain,
  type Py,
  PyObject,
  plain,
  Traced,
  typeName,
  Undefined,
} from "../python/types.js";
import { MOMENT_ATTRIBUTES, momentAttribute } from "../time/attributes.js";
import { Moment } from "../time/moment.js";

const format: Callable = ([self = "", ...args], keywords) =>
  braceFormat(asText(self), args, keywords, getItem);
const TEXT_METHODS: Library = new Map([...STRING_METHODS, ["format", format]]);
const NO_METHODS: Library = new Map();

function methodsOf(value: Plain): Library {
  if (typeof value === "string") return TEXT_METHODS;
  if (value instanceof Dict) return DICT_METHODS;
  if (value instanceof Collection) return TUPLE_METHODS;
  return Array.isArray(value) ? LIST_METHODS : NO_METHODS;
}

function attributeOf(owner: Py, name: string): Py | undefined {
  const value = plain(owner);
  if (value instanceof PyObject) {
    const found = value instanceof Moment ? momentAttribute(value, name) : value.attribute(name);
    return found !== undefined && owner instanceof Traced ? trace(found, owner.origin) : found;
  }
  const position =
    value instanceof Collection && value.kind === "tuple" ? value.labels?.indexOf(name) : undefined;
  return position === undefined || position < 0
    ? methodOf(owner, methodsOf(value), name)
    : itemAt(owner, position);
}

/** `owner[key]`, and `owner.key` too. A dict's own key comes first, so a column may be named `items`. */
export function getItem(owner: Py, givenKey: Py): Py {
  const value = plain(owner);
  const key = plain(givenKey);
  let found = value instanceof Dict ? value.get(key) : undefined;
  if (found === undefined && typeof key === "string") found = attributeOf(owner, key);
  if (found === undefined && typeof numberOf(key) === "bigint") found = itemAt(owner, asInt(key));
  return found === undefined ? new Undefined(() => explainMissing(value, key)) : found;
}

/** `owner.name` where it is about to be called, so that a method comes first. */
export function getMethod(owner: Py, name: string): Py {
  return (plain(owner) instanceof Dict ? attributeOf(owner, name) : undefined) ?? getItem(owner, name);
}

function explainMissing(owner: Plain, key: Plain): string {
  const shown = typeof key === "string" ? JSON.stringify(key.slice(0, 60)) : repr(key).slice(0, 60);
  const suggest = (names: Iterable<string>): string =>
    typeof key === "string" ? didYouMean(key, names) : "";
  if (owner instanceof Dict) {
    return `There is no key ${shown}.${suggest(
      itemsIn(owner)
        .map(plain)
        .filter((name) => typeof name === "string"),
    )}`;
  }
  if (typeof key === "bigint" && methodsOf(owner) !== NO_METHODS) {
    return `There is no item ${shown} in a ${typeName(owner)} of length ${lengthOf(owner)}.`;
  }
  const names = owner instanceof PyObject ? owner.attributeNames() : methodsOf(owner).keys();
  return `${typeName(owner)} has no attribute ${shown}.${suggest(owner instanceof Moment ? MOMENT_ATTRIBUTES : names)}`;
}

export function call(callee: Py, args: readonly Py[], keywords: Keywords): Py {
  const value = plain(callee);
  if (!(value instanceof PyObject) || !value.call) fail(`A ${typeName(value)} cannot be called.`);
  const result = value.call(args, keywords, value.typeName);
  return callee instanceof Traced ? trace(result, callee.origin) : result;
}
