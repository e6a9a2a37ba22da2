import { floatValue, toValue } from "../../model/js-value.js";
import { type Limits, pastLimit } from "../../model/limits.js";
import type { Value } from "../../model/value.js";
import type { Entry, Node, Place, Scalar, Source } from "../yaml/index.js";
import { library } from "./libraries.js";
import { NO_ROWS_HINT, TableError, tooManyRows } from "./table.js";

/** Why each `faulty` node is so. */
export type NodeFaults = (node: Node) => string | undefined;

export interface Document {
  readonly root: Node;
  readonly faultOf: NodeFaults;
}

type Open = { readonly offset: number; readonly items: Node[]; readonly keys?: Scalar[] };

// Python itself refuses to read longer integers.
const MOST_DIGITS = 4300;

/** JSON as nodes that keep their place. Comments and trailing commas are let through. */
export function readJson(text: string, source: Source, limits: Limits): Document {
  const reader = new JsonReader(source, limits);
  return { root: reader.read(text, 0), faultOf: (node) => reader.faults.get(node) };
}

/** One value a line, as a list, unless the text is plain JSON. A line that is not JSON is a faulty item. */
export function readJsonLines(text: string, source: Source, limits: Limits): Document {
  const reader = new JsonReader(source, limits);
  const items: Node[] = [];
  for (const { 0: line, index: offset } of text.matchAll(/[^\r\n]+/g)) {
    if (/^\s*(#|\/\/|$)/.test(line)) continue;
    if (items.length === limits.table_rows) throw tooManyRows(limits, { source, offset });
    try {
      items.push(reader.read(line, offset));
    } catch (error) {
      if (!(error instanceof JsonSyntaxError)) throw error;
      if (items.length === 0 && /^\s*[[{]\s*$/.test(line)) return readJson(text, source, limits);
      const broken: Node = { kind: "scalar", source, offset, text: "", plain: true, faulty: true };
      reader.faults.set(broken, `the line is not JSON: ${error.reason}`);
      items.push(broken);
    }
  }
  // A failed export leaves an empty file, which must not pass for a fleet with no rows.
  if (items.length === 0) throw new TableError("The file is empty.", { source, offset: 0 }, NO_ROWS_HINT);
  const [first] = items;
  const root: Node =
    items.length === 1 && first?.kind === "list" ? first : { kind: "list", source, offset: 0, items };
  return { root, faultOf: (node) => reader.faults.get(node) };
}

class JsonSyntaxError extends TableError {
  constructor(
    readonly reason: string,
    at: Place,
  ) {
    super(`This is not valid JSON: ${reason}.`, at);
  }
}

class JsonReader {
  readonly faults = new Map<Node, string>();
  #nodes = 0;

  constructor(
    private readonly source: Source,
    private readonly limits: Limits,
  ) {}

  /** `start` is the offset of `text` in the source. */
  read(text: string, start: number): Node {
    const { visit, printParseErrorCode } = library("jsonc-parser");
    const { source, limits } = this;
    const root: Open = { offset: start, items: [] };
    const outer: Open[] = [];
    let open = root;
    const begin = (offset: number, keys?: Scalar[]): void => {
      if (outer.push(open) > limits.config_depth)
        this.#refuse("nested too deeply", "config_depth", start + offset);
      open = { offset: start + offset, items: [], keys };
    };
    const add = (node: Node): void => {
      if (++this.#nodes > limits.config_nodes) this.#refuse("too large", "config_nodes", node.offset);
      open.items.push(node);
    };
    const end = (): void => {
      const node = this.#collection(open);
      open = outer.pop() ?? root;
      add(node);
    };
    const visitor: import("jsonc-parser").JSONVisitor = {
      onObjectBegin: (offset) => begin(offset, []),
      onArrayBegin: (offset) => begin(offset),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty: (name, offset) => {
        open.keys?.push({ kind: "scalar", source, offset: start + offset, text: name, plain: false });
      },
      onLiteralValue: (literal: unknown, offset, length) => {
        const plain = typeof literal !== "string";
        const written = plain ? text.slice(offset, offset + length) : literal;
        const value = typeof literal === "number" ? numberOf(written) : (literal as Value);
        add({ kind: "scalar", source, offset: start + offset, text: written, plain, value });
      },
      onError: (code, offset, length) => {
        const reason = explain(printParseErrorCode(code), text.slice(offset, offset + Math.min(length, 20)));
        throw new JsonSyntaxError(reason, { source, offset: start + offset });
      },
    };
    visit(text, visitor, { allowTrailingComma: true });
    const [node] = root.items;
    if (!node) throw new JsonSyntaxError("it is empty", { source, offset: start });
    return node;
  }

  #collection({ offset, items, keys }: Open): Node {
    const { source } = this;
    const faultyItem = items.find((item) => item.faulty);
    let fault = faultyItem && this.faults.get(faultyItem);
    const entries = new Map<string, Entry>();
    for (const [index, key] of keys?.entries() ?? []) {
      const first = entries.get(key.text);
      if (!first) {
        entries.set(key.text, { key, value: items[index] as Node });
        continue;
      }
      const faultyKey: Scalar = { ...first.key, faulty: true };
      fault = `${JSON.stringify(key.text)} is written twice, again on line ${source.locate(key.offset).line}`;
      this.faults.set(faultyKey, fault);
      entries.set(key.text, { key: faultyKey, value: first.value });
    }
    const node: Node = keys
      ? { kind: "mapping", source, offset, entries: [...entries.values()] }
      : { kind: "list", source, offset, items };
    if (fault === undefined) return node;
    const faultyNode: Node = { ...node, faulty: true };
    this.faults.set(faultyNode, fault);
    return faultyNode;
  }

  #refuse(finding: string, limit: "config_depth" | "config_nodes", offset: number): never {
    const message = `${pastLimit(`The JSON is ${finding}`, limit, this.limits)}.`;
    throw new TableError(message, { source: this.source, offset });
  }
}

function numberOf(written: string): Value {
  if (/^-?\d+$/.test(written) && written.length <= MOST_DIGITS) return toValue(BigInt(written));
  const number = Number(written);
  return Number.isFinite(number) ? floatValue(number) : toValue(number);
}

function explain(code: string, found: string): string {
  if (code === "InvalidSymbol") {
    return /^['‘“]/.test(found)
      ? 'text must be in straight double quotes (")'
      : `${JSON.stringify(found)} is not a value`;
  }
  if (code === "EndOfFileExpected")
    return "more follows the first value (a file with one row a line is .jsonl)";
  return code.replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
}
