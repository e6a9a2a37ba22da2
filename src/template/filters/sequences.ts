import { fail } from "../error.js";
import { getItem } from "../evaluate/access.js";
import { binary } from "../evaluate/operators.js";
import { asInt, asString, isNone, passes } from "../python/arguments.js";
import { spend } from "../python/budget.js";
import { asDict } from "../python/collection-methods.js";
import { equals, isTrue, order, sequenceOf } from "../python/compare.js";
import { trace } from "../python/origins.js";
import { itemsIn, lengthOf, pairsIn, slice, sorted } from "../python/sequences.js";
import { split } from "../python/strings.js";
import { joinText, toText } from "../python/text.js";
import {
  type Callable,
  Collection,
  Dict,
  type Py,
  plain,
  Traced,
  tuple,
  typeName,
  Undefined,
  unwrap,
} from "../python/types.js";

type Getter = (item: Py) => Py;

/** Reads an `attribute` argument such as `"address.lines.0"` from an item. */
export function getterOf(attribute: Py, fallback: Py = null): Getter {
  if (isNone(attribute)) return (item) => item;
  const names = typeName(attribute) === "str" ? split(asString(attribute), ".", -1) : undefined;
  const path = names?.map((name) => (/^\d{1,15}$/.test(name) ? BigInt(name) : name)) ?? [attribute];
  return (item) =>
    path.reduce((owner: Py, key) => {
      spend(1);
      const found = getItem(owner, key);
      return found instanceof Undefined && fallback !== null ? fallback : found;
    }, item);
}

/** What an item is ordered by. Jinja ignores letter case unless told otherwise. */
function keyOf(getter: Getter, isCaseSensitive: Py): Getter {
  return (item) => {
    const key = getter(item);
    return typeof unwrap(key) === "string" && !isTrue(isCaseSensitive) ? asString(key).toLowerCase() : key;
  };
}

function pick(items: readonly Py[], index: number): Py {
  return items.length > 0 ? (items.at(index) as Py) : new Undefined(() => "The list is empty.");
}

function extreme(sign: 1 | -1): Callable {
  return passes("value case_sensitive? attribute?", (value, isCaseSensitive = false, attribute = null) => {
    const key = keyOf(getterOf(attribute), isCaseSensitive);
    const items = itemsIn(value);
    return items
      .slice(1)
      .reduce((best: Py, item) => (order(key(item), key(best)) * sign > 0 ? item : best), pick(items, 0));
  });
}

function sort(value: Py, reverse: Py = false, isCaseSensitive: Py = false, attribute: Py = null): Py {
  const attributes = typeName(attribute) === "str" ? split(asString(attribute), ",", -1) : [attribute];
  const keys = attributes.map((one) => keyOf(getterOf(one), isCaseSensitive));
  return sorted(itemsIn(value), (item) => keys.map((key) => key(item)), isTrue(reverse));
}

function dictsort(value: Py, isCaseSensitive: Py = false, by: Py = "key", reverse: Py = false): Py {
  const position = ["key", "value"].indexOf(asString(by));
  if (position < 0) fail('dictsort sorts by "key" or by "value".');
  return sorted(
    pairsIn(asDict(value)).map(tuple),
    keyOf(getterOf(BigInt(position)), isCaseSensitive),
    isTrue(reverse),
  );
}

function unique(value: Py, isCaseSensitive: Py = false, attribute: Py = null): Py {
  const key = keyOf(getterOf(attribute), isCaseSensitive);
  const firsts = new Dict();
  for (const item of itemsIn(value)) if (!firsts.has(key(item))) firsts.set(key(item), item);
  return firsts.entries().map((entry) => entry.value);
}

function groupby(value: Py, attribute: Py, fallback: Py = null, isCaseSensitive: Py = false): Py {
  const getter = getterOf(attribute, fallback);
  const key = keyOf(getter, isCaseSensitive);
  const groups: [Py, ...Py[]][] = [];
  for (const item of sorted(itemsIn(value), key)) {
    const last = groups.at(-1);
    if (last && equals(key(last[0]), key(item))) last.push(item);
    else groups.push([item]);
  }
  return groups.map((group) => new Collection("tuple", [getter(group[0]), group], ["grouper", "list"]));
}

function positive(count: Py): number {
  return asInt(count) > 0 ? asInt(count) : fail("The count must be at least 1.");
}

function batch(value: Py, count: Py, filler: Py = null): Py {
  const [items, size] = [itemsIn(value), positive(count)];
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) => {
    const part = items.slice(index * size, (index + 1) * size);
    if (!isNone(filler)) spend(size - part.length);
    while (!isNone(filler) && part.length < size) part.push(filler);
    return part;
  });
}

function columns(value: Py, count: Py, filler: Py = null): Py {
  const [items, length] = [itemsIn(value), positive(count)];
  spend(length * 2);
  const longer = items.length % length;
  const start = (index: number): number =>
    index * Math.floor(items.length / length) + Math.min(index, longer);
  return Array.from({ length }, (_, index) => {
    const part = items.slice(start(index), start(index + 1));
    return isNone(filler) || index < longer ? part : [...part, filler];
  });
}

// These do not look through the items, so that they stay cheap inside a loop over them.
const length = passes("value", (value) =>
  trace(BigInt(lengthOf(value)), value instanceof Traced ? value.origin : undefined),
);
const itemAtEnd = (index: 0 | -1): Callable =>
  passes("value", (value) => pick(sequenceOf(plain(value)) ?? itemsIn(value), index));

export const SEQUENCE_FILTERS = {
  length,
  count: length,
  list: passes("value", (value) => [...itemsIn(value)]),
  items: passes("value", (value) => (value instanceof Undefined ? [] : pairsIn(asDict(value)).map(tuple))),
  first: itemAtEnd(0),
  last: itemAtEnd(-1),
  random: passes("value", (value) => pick(itemsIn(value), Math.floor(Math.random() * lengthOf(value)))),
  min: extreme(-1),
  max: extreme(1),
  reverse: passes("value", (value) =>
    typeName(value) === "str" ? slice(value, null, null, -1n) : itemsIn(value).toReversed(),
  ),
  join: passes("value d? attribute?", (value, separator = "", attribute = null) =>
    joinText(itemsIn(value).map(getterOf(attribute)).map(toText), toText(separator)),
  ),
  sum: passes("value attribute? start?", (value, attribute = null, start = 0n) =>
    itemsIn(value)
      .map(getterOf(attribute))
      .reduce((total: Py, item) => binary("+", total, item), start),
  ),
  sort: passes("value reverse? case_sensitive? attribute?", sort),
  dictsort: passes("value case_sensitive? by? reverse?", dictsort),
  unique: passes("value case_sensitive? attribute?", unique),
  groupby: passes("value attribute default? case_sensitive?", groupby),
  batch: passes("value linecount fill_with?", batch),
  slice: passes("value slices fill_with?", columns),
};
