/** The types of values that are not known yet. They exist only for the type checker. */
declare const value: unique symbol;
declare const upstream: unique symbol;
declare const many: unique symbol;
declare const streamed: unique symbol;
declare const command: unique symbol;

/** A `row` value follows from rows alone, so it can also be a setting. A `run` value needs a running task. */
export type When = "row" | "run";

/** Stands for a `T` that dagfleet fills in later. */
export interface Ref<T, Known extends When = When> {
  readonly [value]: { readonly type: T; readonly known: Known };
}

/** A task or a group, which others can come `after`. */
export interface Upstream {
  readonly [upstream]: true;
}

/** A task, and its result. Each field of a result that is an object is an output too. */
export type Output<T> = Ref<T, "run"> &
  Upstream &
  (HasFields<T> extends true ? { readonly [Name in keyof T]-?: Ref<OrNull<T[Name]>, "run"> } : unknown);

/** The results of a mapped task, or of a task in lanes as they are seen from outside. */
export interface Results<T> extends Ref<T[], "run">, Upstream {
  readonly [many]: T;
}

/** Results that a function gets one by one. */
export interface Stream<T> {
  readonly [streamed]: T;
}

/** What `sh` gives. */
export interface Command {
  readonly [command]: true;
}

/** A row of a `fleet` or a `forEach`, or a part of one. */
export type Row<T> = Ref<T, "row"> &
  (HasFields<T> extends true ? { readonly [Name in keyof T]-?: Row<OrNull<T[Name]>> } : unknown);

/** What can be given where a function wants a `T`: the value, or one with outputs and rows anywhere in it. */
export type Input<T> =
  | Ref<T>
  | (T extends AsyncIterable<infer Item>
      ? Stream<Item>
      : T extends Whole
        ? T
        : T extends object
          ? { readonly [Name in keyof T]: Input<T[Name]> }
          : T);

/** A `T`, or a row's. */
export type Setting<T> = T | Ref<T | null, "row">;

/** What a function gets when it is given a `T`. */
export type Resolved<T> =
  T extends Ref<infer Value>
    ? Value
    : T extends Stream<infer Item>
      ? AsyncIterable<Item>
      : T extends Whole
        ? T
        : { [Name in keyof T]: Resolved<T[Name]> };

/** What is left of a `T` once it has been stored as data. */
export type Stored<T> = unknown extends T
  ? T
  : T extends Nothing
    ? null
    : T extends bigint
      ? bigint | number
      : T extends ReadonlyMap<string, infer Item>
        ? Record<string, Stored<Item>>
        : T extends Whole
          ? T
          : T extends { toJSON(): infer Json }
            ? Stored<Json>
            : T extends readonly unknown[]
              ? { -readonly [Index in keyof T]: Stored<T[Index]> }
              : { [Name in keyof T as T[Name] extends Method ? never : Name]: StoredField<T[Name]> };

/** The result of a task whose function returns a `T`. */
export type ResultOf<T> = KeepName<Awaited<T>, Stored<Awaited<T>>>;

/** Messages then name the user's own type, and do not spell it out. */
type KeepName<Named, Other> = [Named, Other] extends [Other, Named] ? Named : Other;

/** What the body of lanes returned, as it is seen from outside them. */
export type Gathered<T> =
  T extends Results<infer Item>
    ? Results<Item>
    : T extends Ref<infer Item, "run">
      ? Results<Item>
      : T extends Ref<unknown>
        ? never
        : T extends object
          ? { readonly [Name in keyof T]: Gathered<T[Name]> }
          : T;

export type OrNull<T> = unknown extends T ? T : T extends undefined ? null : T;

type Nothing = ReturnType<() => void>;
type Method = (...args: never[]) => unknown;
type StoredField<T> = T extends undefined ? T : Stored<T>;
/** Values that are given whole, with no output or row inside. */
type Whole =
  | string
  | number
  | bigint
  | boolean
  | null
  | undefined
  | Date
  | Uint8Array
  | ReadonlySet<unknown>
  | ReadonlyMap<unknown, unknown>;
type HasFields<T> = [T] extends [Whole | readonly unknown[]] ? false : [T] extends [object] ? true : false;
