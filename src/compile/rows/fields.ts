import { nameMatcher } from "../../core/column-names.js";
import { didYouMean, nearest } from "../../model/suggest.js";
import type { Diagnostics } from "../diagnostics.js";
import { describeNode, isNull, type Mapping, type Node } from "../yaml/index.js";

/**
 * The values of a block's keys, in any letter case. An unknown key is an error when it is a near miss or in
 * `refused`, which says why, and otherwise a warning.
 */
export function readFields<Key extends string>(
  block: Mapping,
  known: Readonly<Record<Key, unknown>>,
  diagnostics: Diagnostics,
  refused: ReadonlyMap<string, string> = new Map(),
): Partial<Record<Key, Node>> {
  const names = Object.keys(known);
  const match = nameMatcher([...names, ...refused.keys()]);
  const fields: Partial<Record<string, Node>> = {};
  for (const { key, value } of block.entries) {
    const name = match(key.text);
    if (names.includes(name)) {
      if (fields[name]) diagnostics.error(key, `"${name}" is written twice.`);
      fields[name] ??= value;
    } else if (refused.has(name) || nearest(name, names)) {
      diagnostics.error(key, refused.get(name) ?? `Unknown key "${key.text}".${didYouMean(name, names)}`);
    } else {
      diagnostics.warning(key, `Unknown key "${key.text}" is ignored.`, {
        hint: `The keys here are ${names.join(", ")}.`,
      });
    }
  }
  return fields;
}

/** The text of a field that is optional, but must be text when it is given. */
export function textField(
  node: Node | undefined,
  name: string,
  diagnostics: Diagnostics,
): string | undefined {
  if (!node) return undefined;
  if (node.kind === "scalar" && !isNull(node) && node.text.trim() !== "") return node.text;
  return diagnostics.error(node, `"${name}" must be text, not ${describeNode(node)}.`);
}
