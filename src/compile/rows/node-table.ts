import { brokenRow, headerMatcher, soleColumnOf } from "../../core/row-types.js";
import type { ColumnType, RowRules } from "../../model/columns.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { didYouMean } from "../../model/suggest.js";
import { entriesOf, mappingOf, type Value } from "../../model/value.js";
import { Diagnostics } from "../diagnostics.js";
import {
  describeNode,
  entryOf,
  isAmbiguous,
  isNull,
  type Node,
  positionOf,
  type Scalar,
  valueOfNode,
  yamlReading,
} from "../yaml/index.js";
import type { Document, NodeFaults } from "./json.js";
import { NO_ROWS_HINT, type Table, TableError } from "./table.js";

/** The rows of a YAML or JSON document: a list, a list under a key, or a mapping whose keys are the row keys. */
export function tableOfDocument({ root, faultOf }: Document, rules: RowRules, under?: string): Table {
  const node = under === undefined ? soleList(root) : descend(root, under, faultOf);
  return tableOfNode(node, rules, faultOf);
}

/** In `tickers: [...]` the list is the rows. Beside other keys it could as well be one row, so the author must say. */
function soleList(root: Node): Node {
  if (root.kind !== "mapping") return root;
  const lists = root.entries.filter(({ value }) => value.kind === "list");
  const [first] = lists;
  if (!first || (lists.length > 1 && lists.length === root.entries.length && !hasMappings(first.value)))
    return root;
  if (root.entries.length === 1 && !first.key.faulty) return first.value;
  const hint = `Name the key that holds them: rows: { file: ..., under: ${first.key.text} }.`;
  throw new TableError("It is not clear which part of this file is the rows.", first.key, hint);
}

function hasMappings(list: Node): boolean {
  return list.kind === "list" && list.items[0]?.kind === "mapping";
}

/** `path` is a key, or keys joined by dots. */
function descend(root: Node, path: string, faultOf: NodeFaults): Node {
  return (entryOf(root, path) ? [path] : path.split(".")).reduce((node, key) => {
    const entry = entryOf(node, key);
    if (entry?.key.faulty) throw new TableError(`${faultOf(entry.key)}.`, entry.key);
    if (entry) return entry.value;
    const keys = node.kind === "mapping" ? node.entries.map((other) => other.key.text) : [];
    throw new TableError(
      `There is no key "${key}" here to take the rows from.${didYouMean(key, keys)}`,
      node,
    );
  }, root);
}

/** Matches a `faulty` YAML node with the first fault that was reported at or after its start. */
export function faultFinder(reported: readonly Diagnostic[]): NodeFaults {
  // A key that is written twice is reported at the second place, and the node that is kept is the first.
  const faults = reported
    .map(({ related, ...fault }) => ({ ...fault, ...related?.[0], message: fault.message }))
    .sort((a, b) => a.line - b.line || a.column - b.column);
  return (node) => {
    const { line, column } = positionOf(node);
    let [low, high] = [0, faults.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const fault = faults[middle] as Diagnostic;
      if ((fault.line - line || fault.column - column) < 0) low = middle + 1;
      else high = middle;
    }
    return (faults[low] ?? faults.at(-1))?.message.replace(/\.$/, "");
  };
}

export function tableOfNode(node: Node, rules: RowRules, faultOf: NodeFaults): Table {
  if (node.kind === "scalar") {
    const hint = isNull(node) ? NO_ROWS_HINT : undefined;
    throw new TableError(`Rows must be a list or a mapping, not ${describeNode(node)}.`, node, hint);
  }
  const isKeyed = node.kind === "mapping";
  const items = isKeyed ? node.entries.map(({ value }) => value) : node.items;
  const keys = isKeyed ? node.entries.map(({ key }) => key) : undefined;
  const readRow = rowReader(rules, isKeyed);

  const rows = items.map((item, position) => {
    const { row, fault } = readRow(item);
    const faulty = [keys?.[position], item].find((part) => part?.faulty);
    const reason = faulty ? (faultOf(faulty) ?? "the row has a fault") : fault;
    return reason === undefined ? row : brokenRow(entriesOf(row) ?? [], reason);
  });
  return {
    rows: keys ? Object.assign(rows, { rowKeys: keys.map(({ text }) => text) }) : rows,
    placeOf: (position) => keys?.[position] ?? items[position] ?? node,
    node,
  };
}

/** Gives a function that reads a row, taking each bare scalar as the type that its column wants. */
function rowReader(rules: RowRules, isKeyed: boolean): (item: Node) => { row: Value; fault?: string } {
  const match = headerMatcher(rules);
  const types = new Map(rules.columns?.map(({ name, type }) => [name, type]));
  const soleColumn = soleColumnOf(rules, isKeyed);

  let faults = new Diagnostics();
  const readCell = (name: string | undefined, cell: Node): Value => {
    const isKey = name !== undefined && name === rules.key;
    if (isKey && cell.kind === "scalar" && (isAmbiguous(cell) || losesZeros(cell))) return cell.text;
    if (name === undefined && cell.kind === "scalar" && losesZeros(cell)) {
      const hint = `Write "${cell.text}" in quotes, or write ${Number(cell.text)}.`;
      faults.error(cell, `Bare ${cell.text} could be text, or the number ${Number(cell.text)}.`, { hint });
    }
    return cellOfNode(cell, name === undefined ? undefined : types.get(name), faults);
  };
  return (item) => {
    const row =
      item.kind === "mapping" && item.tag === undefined
        ? mappingOf(item.entries.map(({ key, value }) => [key.text, readCell(match(key.text), value)]))
        : readCell(item.kind === "scalar" ? soleColumn : undefined, item);
    const [first] = faults.list;
    if (!first) return { row };
    faults = new Diagnostics();
    return { row, fault: [first.message, first.hint].filter(Boolean).join(" ").replace(/\.$/, "") };
  };
}

/** As a number, the version `3.10` would name its row `3.1`. */
function losesZeros({ plain, text }: Scalar): boolean {
  return plain && /^\d+\.\d+0$/.test(text);
}

/** A node as a cell of a column of this type, which `checkRows` can then judge. */
export function cellOfNode(node: Node, type: ColumnType | undefined, diagnostics: Diagnostics): Value {
  if (node.kind !== "scalar" || node.tag !== undefined || type === undefined || type === "json") {
    return valueOfNode(node, diagnostics);
  }
  if (isNull(node)) return null;
  const reading = yamlReading(node);
  const isNumber =
    (type === "number" || type === "integer") && typeof reading === "number" && !isAmbiguous(node);
  return isNumber ? reading : node.text;
}
