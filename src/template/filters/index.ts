import { didYouMean } from "../../model/suggest.js";
import { fail } from "../error.js";
import { getMethod } from "../evaluate/access.js";
import { asString, type Library, library, passes } from "../python/arguments.js";
import { deeper, spend } from "../python/budget.js";
import { isTrue } from "../python/compare.js";
import { originOf, trace } from "../python/origins.js";
import { itemsIn } from "../python/sequences.js";
import { type Callable, type Keywords, type Py, Undefined } from "../python/types.js";
import { DATE_FILTERS } from "./dates.js";
import { NUMBER_FILTERS } from "./numbers.js";
import { getterOf, SEQUENCE_FILTERS } from "./sequences.js";
import { TESTS } from "./tests.js";
import { TEXT_FILTERS } from "./text.js";

const UNSUPPORTED_FILTERS = ["pprint", "striptags", "urlize", "wordwrap", "xmlattr"];

export function applyFilter(name: string, value: Py, args: readonly Py[], keywords: Keywords): Py {
  return find(FILTERS, "filter", name)([value, ...args], keywords, name);
}

export function applyTest(name: string, value: Py, args: readonly Py[], keywords: Keywords): boolean {
  return isTrue(find(TESTS, "test", name)([value, ...args], keywords, name));
}

function find(functions: Library, kind: "filter" | "test", name: string): Callable {
  spend(2);
  return functions.get(name) ?? fail(applicationFault(kind, name) ?? "");
}

/** Why there is no such filter or test, if there is none. */
export function applicationFault(kind: "filter" | "test", name: string): string | undefined {
  const functions = kind === "filter" ? FILTERS : TESTS;
  if (functions.has(name)) return undefined;
  if (kind === "filter" && UNSUPPORTED_FILTERS.includes(name))
    return `The filter "${name}" is not supported.`;
  return `There is no ${kind} "${name.slice(0, 60)}".${didYouMean(name, functions.keys())}`;
}

/** As in Jinja, None has no items here. */
function itemsOrNone(value: Py): readonly Py[] {
  return isTrue(value) ? itemsIn(value) : [];
}

const mapAttribute = passes("value attribute default?", (value, attribute, fallback = null) =>
  itemsOrNone(value).map(getterOf(attribute, fallback)),
);

const map: Callable = ([value = null, name, ...args], keywords, called) => {
  if (name === undefined) return mapAttribute([value], keywords, called);
  const results = itemsOrNone(value).map((item) =>
    deeper(() => applyFilter(asString(name), item, args, keywords)),
  );
  // A filter that an outside value chose could be `safe`.
  return trace(results, originOf([name]));
};

function selects(wanted: boolean, byAttribute: boolean): Callable {
  return ([value = null, ...given], keywords, called) => {
    const getter = getterOf(byAttribute ? (given[0] ?? fail(`${called} needs an attribute's name.`)) : null);
    const [name, ...args] = given.slice(byAttribute ? 1 : 0);
    const test = (item: Py): boolean =>
      name === undefined ? isTrue(item) : applyTest(asString(name), item, args, keywords);
    return itemsOrNone(value).filter((item) => test(getter(item)) === wanted);
  };
}

const orDefault = passes("value default_value? boolean?", (value, fallback = "", ifFalse = false) =>
  value instanceof Undefined || (isTrue(ifFalse) && !isTrue(value)) ? fallback : value,
);

export const FILTERS = library({
  ...TEXT_FILTERS,
  ...NUMBER_FILTERS,
  ...SEQUENCE_FILTERS,
  ...DATE_FILTERS,
  default: orDefault,
  d: orDefault,
  attr: passes("value name", (value, name) => getMethod(value, asString(name))),
  map,
  select: selects(true, false),
  reject: selects(false, false),
  selectattr: selects(true, true),
  rejectattr: selects(false, true),
});
