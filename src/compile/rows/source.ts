import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { durationFault, parseDuration } from "../../core/duration.js";
import type { Callable } from "../../model/arg.js";
import { didYouMean } from "../../model/suggest.js";
import type { Value } from "../../model/value.js";
import type { Diagnostics } from "../diagnostics.js";
import { describeNode, isNull, type Mapping, type Node, type Place, valueOfNode } from "../yaml/index.js";
import { readFields, textField } from "./fields.js";
import { SOURCE_KEYS } from "./keys.js";

/** Where a `for_each` gets its rows. `at` is the place that says so. */
export type RowSource =
  FileSource | FunctionSource | EnvSource | { readonly kind: "inline"; readonly at: Node };

export interface FileSource {
  readonly kind: "file";
  readonly at: Place;
  /** Absolute. */
  readonly file: string;
  readonly sheet?: string;
  readonly under?: string;
}

export interface EnvSource {
  readonly kind: "env";
  readonly at: Place;
  readonly name: string;
}

export interface FunctionSource {
  readonly kind: "call";
  readonly at: Place;
  readonly callable: Callable;
  /** A mapping. */
  readonly args: Value;
  readonly refreshSeconds?: number;
}

export interface SourceContext {
  readonly diagnostics: Diagnostics;
  /** The DAG folder. */
  readonly root: string;
}

const KINDS = ["file", "env", "call"] as const;

/** Reads the value of `rows`. Undefined, and reported, when it names no source. */
export function readSource(node: Node, context: SourceContext): RowSource | undefined {
  const { diagnostics } = context;
  if (node.kind === "list") return { kind: "inline", at: node };
  if (node.kind === "scalar") return readPath(node, "rows", context);

  const names = node.entries.map(({ key }) => key.text.toLowerCase());
  const kinds = KINDS.filter((kind) => names.includes(kind));
  const [kind] = kinds;
  if (kinds.length > 1)
    return diagnostics.error(node, `Rows have one source, but here are ${kinds.join(" and ")}.`);
  if (kind === "file") return readFile(node, context);
  if (kind === "call") return readCall(node, context);
  if (kind === "env") {
    const name = textField(readFields(node, SOURCE_KEYS.env, diagnostics).env, "env", diagnostics);
    return name === undefined ? undefined : { kind, at: node, name: name.replace(/^\$\{?|\}$/g, "") };
  }
  if (node.entries.every(({ value }) => value.kind === "mapping" || isNull(value)))
    return { kind: "inline", at: node };
  const suggestion = names.map((name) => didYouMean(name, KINDS)).find(Boolean) ?? "";
  return diagnostics.error(node, `"rows" names no source: it needs file, env or call.${suggestion}`);
}

function readPath(node: Node, field: string, { diagnostics, root }: SourceContext): FileSource | undefined {
  const path = textField(node, field, diagnostics);
  if (path === undefined) return undefined;
  if (/^[a-z][a-z\d]+:\/\//i.test(path)) {
    const hint = "Fetch them in a function, and name it with rows: { call: ./file.ts#name }.";
    return diagnostics.error(node, "Rows cannot be read from a URL while compiling.", { hint });
  }
  return { kind: "file", at: node, file: resolve(folderOf(node, root), path) };
}

function readFile(block: Mapping, context: SourceContext): FileSource | undefined {
  const fields = readFields(block, SOURCE_KEYS.file, context.diagnostics);
  const source = readPath(fields.file ?? block, "file", context);
  const sheet = textField(fields.sheet, "sheet", context.diagnostics);
  const under = textField(fields.under, "under", context.diagnostics);
  return source && { ...source, sheet, under };
}

function readCall(block: Mapping, { diagnostics, root }: SourceContext): FunctionSource | undefined {
  const fields = readFields(block, SOURCE_KEYS.call, diagnostics);
  const callable = readCallable(fields.call ?? block, { diagnostics, root });
  if (fields.args && fields.args.kind !== "mapping") {
    return diagnostics.error(fields.args, `"args" must be a mapping, not ${describeNode(fields.args)}.`);
  }
  const args = fields.args ? valueOfNode(fields.args, diagnostics) : {};
  const refresh = textField(fields.refresh, "refresh", diagnostics);
  const refreshSeconds = refresh === undefined ? undefined : parseDuration(refresh);
  if (fields.refresh && refresh !== undefined && !(refreshSeconds && refreshSeconds >= 1)) {
    const fault = refreshSeconds === undefined ? durationFault(refresh) : "is less than a second";
    return diagnostics.error(fields.refresh, `"${refresh}" ${fault}.`);
  }
  return callable && { kind: "call", at: fields.call ?? block, callable, args, refreshSeconds };
}

function readCallable(node: Node, { diagnostics, root }: SourceContext): Callable | undefined {
  const text = textField(node, "call", diagnostics);
  if (text === undefined) return undefined;
  const [, path, extension, name] = /^(.+\.(py|[cm]?[jt]s))#([\w$]+)$/.exec(text) ?? [];
  if (!path || !name)
    return diagnostics.error(node, `"${text}" names no function: write ./file.ts#name or ./file.py#name.`);
  const file = relative(root, resolve(folderOf(node, root), path));
  const staysAbsolute = isAbsolute(path) && file.startsWith(`..${sep}`);
  return { runtime: extension === "py" ? "python" : "node", file: staysAbsolute ? path : file, name };
}

/** Paths are relative to the file that they are written in, or to the DAG folder for config with no file. */
function folderOf({ source }: Place, root: string): string {
  return isAbsolute(source.file) ? dirname(source.file) : root;
}
