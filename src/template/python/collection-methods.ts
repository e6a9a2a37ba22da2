import { fail } from "../error.js";
import { asInt, expected, library, passes } from "./arguments.js";
import { scan, spend } from "./budget.js";
import { equals, isTrue } from "./compare.js";
import { itemsIn, pairsIn, sorted } from "./sequences.js";
import { type Callable, Collection, Dict, type Py, plain, tuple } from "./types.js";

export function asDict(given: Py): Dict {
  const value = plain(given);
  return value instanceof Dict ? value : expected("a dict", value);
}

function indexOf(items: Py, wanted: Py): number {
  const index = itemsIn(items).findIndex((item) => equals(item, wanted));
  return index >= 0 ? index : fail("The item is not in the list.");
}

/** A method that changes its list, and gives None. */
function changes(signature: string, change: (list: Py[], ...args: Py[]) => unknown): Callable {
  return passes(`self ${signature}`, (self, ...args) => {
    change(plain(self) as Py[], ...args);
    return null;
  });
}

/** Items that move cost little, but not nothing. */
function moved(list: Py[]): Py[] {
  scan(list.length);
  return list;
}

const readOnlyMethods = {
  index: passes("self value", (self, value) => BigInt(indexOf(self, value))),
  count: passes("self value", (self, value) =>
    BigInt(itemsIn(self).filter((item) => equals(item, value)).length),
  ),
};

export const TUPLE_METHODS = library(readOnlyMethods);

export const LIST_METHODS = library({
  ...readOnlyMethods,
  copy: passes("self", (self) => [...itemsIn(self)]),
  append: changes("value", (list, value) => list.push(value)),
  extend: changes("values", (list, values) => {
    for (const value of [...itemsIn(values)]) list.push(value);
  }),
  insert: changes("index value", (list, index, value) => moved(list).splice(asInt(index), 0, value)),
  remove: changes("value", (list, value) => list.splice(indexOf(list, value), 1)),
  clear: changes("", (list) => list.splice(0)),
  reverse: changes("", (list) => moved(list).reverse()),
  sort: changes("reverse?", (list, reverse = false) =>
    Object.assign(
      list,
      sorted(list, (item) => item, isTrue(reverse)),
    ),
  ),
  pop: passes("self index?", (self, index = -1n) => {
    const list = plain(self) as Py[];
    if (list.at(asInt(index)) === undefined) fail("There is no such item to pop.");
    return (index === -1n ? list : moved(list)).splice(asInt(index), 1)[0] as Py;
  }),
});

/** `dict(pairs, name=value)`, laid over `dict`. */
export function updated(dict: Dict, args: readonly Py[], keywords: Iterable<readonly [Py, Py]>): Dict {
  if (args.length > 1) fail("Expected at most one dict or list of pairs.");
  for (const [key, value] of [...args.flatMap(pairsIn), ...keywords]) {
    spend(1);
    dict.set(key, value);
  }
  return dict;
}

function lookUp(self: Py, key: Py, fallback: Py): Py {
  const found = asDict(self).get(key);
  return found === undefined ? fallback : found;
}

export const DICT_METHODS = library({
  get: passes("self key default?", (self, key, fallback = null) => lookUp(self, key, fallback)),
  keys: passes("self", (self) => new Collection("dict_keys", itemsIn(self))),
  values: passes(
    "self",
    (self) =>
      new Collection(
        "dict_values",
        pairsIn(self).map(([, value]) => value),
      ),
  ),
  items: passes("self", (self) => new Collection("dict_items", pairsIn(self).map(tuple))),
  copy: passes("self", (self) => Dict.of(pairsIn(self))),
  update: ([self = null, ...args], keywords) => {
    updated(asDict(self), args, keywords);
    return null;
  },
  setdefault: passes("self key default?", (self, key, fallback = null) => {
    const value = lookUp(self, key, fallback);
    asDict(self).set(key, value);
    return value;
  }),
  pop: passes("self key default?", (self, key, fallback?: Py) => {
    if (fallback === undefined && !asDict(self).has(key)) fail("There is no such key to pop.");
    const value = lookUp(self, key, fallback ?? null);
    asDict(self).delete(key);
    return value;
  }),
});
