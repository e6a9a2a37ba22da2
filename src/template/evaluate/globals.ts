import { fail } from "../error.js";
import { asBigInt, computes, passes } from "../python/arguments.js";
import { spend } from "../python/budget.js";
import { updated } from "../python/collection-methods.js";
import { bounded, floorDivide } from "../python/numbers.js";
import { moduleOf, PyFunction } from "../python/objects.js";
import { intText } from "../python/print.js";
import { type Callable, Collection, Dict, type Py, PyObject } from "../python/types.js";

/** The limit of Jinja's sandbox. */
const MAX_RANGE = 100_000;

/** The way to carry a value out of a loop. */
export class Namespace extends PyObject {
  readonly typeName = "namespace";

  constructor(readonly values: Dict) {
    super();
  }

  override attribute(name: string): Py | undefined {
    return this.values.get(name);
  }
}

const range = computes("start stop? step?", (first, second?: Py, third = 1n) => {
  const [start, stop] = second === undefined ? [0n, asBigInt(first)] : [asBigInt(first), asBigInt(second)];
  const step = asBigInt(third) || fail("A range's step cannot be zero.");
  const length = Math.max(0, Number(-floorDivide(start - stop, step)));
  if (length > MAX_RANGE) fail(`A range has more than ${MAX_RANGE.toLocaleString("en-US")} items.`);
  spend(length);
  const items = Array.from({ length }, (_, index) => bounded(start + BigInt(index) * step));
  return new Collection(
    "range",
    items,
    (step === 1n ? [start, stop] : [start, stop, step]).map((bound) => intText(bound)),
  );
});

const joiner = passes("sep?", (separator = ", ") => {
  let calls = 0;
  return new PyFunction(
    "joiner",
    passes("", () => (calls++ === 0 ? "" : separator)),
  );
});

const cycler: Callable = (items) => {
  if (items.length === 0) fail("cycler() needs at least one item.");
  let calls = 0;
  return moduleOf("cycler", { next: passes("", () => items[calls++ % items.length] as Py) });
};

const FUNCTIONS: Readonly<Record<string, Callable>> = {
  range,
  joiner,
  cycler,
  dict: (args, keywords) => updated(new Dict(), args, keywords),
  namespace: (args, keywords) => new Namespace(updated(new Dict(), args, keywords)),
};

export const GLOBALS: ReadonlyMap<string, Py> = new Map(
  Object.entries(FUNCTIONS).map(([name, run]) => [name, new PyFunction(name, run)]),
);
