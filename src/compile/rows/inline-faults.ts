import { entryOf, type Node } from "../yaml/index.js";

const SOURCE_KEYS = ["file", "env", "call"];

/** Whether the YAML of a DAG has a fault anywhere but in an inline row, where it is that row's alone. */
export function isFaultyBesideRows(node: Node, parentKey = ""): boolean {
  if (!node.faulty) return false;
  if (node.kind === "scalar") return true;
  const entries =
    node.kind === "list" ? node.items.map((value) => ({ key: undefined, value })) : node.entries;
  const faulty = entries.filter(({ key, value }) => key?.faulty || value.faulty);
  return (
    faulty.length === 0 ||
    faulty.some(({ key, value }) => {
      const name = key?.text.toLowerCase();
      const isRows = parentKey === "for_each" && name === "rows" && isInline(value);
      return key?.faulty || (!isRows && isFaultyBesideRows(value, name));
    })
  );
}

function isInline(rows: Node): boolean {
  return rows.kind !== "scalar" && !SOURCE_KEYS.some((key) => entryOf(rows, key));
}
