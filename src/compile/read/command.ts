import type { Arg } from "../../model/arg.js";
import { noteCommand } from "../dag-factory/run-differences.js";
import { unwrap } from "../dag-factory/wrappers.js";
import type { Field } from "../scope.js";
import { isNull, type Scalar } from "../yaml/index.js";
import { type ArgMode, templateOf } from "./arg.js";
import { mismatch, noteTextReading } from "./basic.js";
import { envValue, variablesIn } from "./resolve.js";
import { allowOnlyEnums, mentionsRow, rowUseOf } from "./row-reads.js";

/** A `${{` before the first space, unless that word sets a variable. */
const ROW_IN_FIRST_WORD = /^\s*(?!\w+=)\S*?\$\{\{/;

/** A command, or other code such as SQL. Its `${{ }}` stay in, for the worker to put in as text. */
export function readCommand(field: Field, mode: ArgMode, depth = 0): Arg {
  const { scope } = field;
  const node = unwrap(field.value, scope.pass);
  if (node.kind !== "scalar" || isNull(node) || (node.tag !== undefined && !node.plain)) {
    return mismatch(field, node, "text", "Put it in quotes if it starts with [, {, ! or &.") ?? null;
  }
  const reference = mode.reference?.(node, depth);
  if (reference) return reference;
  noteTextReading(node, field);
  noteShellVariables(node, field);
  noteCommand(node, field);
  const template = templateOf(node, scope, { ...mode, jinja: true, keepsRows: true });
  if (!template) return null;
  if (!mentionsRow(node, scope) || !ROW_IN_FIRST_WORD.test(node.text)) return template;
  if (!allowOnlyEnums({ ...field, value: firstWordOf(node) }, "the code that runs")) return null;
  if (!rowUseOf(node, scope)?.whole) return template;
  // Every value that it can have is the author's own, so it is a whole command and not one word.
  return { ...template, source: `\${{ (${node.text.trim().slice(3, -2).trim()}) | safe }}` };
}

function firstWordOf(scalar: Scalar): Scalar {
  const word = /^\s*(?:\$\{\{.*?\}\}|\S)*/s.exec(scalar.text)?.[0] ?? "";
  return { ...scalar, text: word };
}

function noteShellVariables(scalar: Scalar, { scope: { pass } }: Field): void {
  if (pass.isOursAlone || !scalar.text.includes("$")) return;
  const name = variablesIn(scalar.text).find((one) => envValue(pass.project.env, one) !== undefined);
  if (name === undefined) return;
  pass.differs(
    scalar,
    `$${name} is left to the shell here, but dag-factory replaces it when the file loads.`,
  );
}
