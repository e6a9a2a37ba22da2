import { didYouMean } from "../../model/suggest.js";
import { type Py, Undefined } from "../python/types.js";
import { GLOBALS } from "./globals.js";

/** The names that a template starts with. Each is worked out only when it is read. */
export interface Names {
  get(name: string): Py | undefined;
  list(): Iterable<string>;
  /** A sentence on a name that is missing for a known reason. */
  explain?(name: string): string | undefined;
}

/** All that a template can reach. */
export interface World {
  readonly names: Names;
  /** What `${{ }}` sees. */
  readonly rows: Names;
  /** Fills `$VAR` into the author's text. */
  readonly fill?: (text: string) => string;
  readonly file?: (name: string) => string | undefined;
  /** Set inside `${{ }}`, whose result is part of a DAG's version and so must not vary. */
  readonly isFixed?: true;
}

/** The names that one block has set, over those of the blocks around it. */
export class Frame {
  readonly own = new Map<string, Py>();

  constructor(
    readonly world: World,
    private readonly parent?: Frame,
  ) {}

  child(world = this.world): Frame {
    return new Frame(world, this);
  }

  get(name: string): Py {
    let frame: Frame = this;
    for (; frame.parent && !frame.own.has(name); frame = frame.parent);
    let value = frame.own.get(name);
    if (value === undefined) {
      value = this.world.names.get(name);
      if (value === undefined) value = GLOBALS.get(name);
      // Kept, so that a name is worked out once and a change to its value lasts for the render.
      if (value !== undefined) frame.own.set(name, value);
    }
    return value === undefined ? new Undefined(() => this.#explain(name)) : value;
  }

  #explain(name: string): string {
    const { names } = this.world;
    const known = [...names.list(), ...GLOBALS.keys()];
    for (let frame: Frame | undefined = this; frame; frame = frame.parent) known.push(...frame.own.keys());
    const reason = names.explain?.(name);
    return `"${name}" is undefined.${reason ? ` ${reason}` : didYouMean(name, known)}`;
  }
}
