import { unwrap } from "../dag-factory/wrappers.js";
import { type ForEach, type ForEachContext, readForEach } from "../rows/index.js";
import type { Field, RowBinding, Scope } from "../scope.js";
import type { Entry, Mapping, Node } from "../yaml/index.js";
import { absolutePath } from "./code.js";
import { readDataPath } from "./data-path.js";
import { mentionsRow } from "./row-reads.js";

/**
 * A `for_each` block and its rows. The path of a table is read as any other path is. While that path waits
 * for a fleet's row, the block has its rules but no rows.
 */
export function readBlock({ value, scope }: Field, isRunTime?: (rows: Node) => boolean): ForEach | undefined {
  const { diagnostics, inputs, project } = scope.pass;
  let isWaiting = false;
  const withPath = (entry: Entry): Entry => {
    const node = unwrap(entry.value, scope.pass);
    if (node.kind === "mapping" && entry.key.text.toLowerCase() === "rows") {
      return { key: entry.key, value: mapEntry(node, "file", withPath) };
    }
    if (node.kind !== "scalar" || !/^\/|\$/.test(node.text) || isRunTime?.(node))
      return { key: entry.key, value: node };
    if (scope.rows.length === 0 && node.text.includes("${{")) return entry;
    const path = readDataPath({ name: entry.key.text, ...entry, scope });
    isWaiting = path === undefined;
    return {
      key: entry.key,
      value: path === undefined ? node : { ...node, text: absolutePath(path, node, project) },
    };
  };
  const block = value.kind === "mapping" ? mapEntry(value, "rows", withPath) : value;
  const context: ForEachContext = {
    diagnostics,
    root: project.folder,
    tables: inputs.tables,
    config: scope.pass.config,
    ...(isRunTime && { lanes: { isRunTime: (rows) => isWaiting || isRunTime(rows) } }),
  };
  return isWaiting && !isRunTime ? undefined : readForEach(block, context);
}

function mapEntry(mapping: Mapping, name: string, change: (entry: Entry) => Entry): Mapping {
  const entries = mapping.entries.map((entry) =>
    entry.key.text.toLowerCase() === name ? change(entry) : entry,
  );
  return { ...mapping, entries };
}

/** Whether anything in a block, inline rows aside, reads an outer row. */
export function readsOuterRow(node: Node, scope: Scope): boolean {
  return node.kind === "mapping"
    ? node.entries.some(({ value }) => readsOuterRow(value, scope))
    : mentionsRow(node, scope);
}

export function bindingOf({ rules, loaded }: ForEach, of: RowBinding["of"]): RowBinding {
  return { name: rules.as, of, declared: rules.columns ?? [], columns: loaded?.columns };
}
