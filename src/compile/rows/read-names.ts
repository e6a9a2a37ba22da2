import { nameMatcher } from "../../core/column-names.js";
import { checkTemplate, jinjaReads, templateUses } from "../../template/index.js";
import type { Node } from "../yaml/index.js";

/** The columns that the templates of a DAG's config read from the row of this name. */
export function columnsReadIn(node: Node | undefined, row: string): string[] {
  if (!node) return [];
  if (node.kind === "scalar") return columnsReadBy(node.text, row);
  const parts = node.kind === "list" ? node.items : node.entries.flatMap(({ key, value }) => [key, value]);
  return parts.flatMap((part) => columnsReadIn(part, row));
}

export function columnsReadBy(source: string, row: string): string[] {
  if (!/\{[{%]/.test(source) || !source.includes(row)) return [];
  const template = { $: "template", source, rows: true } as const;
  const reads = [
    ...templateUses({ ...template, jinja: false }).reads,
    ...(checkTemplate(template) ? [] : jinjaReads(template)),
  ];
  return reads.flatMap(({ name, column }) => (name === row && column !== undefined ? column : []));
}

/** Of the names that are read, those that the table has only in another spelling. */
export function respeltColumns(read: readonly string[], columns: readonly string[]): string[] {
  const match = nameMatcher(columns);
  return [...new Set(read)].filter((name) => !read.includes(match(name)));
}
