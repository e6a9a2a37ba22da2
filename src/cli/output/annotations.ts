import path from "node:path";
import type { Diagnostic } from "../../model/diagnostic.js";
import type { Invocation } from "../command.js";
import { foldAlike, type Shown } from "./alike.js";
import { describeOthers } from "./diagnostics.js";
import { fileAndLine } from "./layout.js";
import { escapeControls } from "./text.js";

/** In GitHub Actions, puts each diagnostic on its line of the pull request. The runner reads both streams. */
export function annotate(
  diagnostics: readonly Diagnostic[],
  { settings: { env }, options }: Invocation,
): void {
  if (!env.GITHUB_ACTIONS || env.GITHUB_ACTIONS === "false") return;
  const stream = options.json ? process.stderr : process.stdout;
  const workspace = env.GITHUB_WORKSPACE || process.cwd();
  for (const shown of foldAlike(diagnostics)) stream.write(`${annotationOf(shown, workspace)}\n`);
}

function annotationOf({ diagnostic, others }: Shown, workspace: string): string {
  const { severity, file, line, column, message, hint, related = [] } = diagnostic;
  const text = [
    message,
    ...(hint ? [hint] : []),
    ...related.map((other) => `${fileAndLine(other)}: ${other.message}`),
    ...(others.length > 0 ? [`${describeOthers(others, diagnostic)}.`] : []),
  ].join("\n");
  const name = escapeData(path.relative(workspace, file)).replace(/[:,]/g, encodeURIComponent);
  return `::${severity} file=${name},line=${line},col=${column},title=dagfleet::${escapeData(text)}`;
}

function escapeData(text: string): string {
  return escapeControls(text.replace(/[%\r\n]/g, encodeURIComponent));
}
