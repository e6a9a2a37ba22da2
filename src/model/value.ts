/**
 * Data as it is stored and sent between processes. It is plain JSON wherever JSON is exact, and a
 * tagged object where it is not, so a Python value survives any number of trips through JavaScript.
 * A whole JSON number is an int, and any other a float.
 */
export type Value = Data<never>;

/** A `Value` that may also hold `Leaf`s, at any depth. */
export type Data<Leaf> =
  | null
  | boolean
  | number
  | string
  | Leaf
  | TaggedScalar
  | readonly Data<Leaf>[]
  | { readonly $: "tuple" | "set"; readonly v: readonly Data<Leaf>[] }
  | { readonly $: "dict"; readonly v: readonly (readonly [Data<never>, Data<Leaf>])[] }
  | { readonly [key: string]: Data<Leaf> };

export type TaggedScalar =
  /** An int beyond 2^53, in decimal digits. */
  | { readonly $: "int"; readonly v: string }
  /** A whole or non-finite float, as Python prints it: `1.0`, `1e+22`, `nan`, `-inf`. */
  | { readonly $: "float"; readonly v: string }
  /** Dates and times are ISO 8601, bytes are base64. */
  | { readonly $: "date" | "time" | "decimal" | "uuid" | "bytes"; readonly v: string }
  /** ISO 8601, with no offset when naive. `zone` is an IANA name. */
  | { readonly $: "datetime"; readonly v: string; readonly zone?: string }
  | { readonly $: "timedelta"; readonly v: readonly [days: number, seconds: number, microseconds: number] };

type Tagged = { readonly $: string; readonly v?: unknown };

/** The tag of a tagged object. A mapping of the user's never has one: see `mappingOf`. */
export function tagOf(data: unknown): string | undefined {
  return typeof data === "object" && data !== null ? (data as Partial<Tagged>).$ : undefined;
}

// JavaScript reorders whole-number keys, `$` would read as a tag, and `__proto__` is not a plain key.
const UNSAFE_KEY = /^(\d+|\$|__proto__)$/;

/** The only way to build a mapping from keys that a user chose. */
export function mappingOf<Leaf = never>(entries: readonly (readonly [Value, Data<Leaf>])[]): Data<Leaf> {
  const isPlain = entries.every(([key]) => typeof key === "string" && !UNSAFE_KEY.test(key));
  return isPlain ? Object.fromEntries(entries) : { $: "dict", v: entries };
}

/** The entries of a mapping in order, or undefined for anything else. */
export function entriesOf<Leaf = never>(
  data: Data<Leaf>,
): readonly (readonly [Value, Data<Leaf>])[] | undefined {
  if (typeof data !== "object" || data === null || Array.isArray(data)) return undefined;
  const tag = tagOf(data);
  if (tag === undefined) return Object.entries(data);
  return tag === "dict" ? ((data as Tagged).v as [Value, Data<Leaf>][]) : undefined;
}

/** The items of a list, tuple or set, or undefined for anything else. */
export function itemsOf<Leaf = never>(data: Data<Leaf>): readonly Data<Leaf>[] | undefined {
  if (Array.isArray(data)) return data;
  const tag = tagOf(data);
  return tag === "tuple" || tag === "set" ? ((data as Tagged).v as Data<Leaf>[]) : undefined;
}

/** One field of a mapping, or undefined when there is no such field or no mapping. */
export function fieldOf<Leaf = never>(data: Data<Leaf>, name: string): Data<Leaf> | undefined {
  if (typeof data !== "object" || data === null || Array.isArray(data)) return undefined;
  if (tagOf(data) !== undefined) return entriesOf<Leaf>(data)?.find(([key]) => key === name)?.[1];
  return Object.hasOwn(data, name) ? (data as Record<string, Data<Leaf>>)[name] : undefined;
}

/** The entries of both mappings; `over` wins where they share a key. */
export function mergeMappings<Leaf = never>(under: Data<Leaf>, over: Data<Leaf>): Data<Leaf> {
  const merged = new Map([...(entriesOf<Leaf>(under) ?? []), ...(entriesOf<Leaf>(over) ?? [])]);
  return mappingOf<Leaf>([...merged]);
}
