/** Where rows come from, and the `for_each` block that says so. */
import type { Position } from "../model/diagnostic.js";
import { UserError } from "../model/user-error.js";
import { type Config, type ConfigEntry, type MappingConfig, mapping, spelt } from "./config.js";
import { encode, encodeFields, encodeFunction, givenEntries } from "./encode.js";
import { rowExpression } from "./expressions.js";
import { deferredOf, handleFor } from "./handles.js";
import { observer } from "./observer.js";
import type { Duration } from "./option-types.js";
import { argumentUse, type Owner, snakeCase } from "./options.js";
import type { PythonFunction } from "./python.js";
import { type Scope, scopesAround } from "./scope.js";
import type { Setting, Stored } from "./value-types.js";

declare const item: unique symbol;

export class RowSource<Item> {
  declare readonly [item]: Item;
  readonly at: Position | undefined = observer?.callSite();

  constructor(readonly keys: Readonly<Record<string, unknown>>) {}
}

/** A CSV, TSV, xlsx, JSON, JSON Lines or YAML file, beside this one. `Item` is taken on trust. */
export function table<Item = unknown>(
  file: Setting<string>,
  options: { readonly sheet?: string | number; readonly under?: string } = {},
): RowSource<NoInfer<Item>> {
  return new RowSource({ file, ...options });
}

/** An environment variable with JSON, or a list split by commas or lines. */
export function rowsFromEnv<Item = string>(name: string): RowSource<NoInfer<Item>> {
  return new RowSource({ env: name });
}

/** The rows that a function returned when `dagfleet sync` last called it. Compiling never calls it. */
export function rowsFrom<Item = unknown, Args extends object = Record<never, never>>(
  call: ((args: Args) => readonly Item[] | Promise<readonly Item[]>) | PythonFunction<Args, unknown>,
  options: { readonly args?: NoInfer<Args>; readonly refresh?: Duration } = {},
): RowSource<Stored<Item>> {
  return new RowSource({ call, ...options });
}

export interface BlockOptions {
  readonly rows: unknown;
  readonly as?: string;
  readonly where?: (row: never) => unknown;
}

/** An inner row has a name of its own, so that the outer one can still be read. */
export function rowNameFor({ as }: BlockOptions, outer: Scope | undefined): string {
  const taken = new Set(scopesAround(outer).map(({ rowName }) => rowName));
  let name = as ?? "row";
  for (let count = 2; as === undefined && taken.has(name); count++) name = `row${count}`;
  return name;
}

export function rowOf(scope: Scope): never {
  return handleFor({ kind: "row", home: scope, path: [] });
}

/** `inside` is the scope of the rows, and `owner` is outside it. */
export function forEachBlock(options: BlockOptions, inside: Scope, owner: Owner): MappingConfig {
  const { rows, where, ...others } = options;
  const setting = { scope: owner.scope, isSetting: true };
  const entries = givenEntries({ ...others, as: inside.rowName }).map(
    ([name, value]): ConfigEntry => [snakeCase(name), encode(value, setting)],
  );
  if (rows !== undefined) entries.unshift(["rows", encodeRows(rows, owner)]);
  if (where !== undefined) entries.push(["where", spelt(conditionOf(where, inside))]);
  return mapping(entries, observer?.callSite());
}

function conditionOf(where: NonNullable<BlockOptions["where"]>, inside: Scope): string {
  const condition = typeof where === "function" ? where(rowOf(inside)) : undefined;
  if (deferredOf(condition)) return rowExpression(condition, inside);
  throw new UserError('"where" must return a column or an expr, as in (row) => expr`${row.size} > 5`');
}

function encodeRows(rows: unknown, owner: Owner): Config {
  const { scope, id } = owner;
  const setting = { scope, isSetting: true };
  if (typeof rows === "string") return mapping([["file", rows]]);
  if (rows instanceof RowSource) {
    const { call, args, ...keys } = rows.keys;
    const entries = encodeFields(keys, setting);
    if ("call" in rows.keys) entries.unshift(["call", encodeFunction(call, `${id}:rows`, scope.draft)]);
    if (args !== undefined) entries.push(["args", plainData(args, scope)]);
    return mapping(entries, rows.at);
  }
  const kind = deferredOf(rows)?.kind;
  if (kind !== undefined)
    return encode(rows, kind === "output" || kind === "lanes" ? argumentUse(owner) : setting);
  if (Array.isArray(rows)) return plainData(rows, scope);
  throw new UserError('"rows" must be a path, a list, an output or a source such as table()');
}

/** The compiler reads nothing in it, so an output or a row would be passed on as its spelling. */
function plainData(data: unknown, scope: Scope): Config {
  const config = encode(data, { scope, isSetting: true });
  if (!isSpelt(config)) return config;
  throw new UserError("Rows, and the arguments of their function, must be plain data");
}

function isSpelt(config: Config): boolean {
  if (typeof config !== "object" || config === null) return false;
  if (!("kind" in config)) return config.some(isSpelt);
  return "spelt" in config || (config.kind === "mapping" && config.entries.some(([, part]) => isSpelt(part)));
}
