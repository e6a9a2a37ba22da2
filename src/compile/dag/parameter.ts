import { type Arg, isArgLeaf } from "../../model/arg.js";
import { entriesOf, itemsOf, type Value } from "../../model/value.js";
import type { Parameter } from "../../operators/signature.js";
import { valueText } from "../../template/index.js";
import { unwrap } from "../dag-factory/wrappers.js";
import { type ArgMode, readArg } from "../read/arg.js";
import { mismatch, noteTextReading, readBoolean, readChoice, readInteger } from "../read/basic.js";
import { readCallable } from "../read/code.js";
import { readCommand } from "../read/command.js";
import { allowOnlyEnums, mentionsRow, rowUseOf } from "../read/row-reads.js";
import { readDuration } from "../read/time.js";
import { type Field, withValue } from "../scope.js";
import { isNull, type Node } from "../yaml/index.js";

const CODE_TYPES: ReadonlySet<string> = new Set(["command", "sql"]);
/** Variables that make a shell or an interpreter run other code. */
const LOADS_CODE = /^(PATH|ENV|IFS|PS4|SHELLOPTS|BASH\w*|(DY)?LD_\w+|NODE_\w+|PYTHON\w+|PERL5\w+|RUBY\w+)$/;

export function isCode(parameter: Parameter): boolean {
  return CODE_TYPES.has(parameter.type);
}

/** An argument of one of our operators, as the type that its signature gives. Undefined when it is null. */
export function readParameter(
  field: Field,
  parameter: Parameter,
  taskMode: ArgMode,
  depth = 0,
): Arg | undefined {
  const { scope } = field;
  const node = unwrap(field.value, scope.pass);
  if (isNull(node)) return parameter.type === "any" ? null : undefined;
  const here = withValue(field, node);
  const mode: ArgMode = {
    ...taskMode,
    ...(!parameter.templated && { jinja: false }),
    ...(parameter.quoting && { keepsRows: true }),
  };
  if (parameter.type === "sql" && node.kind === "list")
    return node.items.map((item) => readCommand(withValue(field, item), mode, false, depth + 1));
  if (isCode(parameter)) return readCommand(here, mode, parameter.type === "command", depth);
  if (parameter.type === "function") {
    const callable = readCallable(here);
    return callable && { $: "callable", callable };
  }
  guard(here);
  const isText = parameter.type === "string" && !parameter.choices;
  if (isText || parameter.type === "list" || parameter.type === "mapping" || parameter.type === "any") {
    return checkShape(readArg(isText ? asText(here) : here, mode, depth), parameter, here);
  }
  if (isKnownLater(here, parameter)) return readArg(here, mode, depth);
  const reference = node.kind === "scalar" ? mode.reference?.(node, depth) : undefined;
  if (reference) return reference;
  if (parameter.choices) return readChoice(here, parameter.choices);
  if (parameter.type === "boolean") return readBoolean(here);
  return parameter.type === "integer"
    ? readInteger(here)
    : readDuration(here, { signed: /delta$/.test(field.name) });
}

function asText(field: Field): Field {
  const { value } = field;
  if (value.kind !== "scalar") return field;
  noteTextReading(value, field);
  return withValue(field, { ...value, plain: false, value: undefined });
}

function isKnownLater({ value, scope }: Field, { templated }: Parameter): boolean {
  if (value.kind !== "scalar") return false;
  if (templated && /(?<!\$)\{[{%]/.test(value.text)) return true;
  return mentionsRow(value, scope) && rowUseOf(value, scope)?.readsLane === true;
}

function checkShape(arg: Arg, { type }: Parameter, field: Field): Arg | undefined {
  if (arg === null) return undefined;
  if (isArgLeaf(arg) || type === "any") return arg;
  if (
    type === "list" ? itemsOf(arg) : type === "mapping" ? entriesOf(arg) : !itemsOf(arg) && !entriesOf(arg)
  ) {
    return type === "string" && typeof arg !== "string" ? valueText(arg as Value) : arg;
  }
  return mismatch(field, field.value, type === "string" ? "text" : `a ${type}`);
}

/** A row may give a variable's value or part of a folder's name, but must not choose the code that is found. */
function guard(field: Field): void {
  const { name, value, scope } = field;
  if (scope.rows.length === 0) return;
  const startsWithRow = (node: Node): boolean =>
    mentionsRow(node, scope) && node.text.trimStart().startsWith("${{");
  if ((name === "env" || name === "cwd") && startsWithRow(value)) allowOnlyEnums(field, "the code that runs");
  for (const entry of name === "env" && value.kind === "mapping" ? value.entries : []) {
    if (LOADS_CODE.test(entry.key.text))
      allowOnlyEnums({ name: entry.key.text, ...entry, scope }, "the code that runs");
  }
}
