import type { Position } from "../../model/diagnostic.js";
import { toValue } from "../../model/js-value.js";
import { printJson } from "../../model/json.js";
import { messageOf } from "../../model/user-error.js";
import { entriesOf, itemsOf, tagOf, type Value } from "../../model/value.js";
import { type Node, type Place, placeAt, type Scalar } from "./node.js";
import type { ReadContext } from "./read.js";
import { tooDeep } from "./tree.js";

/** Nodes for plain JavaScript data, all at one place. Undefined, and reported, when it is not data. */
export function nodeFromData(data: unknown, at: Place | Position, context: ReadContext): Node | undefined {
  try {
    const value = toValue(data);
    if (depthOf(value) > context.limits.config_depth) throw tooDeep(0, context.limits);
    return nodeFromValue(value, at);
  } catch (error) {
    return context.diagnostics.error(at, `The config is not plain data: ${messageOf(error)}`);
  }
}

/** Nodes that read back as `value`. Text is as if quoted, and no scalar is ambiguous. */
export function nodeFromValue(value: Value, at: Place | Position): Node {
  const place = placeAt(at);
  const { source, offset } = place;
  const items = itemsOf(value)?.map((item) => nodeFromValue(item, place));
  if (items) return { kind: "list", source, offset, items, ...(tagOf(value) && { tag: "!!python/tuple" }) };
  const entries = entriesOf(value)?.map(([key, part]) => ({
    key: scalarFromValue(key, place),
    value: nodeFromValue(part, place),
  }));
  return entries ? { kind: "mapping", source, offset, entries } : scalarFromValue(value, place);
}

export function scalarFromValue(value: Value, { source, offset }: Place): Scalar {
  if (typeof value === "string") return { kind: "scalar", source, offset, text: value, plain: false };
  return { kind: "scalar", source, offset, text: printJson(value).replace(/^"|"$/g, ""), plain: true, value };
}

function depthOf(value: Value): number {
  const parts = itemsOf(value) ?? entriesOf(value)?.map(([, part]) => part);
  return parts ? 1 + parts.reduce<number>((deepest, part) => Math.max(deepest, depthOf(part)), 0) : 0;
}
