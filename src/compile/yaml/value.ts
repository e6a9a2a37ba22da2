import { floatValue } from "../../model/js-value.js";
import { printJson } from "../../model/json.js";
import { type Data, mappingOf, type Value } from "../../model/value.js";
import type { Diagnostics } from "../diagnostics.js";
import type { Node, Scalar } from "./node.js";
import { isAmbiguous, yamlReading } from "./scalar.js";

/** A node read where any type would do. A fault is reported, and reads as null or as its text. */
export function valueOfNode(node: Node, diagnostics: Diagnostics): Value {
  if (node.kind === "scalar") return valueOfScalar(node, diagnostics);
  return collectionOf<never>(node, diagnostics, (part) => valueOfNode(part, diagnostics));
}

/** A list or a mapping, with each part read by `read`. */
export function collectionOf<Leaf>(
  node: Exclude<Node, Scalar>,
  diagnostics: Diagnostics,
  read: (part: Node) => Data<Leaf>,
): Data<Leaf> {
  if (node.kind === "list") {
    const items = node.items.map(read);
    if (node.tag === "!!python/tuple") return { $: "tuple", v: items };
    return node.tag === undefined || node.tag === "!!python/list" ? items : unknownTag(node, diagnostics);
  }
  if (node.tag === "!!set") return { $: "set", v: node.entries.map(({ key }) => keyOf(key, diagnostics)) };
  if (node.tag !== undefined && node.tag !== "!!python/dict") return unknownTag(node, diagnostics);
  return mappingOf<Leaf>(node.entries.map(({ key, value }) => [keyOf(key, diagnostics), read(value)]));
}

export function valueOfScalar(scalar: Scalar, diagnostics: Diagnostics): Value {
  if (scalar.tag === "!!binary") return { $: "bytes", v: scalar.text.replace(/\s/g, "") };
  if (scalar.tag !== undefined && !scalar.plain) return unknownTag(scalar, diagnostics);
  const reading = yamlReading(scalar);
  if (scalar.tag === "!!float" && typeof reading === "number") return floatValue(reading);
  if (!isAmbiguous(scalar)) return reading;
  const { text } = scalar;
  const other = `the ${typeof reading === "boolean" ? "boolean" : "number"} ${printJson(reading)}`;
  diagnostics.error(scalar, `Bare ${text} could be the text "${text}" or, as YAML 1.1 reads it, ${other}.`, {
    hint: `Write "${text}" in quotes, or write ${printJson(reading)}.`,
  });
  return text;
}

/** A key is a name, so `NO` and `on` are text. Only a plain number or `true` keeps its type, as in Python. */
function keyOf(key: Scalar, diagnostics: Diagnostics): Value {
  const keepsType = key.value !== undefined || /^(-?[1-9]\d*|0|[Tt]rue|[Ff]alse)$/.test(key.text);
  return keepsType ? valueOfScalar(key, diagnostics) : key.text;
}

function unknownTag(node: Node, diagnostics: Diagnostics): null {
  diagnostics.error(node, `The tag ${node.tag} cannot be used here.`, {
    hint: "Text that starts with ! must be in quotes.",
  });
  return null;
}
