import type { Data } from "./value.js";

/**
 * A task's argument as compiled: data, with tagged leaves for what is filled in when the task starts.
 * A bare string is final and is never read again, which is what keeps rows and outputs from becoming code.
 */
export type Arg = Data<ArgLeaf>;

export type ArgLeaf = TemplateArg | OutputArg | LanesArg | VariableArg | CallableArg | ObjectArg;

/** The author's text. `$VAR` in it is filled in too, except in a command, where it is the shell's. */
export interface TemplateArg {
  readonly $: "template";
  readonly source: string;
  /** Set under a `for_each`, where `${{ }}` reads rows. */
  readonly rows?: true;
  /** Set in arguments that Airflow does not render, where `{{ }}` is plain text. */
  readonly jinja?: false;
}

/** `+task` or `+task['key']`. */
export interface OutputArg {
  readonly $: "output";
  readonly task: string;
  readonly key?: string;
  /** The function gets an iterator over the results, not a list. Only as a whole function argument. */
  readonly stream?: true;
}

/** `+group`: `{key, row, state, task, error}` for every lane. */
export interface LanesArg {
  readonly $: "lanes";
  readonly group: string;
  readonly stream?: true;
}

/** The text of a variable. When it is not set, the argument is `otherwise`, or else left out. */
export interface VariableArg {
  readonly $: "variable";
  readonly name: string;
  readonly otherwise?: Arg;
}

export interface CallableArg {
  readonly $: "callable";
  readonly callable: Callable;
}

/** A `__type__` that is not plain data. Only the task's own Python process builds it. */
export interface ObjectArg {
  readonly $: "object";
  readonly type: string;
  readonly args: readonly Arg[];
  readonly kwargs: Readonly<Record<string, Arg>>;
}

/** A user's function. `file` is relative to the DAG folder, or absolute when it was written so and lies outside. */
export type Callable =
  | { readonly runtime: "node" | "python"; readonly file: string; readonly name: string }
  /** `path` is a dotted import path that ends in the function. */
  | { readonly runtime: "python"; readonly path: string };

export function describeCallable(callable: Callable): string {
  return "path" in callable ? callable.path : `${callable.file}#${callable.name}`;
}

const LEAF_TAGS: ReadonlySet<unknown> = new Set<ArgLeaf["$"]>([
  "template",
  "output",
  "lanes",
  "variable",
  "callable",
  "object",
]);

export function isArgLeaf(arg: Arg): arg is ArgLeaf {
  return typeof arg === "object" && arg !== null && LEAF_TAGS.has((arg as { $?: unknown }).$);
}

/** Every leaf of an argument, those inside an object's own arguments included. */
export function leavesOf(arg: Arg, found: ArgLeaf[] = []): ArgLeaf[] {
  if (typeof arg !== "object" || arg === null) return found;
  if (isArgLeaf(arg)) {
    found.push(arg);
    if (arg.$ === "object") leavesOf([arg.args, Object.values(arg.kwargs)], found);
    if (arg.$ === "variable") leavesOf(arg.otherwise ?? null, found);
  } else {
    for (const part of Object.values(arg)) leavesOf(part as Arg, found);
  }
  return found;
}
