import { didYouMean } from "../../model/suggest.js";
import { fail } from "../error.js";
import { scan, spend } from "./budget.js";
import { numberOf } from "./compare.js";
import { originOf, trace } from "./origins.js";
import type { Text } from "./text.js";
import { type Callable, type Keywords, type Py, plain, typeName } from "./types.js";

export const NO_KEYWORDS: Keywords = new Map();

/** Functions by name. A method takes what it belongs to as its first argument. */
export type Library = ReadonlyMap<string, Callable>;

export function library(functions: Readonly<Record<string, Callable>>): Library {
  return new Map(Object.entries(functions));
}

/**
 * A function that only passes values on, or keeps their origins itself.
 * `signature` names its parameters, with `?` after those that may be left out.
 */
export function passes(signature: string, run: (...args: Py[]) => Py): Callable {
  const written = signature.split(" ").filter(Boolean);
  const names = written.map((name) => name.replace("?", ""));
  const required = written.filter((name) => !name.endsWith("?")).length;
  return (args, keywords, called) => {
    if (args.length > names.length) fail(`Too many arguments for ${called}.`);
    const bound = [...args];
    for (const [name, value] of keywords) {
      const index = names.indexOf(name);
      if (index < 0) fail(`${called} has no argument "${name}".${didYouMean(name, names)}`);
      if (index < args.length) fail(`${called} got "${name}" twice.`);
      bound[index] = value;
    }
    for (let index = 0; index < required; index++) {
      if (bound[index] === undefined) fail(`${called} needs the argument "${names[index]}".`);
    }
    return run(...bound);
  };
}

/** A function that makes a new value. The result is an outside value if any argument holds one. */
export function computes(signature: string, run: (...args: Py[]) => Py): Callable {
  return derived(passes(signature, run));
}

export function derived(run: Callable): Callable {
  return (args, keywords, name) => {
    spend(2);
    const result = run(args, keywords, name);
    return trace(result, originOf(keywords.size > 0 ? [...args, ...keywords.values()] : args));
  };
}

export function expected(what: string, found: Py): never {
  fail(`Expected ${what}, but found ${typeName(found)}.`);
}

export function asString(given: Py): string {
  const value = plain(given);
  if (typeof value !== "string") expected("text", value);
  scan(value.length);
  return value;
}

/** Text with its origins. */
export function asText(given: Py): Text {
  asString(given);
  return given as Text;
}

export function asNumber(given: Py): bigint | number {
  return numberOf(plain(given)) ?? expected("a number", given);
}

export function asBigInt(given: Py): bigint {
  const value = numberOf(plain(given));
  return typeof value === "bigint" ? value : expected("a whole number", given);
}

/** An int as a count or an index. One too large to be exact is out of any range all the same. */
export function asInt(given: Py): number {
  return Math.max(-Number.MAX_SAFE_INTEGER, Math.min(Number(asBigInt(given)), Number.MAX_SAFE_INTEGER));
}

export function isNone(value: Py): boolean {
  return plain(value) === null;
}
