import { cellReader, isEmpty } from "../../core/cells.js";
import { foldName } from "../../core/column-names.js";
import { patternOf } from "../../core/patterns.js";
import { Fault } from "../../core/reading.js";
import { COLUMN_TYPES, type Column, type ColumnType } from "../../model/columns.js";
import { didYouMean } from "../../model/suggest.js";
import { messageOf } from "../../model/user-error.js";
import type { Value } from "../../model/value.js";
import type { Diagnostics } from "../diagnostics.js";
import { booleanFromText, describeNode, isNull, type Node, type Scalar } from "../yaml/index.js";
import { readFields, textField } from "./fields.js";
import { COLUMN_KEYS } from "./keys.js";
import { cellOfNode } from "./node-table.js";
import { sentence } from "./table.js";

const OTHER_TYPE_NAMES = new Map<string, ColumnType>([
  ["str", "string"],
  ["text", "string"],
  ["int", "integer"],
  ["float", "number"],
  ["bool", "boolean"],
]);

const REFUSED_KEYS = new Map([
  ["optional", 'Unknown key "optional". Write required: false.'],
  ...["choices", "values", "options"].map(
    (key) => [key, `Unknown key "${key}". Did you mean "enum"?`] as const,
  ),
  ["regex", 'Unknown key "regex". Did you mean "pattern"?'],
]);

/** Reads `columns`: a mapping from each name to a type or a block of rules, or a list of the names of text columns. */
export function readColumns(node: Node, diagnostics: Diagnostics): Column[] {
  const entries =
    node.kind === "list"
      ? node.items.map((key) => ({ key, value: undefined }))
      : node.kind === "mapping" && node.entries;
  if (!entries || entries.some(({ key }) => key.kind !== "scalar")) {
    diagnostics.error(node, '"columns" must be a mapping from each name to its type, as in symbol: string.');
    return [];
  }
  const seen = new Map<string, Scalar>();
  return entries.map(({ key, value }) => {
    const { text: name } = key as Scalar;
    const first = seen.get(foldName(name));
    if (first) {
      diagnostics.error(key, `No header could tell column "${name}" from "${first.text}".`, {
        related: [{ at: first, message: "The other is declared here." }],
      });
    }
    seen.set(foldName(name), key as Scalar);
    return readColumn(name, value, diagnostics);
  });
}

function readColumn(name: string, node: Node | undefined, diagnostics: Diagnostics): Column {
  if (node?.kind !== "mapping") return { name, type: readType(node, diagnostics), required: true };
  const fields = readFields(node, COLUMN_KEYS, diagnostics, REFUSED_KEYS);
  const type = readType(fields.type, diagnostics);
  let column: Column = { name, type, required: readRequired(fields.required, diagnostics) };

  const pattern = readPattern(fields.pattern, diagnostics);
  if (pattern !== undefined) column = { ...column, pattern };
  if (fields.enum?.kind === "list" && fields.enum.items.length > 0) {
    column = {
      ...column,
      enum: fields.enum.items.map((choice) => readSample(choice, column, "choice", diagnostics)),
    };
  } else if (fields.enum) {
    diagnostics.error(fields.enum, '"enum" must be a list of one or more values.');
  }
  if (fields.default)
    column = { ...column, default: readSample(fields.default, column, "default", diagnostics) };
  return column;
}

function readType(node: Node | undefined, diagnostics: Diagnostics): ColumnType {
  if (!node || isNull(node)) return "string";
  const name = node.kind === "scalar" ? node.text.toLowerCase() : "";
  const type = COLUMN_TYPES.find((known) => known === name) ?? OTHER_TYPE_NAMES.get(name);
  if (type) return type;
  diagnostics.error(
    node,
    `A column's type cannot be ${describeNode(node)}.${didYouMean(name, COLUMN_TYPES)}`,
    {
      hint: `The types are ${COLUMN_TYPES.join(", ")}.`,
    },
  );
  return "string";
}

function readRequired(node: Node | undefined, diagnostics: Diagnostics): boolean {
  if (!node) return true;
  const required = node.kind === "scalar" ? booleanFromText(node.text) : undefined;
  return (
    required ??
    diagnostics.error(node, `"required" must be true or false, not ${describeNode(node)}.`) ??
    true
  );
}

function readPattern(node: Node | undefined, diagnostics: Diagnostics): string | undefined {
  const pattern = textField(node, "pattern", diagnostics);
  if (!node || pattern === undefined) return undefined;
  try {
    patternOf(pattern);
    return pattern;
  } catch (error) {
    return diagnostics.error(node, `${messageOf(error)}.`);
  }
}

/** A default or a choice, which must itself be a good cell of its column. */
function readSample(node: Node, column: Column, role: string, diagnostics: Diagnostics): Value {
  const cell = cellOfNode(node, column.type, diagnostics);
  if (isEmpty(cell)) return column.type === "string" ? cell : null;
  // Here, unlike in a table, text in a JSON column is the value itself.
  const value = cellReader(column)(
    column.type === "json" && typeof cell === "string" ? JSON.stringify(cell) : cell,
  );
  return value instanceof Fault
    ? (diagnostics.error(node, `This ${role} does not fit ${sentence(value.reason)}`) ?? null)
    : value;
}
