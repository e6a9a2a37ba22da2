import type { CompiledDag, ResolvedValue } from "../../compile/index.js";
import type { Position } from "../../model/diagnostic.js";
import { printJson } from "../../model/json.js";
import type { Value } from "../../model/value.js";
import { describeArg, describeText } from "../../project/describe-values.js";
import { fileAndLine, inColumns } from "./layout.js";
import { escapeControls, type Paint, shortPath } from "./text.js";

/** YAML, with a comment on each value that says where it is written. */
export function configLines(compiled: CompiledDag, paint: Paint): string[] {
  const rows = [[`${compiled.dag.id}:`, paint("dim", `# ${fileAndLine(compiled.position)}`)]];
  let previous: ResolvedValue["path"] = [];
  for (const { path, value, origin, fromRow } of compiled.resolvedConfig()) {
    let depth = path.findIndex((step, index) => step !== previous[index]);
    let line = "  ".repeat(depth + 1);
    for (const step of path.slice(Math.max(depth, 0))) {
      line += typeof step === "number" ? "- " : `${escapeControls(describeText(step))}: `;
      if (++depth === path.length || typeof step === "number") continue;
      rows.push([line.trimEnd()]);
      line = "  ".repeat(depth + 1);
    }
    const row = fromRow ? `, with the row at ${fileAndLine(fromRow.origin)}` : "";
    const text = escapeControls(describeArg(fromRow ? fromRow.value : value));
    rows.push([line + text, paint("dim", `# ${fileAndLine(origin)}${row}`)]);
    previous = path;
  }
  return inColumns(rows);
}

export function configJson(compiled: CompiledDag): object[] {
  const entry = (value: Value, { file, line, column }: Position): object => ({
    value: JSON.parse(printJson(value)),
    file: shortPath(file),
    line,
    column,
  });
  return compiled.resolvedConfig().map(({ path, value, origin, fromRow }) => ({
    path,
    ...entry(value, origin),
    from_row: fromRow && entry(fromRow.value, fromRow.origin),
  }));
}
