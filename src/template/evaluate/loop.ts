import { fail } from "../error.js";
import { equals } from "../python/compare.js";
import { Facade, members, PyFunction } from "../python/objects.js";
import { type Py, tuple, Undefined } from "../python/types.js";

export interface LoopState {
  readonly items: readonly Py[];
  index: number;
  /** What `loop.changed` saw last. */
  last?: Py;
}

function neighbour({ items }: LoopState, index: number): Py {
  return index in items ? (items[index] as Py) : new Undefined(() => "The loop has no item there.");
}

const MEMBERS = members<LoopState>({
  index: ({ index }) => BigInt(index + 1),
  index0: ({ index }) => BigInt(index),
  revindex: ({ index, items }) => BigInt(items.length - index),
  revindex0: ({ index, items }) => BigInt(items.length - index - 1),
  first: ({ index }) => index === 0,
  last: ({ index, items }) => index === items.length - 1,
  length: ({ items }) => BigInt(items.length),
  previtem: (loop) => neighbour(loop, loop.index - 1),
  nextitem: (loop) => neighbour(loop, loop.index + 1),
  cycle: ({ index }) =>
    new PyFunction("cycle", (args) =>
      args.length > 0 ? (args[index % args.length] as Py) : fail("cycle() needs items."),
    ),
  changed: (loop) =>
    new PyFunction("changed", (args) => {
      const { last } = loop;
      loop.last = tuple(args);
      return last === undefined || !equals(last, loop.last);
    }),
});

export function loopObject(state: LoopState): Py {
  return new Facade("loop", MEMBERS, state);
}
