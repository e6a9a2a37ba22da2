import { deeper, spend } from "./budget.js";
import { Collection, Dict, type Origin, type Py, plain, Traced, Undefined } from "./types.js";

// Only a command or SQL needs origins, so no other render pays for them.
let isTracing = false;

export function withTracing<Result>(on: boolean, render: () => Result): Result {
  const outer = isTracing;
  isTracing = on;
  try {
    return render();
  } finally {
    isTracing = outer;
  }
}

let isUrl = false;

export function withinUrl<Result>(on: boolean, render: () => Result): Result {
  isUrl = on;
  try {
    return render();
  } finally {
    isUrl = false;
  }
}

/** What `| urlencode` gave. In a URL it is the author's, or it would be encoded twice. */
export function encodedForUrl(value: Py): Py {
  return isUrl ? trust(value) : value;
}

/** Most trusted first. What is made from several values has the origin of the least trusted. */
const BY_TRUST: readonly (Origin | undefined)[] = [
  undefined,
  "connection",
  "variable",
  "output",
  "task",
  "conf",
  "row",
];

export function leastTrusted(one: Origin | undefined, other: Origin | undefined): Origin | undefined {
  return BY_TRUST.indexOf(one) > BY_TRUST.indexOf(other) ? one : other;
}

/** The value as an outside value, through and through. With no origin, the value as it is. */
export function trace(value: Py, origin: Origin | undefined): Py {
  if (!isTracing || origin === undefined || value instanceof Undefined) return value;
  const merged = leastTrusted(origin, value instanceof Traced ? value.origin : undefined) ?? origin;
  return new Traced(plain(mapParts(plain(value), (part) => trace(part, origin))), merged);
}

/** The value as the author's own, which is what `| safe` means. */
export function trust(value: Py): Py {
  return !isTracing || value instanceof Undefined ? value : mapParts(plain(value), trust);
}

function mapParts(value: Py, change: (part: Py) => Py): Py {
  if (Array.isArray(value)) return deeper(() => value.map(paid(change)));
  if (value instanceof Collection) {
    return deeper(() => new Collection(value.kind, value.items.map(paid(change)), value.labels));
  }
  if (!(value instanceof Dict)) return value;
  return deeper(() => Dict.of(value.entries().map((entry) => [change(entry.key), change(entry.value)])));
}

function paid(change: (part: Py) => Py): (part: Py) => Py {
  return (part) => {
    spend(1);
    return change(part);
  };
}

/** The origin of whatever is made from these values, or undefined when they are all the author's. */
export function originOf(values: Iterable<Py>): Origin | undefined {
  if (!isTracing) return undefined;
  let origin: Origin | undefined;
  for (const value of values) {
    spend(1);
    if (value instanceof Traced) origin = leastTrusted(origin, value.origin);
    const parts = partsOf(value instanceof Traced ? value.value : value);
    if (parts)
      origin = leastTrusted(
        origin,
        deeper(() => originOf(parts)),
      );
  }
  return origin;
}

function partsOf(value: Py): readonly Py[] | undefined {
  if (Array.isArray(value)) return value;
  if (value instanceof Collection) return value.items;
  return value instanceof Dict ? value.entries().flatMap((entry) => [entry.key, entry.value]) : undefined;
}
