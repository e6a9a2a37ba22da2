import type { Arg, TemplateArg } from "../../model/arg.js";
import { checkTemplate, type RowPlace, rowPlaces } from "../../template/index.js";
import { noteCommand } from "../dag-factory/run-differences.js";
import { unwrap } from "../dag-factory/wrappers.js";
import type { Field } from "../scope.js";
import { isNull, type Scalar } from "../yaml/index.js";
import { type ArgMode, templateOf } from "./arg.js";
import { mismatch, noteTextReading } from "./basic.js";
import { envValue, variablesIn } from "./resolve.js";
import { allowOnlyEnums, mentionsRow, rowUseOf } from "./row-reads.js";

/** Up to the first space outside `${{ }}`, unless that word sets a variable. */
const FIRST_WORD = /^\s*(?!\s|\w+=)(?:\$\{\{.*?\}\}|\S)*/s;

/** A fleet asks about the same command for every row. */
const knownPlaces = new WeakMap<Scalar, readonly RowPlace[]>();

/** A command, or other code such as SQL. Its `${{ }}` stay in, for the worker to put in as text. */
export function readCommand(field: Field, mode: ArgMode, isShell: boolean, depth = 0): Arg {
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
  if (!mentionsRow(node, scope) || checkTemplate(template)) return template;
  const source = withChoicesTrusted(template, { ...field, value: node }, isShell);
  return source === undefined ? null : { ...template, source };
}

/**
 * Where a row chooses what runs, it may only pick from an enum. Every such value is the author's own, so it goes
 * in as code. Undefined when a row could choose more, which is reported.
 */
function withChoicesTrusted(
  template: TemplateArg,
  field: Field & { value: Scalar },
  isShell: boolean,
): string | undefined {
  const { value, scope } = field;
  const places = knownPlaces.get(value) ?? rowPlaces(template);
  knownPlaces.set(value, places);
  const firstWordEnd = FIRST_WORD.exec(value.text)?.[0].length ?? 0;
  let { source } = template;
  for (const { start, end, isColumn, chooses } of places.toReversed()) {
    const isFirst = start < firstWordEnd;
    if (!isFirst && !(isShell && chooses)) continue;
    const part = { ...value, text: source.slice(start, end) };
    const mustBeEnum = isFirst || (isColumn && chooses === "program");
    if (mustBeEnum && !allowOnlyEnums({ ...field, value: part }, "the code that runs")) return undefined;
    if (!rowUseOf(part, scope)?.onlyEnums) continue;
    source = `${source.slice(0, start)}\${{ (${part.text.slice(3, -2).trim()}) | safe }}${source.slice(end)}`;
  }
  return source;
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
