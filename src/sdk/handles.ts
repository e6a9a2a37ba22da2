/** The objects that users hold in place of values that are not known yet. */
import { UserError } from "../model/user-error.js";
import { type Member, type Scope, scopesAround } from "./scope.js";

export interface OutputRead {
  readonly kind: "output";
  readonly task: Member;
  readonly home: Scope;
  readonly path: readonly string[];
  /** The first of `path` is an output that the task pushed, not a field of its result. */
  readonly isPushed?: true;
  /** It is a list of results. */
  readonly isMany: boolean;
}

export interface LanesRead {
  readonly kind: "lanes";
  readonly id: string;
  readonly group: Member;
  readonly home: Scope;
  readonly isMany: true;
}

export interface RowRead {
  readonly kind: "row";
  readonly home: Scope;
  readonly path: readonly string[];
}

/** A tagged template: `values` go between `strings`. */
export interface Tagged {
  readonly kind: "text" | "command" | "expression";
  readonly strings: readonly string[];
  readonly values: readonly unknown[];
}

export type Deferred =
  | OutputRead
  | LanesRead
  | RowRead
  | Tagged
  | { readonly kind: "jinja"; readonly source: string }
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "stream"; readonly of: unknown };

const deferreds = new WeakMap<object, Deferred>();
const groups = new WeakMap<object, Member>();

export function deferredOf(value: unknown): Deferred | undefined {
  return deferreds.get(value as object);
}

export function memberOf(value: unknown): Member | undefined {
  const deferred = deferredOf(value);
  if (deferred?.kind === "output") return deferred.task;
  return deferred?.kind === "lanes" ? deferred.group : groups.get(value as object);
}

/** Lets `result` stand for the group in an `after`. */
export function standFor<Handle>(group: Member, result: object): Handle {
  groups.set(result, group);
  return result as Handle;
}

export function handleFor<Handle>(deferred: Deferred): Handle {
  const refuse = (remedy: string) => (): never => {
    throw new UserError(`${describe(deferred)} has no value while the DAG is built. ${remedy}`);
  };
  const asText = refuse("Put it into text with text`…` or sh`…`, or pass it to a task in args");
  const asWhole = refuse("Pass it to a task whole, in args, or go through a list with forEach()");
  const handle = new Proxy(Object.create(null), {
    get(_, name) {
      if (name === Symbol.toPrimitive) return asText;
      if (name === Symbol.iterator || name === "toJSON") return asWhole;
      if (typeof name === "symbol" || !("path" in deferred)) return undefined;
      return handleFor({ ...deferred, path: [...deferred.path, name] });
    },
    has: (_, name) => name === "toJSON",
    ownKeys: asWhole,
  });
  deferreds.set(handle, deferred);
  return handle;
}

export function describe(deferred: Deferred): string {
  switch (deferred.kind) {
    case "output":
      return `The output of "${deferred.task.id}"`;
    case "lanes":
      return `The list of the lanes of "${deferred.group.id}"`;
    case "row":
      return [deferred.home.rowName, ...deferred.path].join(".");
    default:
      return `This ${deferred.kind === "jinja" ? "template" : deferred.kind}`;
  }
}

/** Outside its lanes the same words would mean another row, or a list in place of one value. */
export function checkReach(read: OutputRead | LanesRead | RowRead, from: Scope): void {
  if (read.home.draft !== from.draft) throw new UserError(`${describe(read)} belongs to another DAG`);
  const around = scopesAround(from);
  if (!around.includes(read.home)) {
    const remedy = read.kind === "row" ? "" : ". Return it from their body, and take it from their results";
    throw new UserError(`${describe(read)} is used outside its lanes${remedy}`);
  }
  if (read.kind === "row" && around.find(({ rowName }) => rowName === read.home.rowName) !== read.home) {
    throw new UserError(`${describe(read)} is hidden here by an inner row of the same name. Change its "as"`);
  }
}
