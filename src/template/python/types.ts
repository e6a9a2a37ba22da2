import type { Value } from "../../model/value.js";
import { fail } from "../error.js";
import { deeper, scan, spend } from "./budget.js";

/**
 * A value inside a template. A bigint is Python's int, a number its float and an array its list.
 * No other JavaScript value gets in, and no property of one is ever read by a name that a template chose.
 */
export type Py = Plain | Traced | Undefined;
export type Plain = null | boolean | bigint | number | string | Py[] | Collection | Dict | PyObject;

/** Where a value that the author did not write came from. */
export type Origin = "row" | "conf" | "output" | "variable" | "connection" | "task";

/** Part of a text. It is the author's when it has no origin. */
export interface Piece {
  readonly text: string;
  readonly origin?: Origin;
  /** The offset of the tag that printed it. */
  readonly at?: number;
}

/** An outside value. Those inside a container are traced too, so taking one out cannot lose its origin. */
export class Traced {
  constructor(
    readonly value: Plain,
    readonly origin: Origin,
    /** Set for text that may be partly the author's. */
    readonly pieces?: readonly Piece[],
  ) {}
}

export class Undefined {
  constructor(
    /** Lazy, as `default` and `is defined` never need the words. */
    readonly explain: () => string,
    /** What `a if b` gives when `b` is false. Unlike any other, it is false and prints as nothing. */
    readonly isBlank = false,
    public at?: number,
  ) {}

  raise(): never {
    fail(this.explain(), this.at);
  }
}

/** Items that cannot change. */
export class Collection {
  constructor(
    readonly kind: "tuple" | "set" | "range" | "dict_keys" | "dict_values" | "dict_items",
    readonly items: readonly Py[],
    /** The names of a tuple's items, or the arguments that a range prints. */
    readonly labels?: readonly string[],
  ) {}
}

export function tuple(items: readonly Py[]): Collection {
  return new Collection("tuple", items);
}

export interface Entry {
  readonly key: Py;
  readonly value: Py;
}

export class Dict {
  readonly #entries = new Map<unknown, Entry>();

  static of(pairs: Iterable<readonly [Py, Py]>): Dict {
    const dict = new Dict();
    for (const [key, value] of pairs) dict.set(key, value);
    return dict;
  }

  get size(): number {
    return this.#entries.size;
  }

  get(key: Py): Py | undefined {
    return this.#entries.get(hashOf(key))?.value;
  }

  has(key: Py): boolean {
    return this.#entries.has(hashOf(key));
  }

  set(key: Py, value: Py): void {
    const hash = hashOf(key);
    this.#entries.set(hash, { key: this.#entries.get(hash)?.key ?? key, value });
  }

  /** The value is worked out when it is first read. */
  setLazily(key: Py, compute: () => Py): void {
    let value: Py | undefined;
    this.#entries.set(hashOf(key), {
      key,
      get value(): Py {
        value ??= compute();
        return value;
      },
    });
  }

  delete(key: Py): void {
    this.#entries.delete(hashOf(key));
  }

  entries(): Entry[] {
    scan(this.size * 8);
    return [...this.#entries.values()];
  }
}

export type Keywords = ReadonlyMap<string, Py>;
/** `name` is what the template called it, for messages. */
export type Callable = (args: readonly Py[], keywords: Keywords, name: string) => Py;

/** Anything else: a date, a function, `task`. It shows a template only what `attribute` hands out. */
export abstract class PyObject {
  abstract readonly typeName: string;
  readonly call?: Callable;

  repr(): string {
    return `<${this.typeName}>`;
  }

  str(): string {
    return this.repr();
  }

  isTrue(): boolean {
    return true;
  }

  attribute(_name: string): Py | undefined {
    return undefined;
  }

  attributeNames(): Iterable<string> {
    return [];
  }

  /** Objects of one family are equal and ordered as their ranks are. One with none equals only itself. */
  rank(): readonly [family: string, rank: bigint | number | string] | undefined {
    return undefined;
  }

  /** What `'{:spec}'.format(…)` gives, for an object that reads the spec itself. */
  format(_spec: string): string | undefined {
    return undefined;
  }

  toValue(): Value {
    return this.str();
  }
}

export function unwrap(value: Py): Plain | Undefined {
  return value instanceof Traced ? value.value : value;
}

/** The value itself, which must be defined. Whoever returns what this gives must put its origin back. */
export function plain(value: Py): Plain {
  if (typeof value !== "object") return value;
  if (value instanceof Undefined) return value.raise();
  return value instanceof Traced ? value.value : value;
}

const SCALAR_NAMES = { boolean: "bool", bigint: "int", number: "float", string: "str" };

export function typeName(given: Py): string {
  const value = plain(given);
  if (value === null) return "None";
  if (typeof value !== "object") return SCALAR_NAMES[typeof value as keyof typeof SCALAR_NAMES];
  if (value instanceof PyObject) return value.typeName;
  return value instanceof Collection ? value.kind : value instanceof Dict ? "dict" : "list";
}

const LONG_KEY = 16_000;

/** A key for a JavaScript `Map`, the same for values that Python takes as equal. */
export function hashOf(given: Py): unknown {
  const value = plain(given);
  if (typeof value === "string") return paidFor(value.startsWith("\0") ? `\0text${value}` : value);
  if (typeof value === "boolean" || typeof value === "bigint" || Number.isInteger(value)) {
    const number = Number(value);
    return Number.isSafeInteger(number) ? number : paidFor(`\0int${BigInt(value as number).toString(16)}`);
  }
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof PyObject) {
    const rank = value.rank();
    return rank ? paidFor(`\0${rank.join(" ")}`) : value;
  }
  if (typeName(value) !== "tuple") fail(`A ${typeName(value)} cannot be a key.`);
  const parts = (value as Collection).items.map((item) => deeper(() => hashOf(item)));
  spend(parts.length * 2);
  return paidFor(`\0(${parts.map((part) => `${typeof part} ${String(part).length} ${part}`).join()})`);
}

function paidFor(key: string): string {
  // A `Map` hashes very long text by its length alone, so such keys collide and cost more.
  if (key.length > LONG_KEY) spend(key.length);
  else scan(key.length);
  return key;
}
