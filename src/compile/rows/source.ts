import { durationFault, parseDuration } from "../../core/duration.js";
import type { Callable } from "../../model/arg.js";
import { didYouMean } from "../../model/suggest.js";
import type { Value } from "../../model/value.js";
import type { Diagnostics } from "../diagnostics.js";
import { absolutePath, CALLABLE_HINT, parseCallable } from "../read/code.js";
import { isFromCode } from "../read/final.js";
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
  if (node.kind === "list") return readInline(node, diagnostics);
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
    return readInline(node, diagnostics);
  const suggestion = names.map((name) => didYouMean(name, KINDS)).find(Boolean) ?? "";
  return diagnostics.error(node, `"rows" names no source: it needs file, env or call.${suggestion}`);
}

function readInline(node: Node, diagnostics: Diagnostics): RowSource {
  const rowText = findRowText(node);
  const hint = "To take the rows from an outer row, write rows: ${{ row.column }}.";
  if (rowText)
    diagnostics.warning(rowText, "Rows are data, so this ${{ }} stays as it is written.", { hint });
  return { kind: "inline", at: node };
}

function readPath(node: Node, field: string, { diagnostics, root }: SourceContext): FileSource | undefined {
  const path = textField(node, field, diagnostics);
  if (path === undefined) return undefined;
  if (/^[a-z][a-z\d]+:\/\//i.test(path)) {
    const hint = "Fetch them in a function, and name it with rows: { call: ./file.ts#name }.";
    return diagnostics.error(node, "Rows cannot be read from a URL while compiling.", { hint });
  }
  return { kind: "file", at: node, file: absolutePath(path, node, { folder: root }) };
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
  const rowText = findRowText(block);
  if (rowText) {
    const hint = "For rows that depend on an outer row, let a task return them, and write rows: +that_task.";
    return diagnostics.error(
      rowText,
      "A function that gives rows is called outside any row, so it cannot read one.",
      { hint },
    );
  }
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
  const callable = parseCallable(text.trim(), node, { folder: root });
  return callable ?? diagnostics.error(node, `"${text}" names no function.`, { hint: CALLABLE_HINT });
}

/** The first text in a node that looks as if it read a row. */
function findRowText(node: Node): Node | undefined {
  if (node.kind === "scalar") return node.text.includes("${{") && !isFromCode(node) ? node : undefined;
  for (const part of node.kind === "list" ? node.items : node.entries.map(({ value }) => value)) {
    const found = findRowText(part);
    if (found) return found;
  }
  return undefined;
}
