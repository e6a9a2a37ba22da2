/** Writes tagged templates as the text that a YAML file would have. */
import { messageOf, UserError } from "../model/user-error.js";
import { assembleCommand } from "../template/shell/assemble.js";
import { type Config, spelt } from "./config.js";
import { escaped, jinjaTag, type TemplateKind } from "./escapes.js";
import { expressionOf, outputExpression, printed } from "./expressions.js";
import { checkReach, type Deferred, deferredOf, describe, type Tagged } from "./handles.js";
import type { Scope } from "./scope.js";

/** Where a value is used. */
export interface Use {
  readonly scope: Scope;
  /** It is read when the file is compiled, or by the engine, where there is no Jinja. */
  readonly isSetting: boolean;
  /** Gathers the tasks whose outputs are read inside text. Absent where no output can be read. */
  readonly waitsFor?: Set<string>;
}

/** `code` and `data` must come out as they are. `row` and `output` are expressions, and `source` a template. */
interface Piece {
  readonly kind: "code" | "data" | "row" | "output" | "source";
  readonly text: string;
}

/** A template, or plain data when there is nothing in it to fill in. */
export function spellText(deferred: Deferred, use: Use): Config {
  if (deferred.kind === "variable") return spelt(`$${deferred.name}`);
  const pieces = joined(piecesOf(deferred, use, false));
  if (pieces.every(({ kind }) => kind === "data")) return pieces[0]?.text ?? "";
  const kind = use.isSetting ? "setting" : "argument";
  // Alone, a row would keep its type.
  const asText = deferred.kind === "text" && pieces.length === 1;
  const readsRow = pieces.some((piece) => piece.kind === "row");
  return spelt(sourceOf(pieces, asText, kind, readsRow ? rowTag : use.isSetting ? refuseDollar : jinjaTag));
}

export function spellCommand(command: Tagged, use: Use): Config {
  const pieces = joined(withQuotedData(piecesOf(command, use, true)));
  // Alone, a value would be run as the whole command.
  const asText = pieces.filter(({ text }) => text.trim() !== "").length === 1;
  return spelt(sourceOf(pieces, asText, "command", jinjaTag));
}

export function mustBeArgument(deferred: Deferred, { isSetting, waitsFor }: Use): void {
  if (!isSetting && (waitsFor || deferred.kind === "jinja")) return;
  throw new UserError(
    `${describe(deferred)} is known only in a run, so it can be only a task's own argument`,
  );
}

function piecesOf(deferred: Deferred, use: Use, inCommand: boolean): Piece[] {
  switch (deferred.kind) {
    case "row":
    case "expression":
      return [{ kind: "row", text: expressionOf(deferred, use.scope) }];
    case "variable":
      if (inCommand) throw new UserError(`In a command, write "$${deferred.name}" in place of env()`);
      return [{ kind: "source", text: `\${${deferred.name}}` }];
    case "jinja":
      mustBeArgument(deferred, use);
      return [{ kind: /[${]/.test(deferred.source) ? "source" : "data", text: deferred.source }];
    case "output":
      mustBeArgument(deferred, use);
      checkReach(deferred, use.scope);
      if (deferred.isMany) break;
      use.waitsFor?.add(deferred.task.id);
      return [{ kind: "output", text: outputExpression(deferred) }];
    case "command":
      if (!inCommand)
        throw new UserError("sh`…` is a command, and goes only to shell(). For text, use text`…`");
      return taggedPieces(deferred, "code", use, inCommand);
    case "text":
      return taggedPieces(deferred, "data", use, inCommand);
  }
  throw new UserError(`${describe(deferred)} is a list, and cannot be put into text`);
}

function taggedPieces(tagged: Tagged, kind: "code" | "data", use: Use, inCommand: boolean): Piece[] {
  const ofValue = (value: unknown): Piece[] => {
    const deferred = deferredOf(value);
    if (deferred) return piecesOf(deferred, use, inCommand);
    if (kind === "data" || !Array.isArray(value)) return [{ kind: "data", text: printed(value) }];
    return value.flatMap((word, index): Piece[] => [{ kind, text: index ? " " : "" }, ...ofValue(word)]);
  };
  return tagged.strings.flatMap((text, index): Piece[] => [
    { kind, text: printed(text) },
    ...(index < tagged.values.length ? ofValue(tagged.values[index]) : []),
  ]);
}

/** Data is quoted now, by the rules that quote rows and outputs later. Meanwhile a plain word stands for those. */
function withQuotedData(pieces: readonly Piece[]): Piece[] {
  const later = pieces.filter(({ kind }) => kind !== "code" && kind !== "data");
  let word = "later";
  while (pieces.some(({ text }) => text.includes(word))) word += "X";
  word = `Q${word}Z`;
  const parts = pieces.map(({ kind, text }) =>
    kind === "data" ? ({ text, origin: "variable" } as const) : { text: kind === "code" ? text : word },
  );
  try {
    return assembleCommand(parts)
      .split(word)
      .flatMap((text, index): Piece[] => [{ kind: "code", text }, ...later.slice(index, index + 1)]);
  } catch (error) {
    throw new UserError(messageOf(error).replace(/^A value from a variable| If you trust.*/g, ownWording));
  }
}

function ownWording(phrase: string): string {
  return phrase.startsWith("A value") ? "A value in this command" : "";
}

function joined(pieces: readonly Piece[]): Piece[] {
  const result: Piece[] = [];
  for (const { kind, text } of pieces) {
    const last = result.at(-1);
    if (isLiteral(kind) && last?.kind === kind) result[result.length - 1] = { kind, text: last.text + text };
    else if (text !== "") result.push({ kind, text });
  }
  return result;
}

function isLiteral(kind: Piece["kind"]): boolean {
  return kind === "code" || kind === "data";
}

function sourceOf(
  pieces: readonly Piece[],
  asText: boolean,
  template: TemplateKind,
  escapeTag: (expression: string) => string,
): string {
  const sources = pieces.map(({ kind, text }, index) => {
    if (isLiteral(kind)) return escaped(text, template, escapeTag, index < pieces.length - 1);
    if (kind === "source") return text;
    return (kind === "row" ? rowTag : jinjaTag)(asText ? `(${text}) | string` : text);
  });
  return sources.join("");
}

function rowTag(expression: string): string {
  return `$${jinjaTag(expression)}`;
}

function refuseDollar(): never {
  throw new UserError("In a setting, text with env() in it cannot also hold a $ before a name");
}
