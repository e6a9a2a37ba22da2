import { fail } from "../error.js";
import { asInt, asString, expected, isNone } from "./arguments.js";
import { search, spend } from "./budget.js";
import { equals, order, sequenceOf } from "./compare.js";
import { originOf, trace } from "./origins.js";
import { codePoints, sliceText, type Text } from "./text.js";
import { Collection, Dict, type Py, plain, typeName, Undefined } from "./types.js";

/** What a `for` goes through. */
export function itemsIn(given: Py): readonly Py[] {
  if (given instanceof Undefined && given.isBlank) return [];
  const value = plain(given);
  if (value instanceof Dict) return value.entries().map(({ key }) => key);
  if (typeof value === "string") {
    spend(value.length);
    const origin = originOf([given]);
    return Array.from(value, (character) => trace(character, origin));
  }
  const items = sequenceOf(value) ?? expected("a list, or something else with items", value);
  spend(items.length);
  return items;
}

export function lengthOf(given: Py): number {
  if (given instanceof Undefined && given.isBlank) return 0;
  const value = plain(given);
  if (typeof value === "string") return codePoints(value).length;
  if (value instanceof Dict) return value.size;
  return sequenceOf(value)?.length ?? fail(`${typeName(value)} has no length.`);
}

export function contains(given: Py, item: Py): boolean {
  const container = plain(given);
  if (typeof container === "string") {
    search(asString(container), asString(item));
    return container.includes(asString(item));
  }
  if (container instanceof Dict) return container.has(item);
  return itemsIn(container).some((candidate) => equals(candidate, item));
}

/** The items that can be reached by position. */
function indexed(given: Py): ArrayLike<Py> | undefined {
  const value = plain(given);
  if (typeof value === "string") return codePoints(value);
  return ["list", "tuple", "range"].includes(typeName(value)) ? sequenceOf(value) : undefined;
}

export function itemAt(given: Py, index: number): Py | undefined {
  const items = indexed(given);
  const item = items?.[index < 0 ? index + items.length : index];
  return item !== undefined && typeName(given) === "str" ? trace(item, originOf([given])) : item;
}

/** Python's `value[start:stop:step]`. */
export function slice(given: Py, start: Py = null, stop: Py = null, givenStep: Py = null): Py {
  const items = indexed(given) ?? fail(`${typeName(given)} cannot be sliced.`);
  const step = isNone(givenStep) ? 1 : asInt(givenStep) || fail("A slice's step cannot be zero.");
  const [least, most] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (bound: number): number =>
    Math.min(most, Math.max(least, bound < 0 ? bound + items.length : bound));
  const from = isNone(start) ? (step > 0 ? least : most) : clamp(asInt(start));
  const to = isNone(stop) ? (step > 0 ? most : least) : clamp(asInt(stop));
  if (typeof items === "string" && step === 1) return sliceText(given as Text, from, to);
  const count = Math.max(0, Math.ceil((to - from) / step));
  spend(count);
  const picked = Array.from({ length: count }, (_, index) => items[from + index * step] as Py);
  const value = plain(given);
  if (typeof value === "string") return trace(picked.join(""), originOf([given]));
  return value instanceof Collection ? new Collection(value.kind, picked) : picked;
}

/** A stable sort, which keeps equal items in their order even in reverse. */
export function sorted(items: readonly Py[], keyOf: (item: Py) => Py, reverse = false): Py[] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  keyed.sort((one, other) => (reverse ? order(other.key, one.key) : order(one.key, other.key)));
  return keyed.map(({ item }) => item);
}

export function unpack(value: Py, count: number): readonly Py[] {
  const items = itemsIn(value);
  return items.length === count
    ? items
    : fail(`Expected ${count} items to unpack, but found ${items.length}.`);
}

/** The keys and values of a dict, or of a list of pairs. */
export function pairsIn(given: Py): (readonly [Py, Py])[] {
  const value = plain(given);
  if (value instanceof Dict) return value.entries().map((entry) => [entry.key, entry.value]);
  return itemsIn(given).map((pair) => unpack(pair, 2) as [Py, Py]);
}
