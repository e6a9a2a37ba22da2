import { fail } from "../error.js";
import type { Library } from "./arguments.js";
import { type Callable, type Py, PyObject } from "./types.js";

export class PyFunction extends PyObject {
  readonly typeName = "function";
  override readonly call: Callable;

  constructor(
    readonly name: string,
    run: Callable,
  ) {
    super();
    this.call = (args, keywords) => run(args, keywords, `${name}()`);
  }

  // Jinja prints a memory address here, which is never what was meant.
  override repr(): string {
    fail(`"${this.name}" is a function. Call it: ${this.name}().`);
  }
}

export function methodOf(owner: Py, methods: Library, name: string): PyFunction | undefined {
  const method = methods.get(name);
  return (
    method && new PyFunction(name, (args, keywords, called) => method([owner, ...args], keywords, called))
  );
}

/** What an object offers, each part worked out from `Source` only when a template asks for it. */
export type Members<Source> = ReadonlyMap<string, (source: Source) => Py>;

export function members<Source>(table: Readonly<Record<string, (source: Source) => Py>>): Members<Source> {
  return new Map(Object.entries(table));
}

/** An object that is nothing but its members, such as `ti`. */
export class Facade<Source> extends PyObject {
  constructor(
    readonly typeName: string,
    private readonly table: Members<Source>,
    protected readonly source: Source,
  ) {
    super();
  }

  override attribute(name: string): Py | undefined {
    return this.table.get(name)?.(this.source);
  }

  override attributeNames(): Iterable<string> {
    return this.table.keys();
  }
}

/** A module or a class: fixed attributes, and perhaps a constructor. A JavaScript function becomes a function. */
export class Module extends PyObject {
  readonly #attributes = new Map<string, Py>();
  override readonly call?: Callable;

  constructor(
    readonly typeName: string,
    attributes: Iterable<readonly [string, Py | Callable]>,
    construct?: Callable,
  ) {
    super();
    for (const [name, value] of attributes) {
      this.#attributes.set(name, typeof value === "function" ? new PyFunction(name, value) : value);
    }
    this.call = construct && new PyFunction(typeName, construct).call;
  }

  override attribute(name: string): Py | undefined {
    return this.#attributes.get(name);
  }

  override attributeNames(): Iterable<string> {
    return this.#attributes.keys();
  }
}

export function moduleOf(
  name: string,
  attributes: Readonly<Record<string, Py | Callable>>,
  construct?: Callable,
): Module {
  return new Module(name, Object.entries(attributes), construct);
}
