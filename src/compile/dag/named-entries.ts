import type { Vocabulary } from "../keys/spelling.js";
import { mismatch } from "../read/basic.js";
import { type Field, withValue } from "../scope.js";
import { describeNode, entryOf, isNull, type Mapping, type Node } from "../yaml/index.js";

/** Each task or group with the field that names it, from a mapping by name or from a list. */
export function* namedEntries(
  field: Field | undefined,
  nameKey: string,
  vocabulary: Vocabulary,
): Generator<[Field, Mapping]> {
  if (!field || isNull(field.value)) return;
  const { value, scope } = field;
  const { pass } = scope;
  if (value.kind === "scalar") return void mismatch(field, value, "a mapping by name, or a list");
  const body = (node: Node, what: string): Mapping | undefined => {
    if (node.kind === "mapping") return vocabulary.respell(node, pass.diagnostics);
    if (isNull(node) && nameKey === "group_name") return { ...node, kind: "mapping", entries: [] };
    return pass.error(node, `${what} must be a mapping of its keys, not ${describeNode(node)}.`);
  };
  for (const entry of value.kind === "mapping" ? value.entries : []) {
    const node = body(entry.value, `"${entry.key.text}"`);
    const inner = entryOf(node, nameKey);
    if (inner && describeNode(inner.value) !== describeNode(entry.key)) {
      pass.warning(inner.key, `"${nameKey}" is ignored: the name is the key above, "${entry.key.text}".`);
    }
    if (node) yield [{ ...withValue(field, entry.key), name: nameKey }, node];
    else pass.isPartial = true;
  }
  for (const item of value.kind === "list" ? value.items : []) {
    const node = body(item, `An item of "${field.name}"`);
    const name = entryOf(node, nameKey);
    if (node && name) yield [{ name: nameKey, key: name.key, value: name.value, scope }, node];
    else pass.isPartial = true;
    if (node && !name) pass.error(node, `In a list, each of "${field.name}" needs a "${nameKey}".`);
  }
}
