import { type Arg, isArgLeaf } from "../../model/arg.js";
import type { Expansion } from "../../model/dag.js";
import { entriesOf, fieldOf, itemsOf, mappingOf } from "../../model/value.js";
import { checkTemplate } from "../../template/index.js";
import { unwrap } from "../dag-factory/wrappers.js";
import { type Fields, fieldsOf } from "../keys/fields.js";
import { type ArgMode, readArg, readArgMapping } from "../read/arg.js";
import { mismatch, readMapping } from "../read/basic.js";
import { allowOnlyEnums, mentionsRow } from "../read/row-reads.js";
import { type Field, withValue } from "../scope.js";
import { isNull } from "../yaml/index.js";
import type { Arguments } from "./arguments.js";
import { givenField } from "./operator.js";
import { isCode } from "./parameter.js";

export function readExpansion(
  fields: Fields,
  args: Arguments,
  taskflow: boolean,
  label?: Field,
): Expansion | undefined {
  const [expand, pairs] = [givenField(fields, "expand"), givenField(fields, "expand_kwargs")];
  if (expand && pairs)
    pairs.scope.pass.error(pairs.key, 'A task takes "expand" or "expand_kwargs", not both.');
  const expansion = expand ? readProduct(expand, args, taskflow) : pairs && readPairs(pairs, args, taskflow);
  const text = expansion && readLabel(label);
  return expansion && text !== undefined ? { ...expansion, label: text } : expansion;
}

function readProduct(expand: Field, args: Arguments, taskflow: boolean): Expansion {
  const mode = args.mode(taskflow ? "plus" : "output");
  const inputs = readInputs(expand, (input) => {
    const isFixed = taskflow
      ? fieldOf(args.values.op_kwargs ?? null, input.name) !== undefined
      : args.given.has(input.name);
    if (isFixed) input.scope.pass.error(input.key, `"${input.name}" is both mapped and given one value.`);
    return taskflow ? readArg(input, mode) : readOperatorInput(input, args, mode);
  });
  return { kind: "product", inputs };
}

/** The lists under an `expand`, each read by `read`. */
export function readInputs(expand: Field, read: (input: Field) => Arg): [name: string, items: Arg][] {
  const { pass } = expand.scope;
  const mapping = readMapping(expand);
  if (mapping?.entries.length === 0) pass.error(mapping, '"expand" needs at least one list.');
  const inputs = [...(mapping ? fieldsOf(mapping, expand.scope).values() : [])].map(
    (input): [string, Arg] => [input.name, checkIterable(input, read)],
  );
  const [length, ...others] = inputs.map(([, items]) => itemsOf(items)?.length ?? 0);
  if (length && length > 1 && others.length > 0 && others.every((other) => other === length)) {
    const message = `These lists of ${length} are crossed, not paired, which gives ${length ** inputs.length} items.`;
    pass.warning(expand.key, message, 'To pair them, use "expand_kwargs" or "for_each".');
  }
  return inputs;
}

function checkIterable(field: Field, read: (field: Field) => Arg): Arg {
  const { pass } = field.scope;
  const errors = pass.diagnostics.errorCount;
  const items = read(field);
  const readsRow = mentionsRow(field.value, field.scope);
  // An empty cell has no items, and neither has the pass over a fleet's template.
  if (readsRow && (items === null || items === "")) return [];
  const isRowsToGive = readsRow && isArgLeaf(items);
  const isReference = isArgLeaf(items) && items.$ !== "template" && items.$ !== "callable";
  if (
    isRowsToGive ||
    isReference ||
    itemsOf(items) ||
    entriesOf(items) ||
    pass.diagnostics.errorCount > errors
  )
    return items;
  if (pass.isPartial) return items;
  return (
    mismatch(field, field.value, "a list, a mapping or a task's result", "Refer to a task as +name.") ?? null
  );
}

/** Each item is a value of one of the operator's arguments. */
function readOperatorInput(input: Field, args: Arguments, mode: ArgMode): Arg {
  const node = unwrap(input.value, input.scope.pass);
  if (node.kind === "list")
    return node.items.map((item) => args.read(withValue(input, item), mode, 1) ?? null);
  const parameter = args.parameterNamed(input.name);
  if (!parameter) return args.read(input, mode) ?? null;
  if (isCode(parameter) || input.name === "env" || input.name === "cwd")
    allowOnlyEnums(input, "the code that runs");
  return readArg(input, mode);
}

function readPairs(pairs: Field, args: Arguments, taskflow: boolean): Expansion {
  const { scope } = pairs;
  const mode = args.mode();
  const node = unwrap(pairs.value, scope.pass);
  if (node.kind !== "list") {
    if (node.kind === "mapping") mismatch(pairs, node, "a list of mappings, or a task's result");
    if (!taskflow) allowOnlyEnums(pairs, "the operator's arguments");
    return { kind: "kwargs", items: checkIterable(pairs, (field) => readArg(field, mode)) };
  }
  const items = node.items.map((item): Arg => {
    const mapping = readMapping({ ...withValue(pairs, item), name: "an item of expand_kwargs" });
    if (isNull(item)) mismatch(pairs, item, "a list of mappings");
    const given = [...(mapping ? fieldsOf(mapping, scope).values() : [])];
    if (taskflow) return readArgMapping(given, mode);
    return mappingOf(given.map((field) => [field.name, args.read(field, mode) ?? null])) as Arg;
  });
  return { kind: "kwargs", items };
}

function readLabel(field: Field | undefined): string | undefined {
  if (!field || isNull(field.value)) return undefined;
  const { pass } = field.scope;
  const node = unwrap(field.value, pass);
  if (node.kind !== "scalar") return mismatch(field, node, "text");
  if (mentionsRow(node, field.scope)) {
    return pass.error(
      node,
      `"${field.name}" cannot read a row.`,
      "Pass the value as an argument, and label by that.",
    );
  }
  const fault = checkTemplate({ $: "template", source: node.text });
  if (fault) pass.warning(node, `This template gives no label: ${fault.message}`);
  return node.text;
}
