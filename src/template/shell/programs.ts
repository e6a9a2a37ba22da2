import type { TemplateArg } from "../../model/arg.js";
import { HOLE, type Hole } from "../holes.js";
import { lexTemplate } from "../syntax/lexer.js";
import { parseTemplate } from "../syntax/parse.js";
import type { Expression } from "../syntax/tree.js";
import { scan } from "./assemble.js";

/** A `${{ }}` in a command, from its opening braces to past its closing ones. */
export interface RowPlace {
  readonly start: number;
  readonly end: number;
  /** It is a bare column, such as `row.tool`, so all of its value comes from the row. */
  readonly isColumn: boolean;
  /** It chooses what runs: the `program` or script, or a `segment` of its name. */
  readonly chooses?: "program" | "segment";
}

/** The `${{ }}` of a command that parses. Where it has Jinja blocks, what each chooses shows only when it runs. */
export function rowPlaces(command: TemplateArg): RowPlace[] {
  const { source } = command;
  const tokens = lexTemplate(source, { jinja: command.jinja !== false, rows: true });
  const { body } = parseTemplate(command);
  const values = body.filter(({ kind }) => kind !== "text");
  const isKnown = !source.includes(HOLE) && values.every(({ kind }) => kind === "row" || kind === "print");
  const script = body.map((statement) => (statement.kind === "text" ? statement.text : HOLE)).join("");
  const holes = values.map(({ at }): Hole => ({ text: "x", origin: "row", at }));
  const slots = isKnown ? scan(script, holes).slots : [];

  const places: RowPlace[] = [];
  let start: number | undefined;
  for (const { kind, text, at } of tokens) {
    if (kind === "symbol" && text === "${{") start = at;
    if (kind !== "symbol" || text !== "}}" || start === undefined) continue;
    const index = values.findIndex((statement) => statement.at === start);
    const [statement, rules] = [values[index], slots[index]?.rules];
    const isColumn = statement?.kind === "row" && isPlainRead(statement.value);
    const chooses = (["program", "segment"] as const).find((rule) => rules?.has(rule));
    places.push({ start, end: at + text.length, isColumn, chooses });
    start = undefined;
  }
  return places;
}

function isPlainRead(node: Expression): boolean {
  return (node.kind === "attribute" || node.kind === "item" ? node.of : node).kind === "name";
}
