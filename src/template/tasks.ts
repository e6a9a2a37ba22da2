import type { TemplateArg } from "../model/arg.js";
import type { Value } from "../model/value.js";
import { renderArg, type TaskScope, worldOf } from "./airflow/scope.js";
import { toValue } from "./evaluate/convert.js";
import type { World } from "./evaluate/frame.js";
import { renderPieces } from "./evaluate/render.js";
import { checkBytes, withBudget } from "./python/budget.js";
import { withinUrl, withTracing } from "./python/origins.js";
import type { Piece } from "./python/types.js";
import { assembleQuoted, type Quoting } from "./quoting.js";
import { assembleCommand } from "./shell/assemble.js";
import { assembleSql, type SqlDialect } from "./sql/assemble.js";
import { parseTemplate } from "./syntax/parse.js";
import type { Expression } from "./syntax/tree.js";

/** An argument's value: text, a whole `${{ }}`'s own value, or a native value when the DAG asks for those. */
export function renderValue(arg: TemplateArg, scope: TaskScope): Value {
  const { limits, run } = scope.inputs;
  return withBudget(limits, () => toValue(renderArg(arg, worldOf(scope), run.dag)));
}

/** A bash script in which outside values are only text. `$VAR` is left to the shell. */
export function renderCommand(arg: TemplateArg, scope: TaskScope): string {
  return renderCode(arg, scope, { ...worldOf(scope), fill: undefined }, (pieces) =>
    assembleCommand(isWholeOutput(arg, pieces) ? pieces.map(({ text }) => ({ text })) : pieces),
  );
}

/** SQL in which outside values are only data. With no dialect, a value must be safe in both of ours. */
export function renderSql(
  arg: TemplateArg,
  scope: TaskScope,
  dialect?: SqlDialect | "other",
  hasParameters = false,
): string {
  // Beside parameters, PostgreSQL's `%%` stands for `%`, and a value's own must not be halved.
  const kept = (piece: Piece): Piece =>
    piece.origin && hasParameters && dialect === "postgres"
      ? { ...piece, text: piece.text.replaceAll("%", "%%") }
      : piece;
  return renderCode(arg, scope, worldOf(scope), (pieces) => assembleSql(pieces.map(kept), dialect));
}

/** A URL, a path or the like, in which outside values are only text. */
export function renderQuoted(arg: TemplateArg, scope: TaskScope, quoting: Quoting): string {
  return withinUrl(quoting === "url", () =>
    renderCode(arg, scope, worldOf(scope), (pieces) => assembleQuoted(pieces, quoting)),
  );
}

/** What rows, conf and outputs put into a template, but for what the author has marked as safe. */
export function outsideTexts(arg: TemplateArg, scope: TaskScope, isCommand: boolean): string[] {
  const world = isCommand ? { ...worldOf(scope), fill: undefined } : worldOf(scope);
  const pieces = withBudget(scope.inputs.limits, () => withTracing(true, () => renderPieces(arg, world)));
  return pieces.flatMap(({ text, origin }) =>
    origin === "row" || origin === "conf" || origin === "output" ? text : [],
  );
}

/** The template that renders a file from the DAG's search path. Its errors name the file and line. */
export function fileTemplate(name: string): TemplateArg {
  // Split, so that no part of the name is read as `$VAR`.
  const parts = name.split("$").map((part) => JSON.stringify(part));
  return { $: "template", source: `{% include ${parts.join(' ~ "$" ~ ')} %}` };
}

function renderCode(
  arg: TemplateArg,
  scope: TaskScope,
  world: World,
  assemble: (pieces: readonly Piece[]) => string,
): string {
  return withBudget(scope.inputs.limits, () =>
    checkBytes(assemble(withTracing(true, () => renderPieces(arg, world)))),
  );
}

/** `{{ ti.xcom_pull(…) }}` and nothing else: the author means the output to be the command. */
function isWholeOutput(arg: TemplateArg, pieces: readonly Piece[]): boolean {
  if (!pieces.every(({ origin, text }) => origin === "output" || (!origin && text.trim() === "")))
    return false;
  const [only, ...others] = parseTemplate(arg).body.filter(
    (part) => part.kind !== "text" || part.text.trim() !== "",
  );
  if (only?.kind !== "print" || others.length > 0) return false;
  let node: Expression = only.value;
  while (node.kind === "attribute" || node.kind === "item") node = node.of;
  return node.kind === "call" && node.of.kind === "attribute" && node.of.name === "xcom_pull";
}
