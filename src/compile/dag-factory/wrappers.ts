import { valueText } from "../../template/index.js";
import { isFinal } from "../read/final.js";
import type { Pass } from "../scope.js";
import { childOf, describeNode, isAmbiguous, type Node, yamlReading } from "../yaml/index.js";

const OBJECT_KEYS: ReadonlySet<string> = new Set(["__type__", "__join__", "__and__", "__or__"]);
const PYTHON_NAME = "!!python/name:";

/** A mapping that stands for one value, and so is replaced whole where other mappings are merged. */
export function isObjectSpelling(node: Node): boolean {
  return node.kind === "mapping" && node.entries.some(({ key }) => OBJECT_KEYS.has(key.text));
}

/** The import path in `!!python/name:module.function`. */
export function pythonNameOf(node: Node): string | undefined {
  return node.tag?.startsWith(PYTHON_NAME) ? node.tag.slice(PYTHON_NAME.length) : undefined;
}

/** Turns `__join__` and `!join` into the text that they make, and `builtins.list` into a list. */
export function unwrap(node: Node, pass: Pass): Node {
  if (node.kind === "scalar" || isFinal(node)) return node;
  const parts = node.kind === "list" ? (node.tag === "!join" ? node : undefined) : childOf(node, "__join__");
  if (parts) {
    if (parts === node)
      pass.differs(node, "!join is an old spelling, which is honoured.", "Today it is __join__.");
    return {
      kind: "scalar",
      source: node.source,
      offset: node.offset,
      text: join(parts, pass),
      plain: false,
    };
  }
  const type = childOf(node, "__type__");
  return (type?.kind === "scalar" && type.text === "builtins.list" && childOf(node, "items")) || node;
}

function join(parts: Node, pass: Pass): string {
  if (parts.kind !== "list")
    return pass.error(parts, `__join__ takes a list, not ${describeNode(parts)}.`) ?? "";
  return parts.items.map((part) => joinedText(unwrap(part, pass), pass)).join("");
}

function joinedText(part: Node, pass: Pass): string {
  if (part.kind !== "scalar")
    return pass.error(part, `__join__ joins text, not ${describeNode(part)}.`) ?? "";
  const reading = valueText(yamlReading(part));
  if (!isAmbiguous(part)) return reading;
  pass.differs(
    part,
    `${part.text} is joined as it is written, but dag-factory joins ${reading}.`,
    "Put it in quotes.",
  );
  return part.text;
}
