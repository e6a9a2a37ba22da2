import type { Diagnostic } from "../../model/diagnostic.js";
import { painterFor, printable, shortPath } from "./text.js";

export function printDiagnostics(
  diagnostics: readonly Diagnostic[],
  stream: NodeJS.WriteStream = process.stderr,
): void {
  const paint = painterFor(stream);
  for (const { file, line, column, severity, message, hint } of diagnostics) {
    const label = paint(severity === "error" ? "red" : "yellow", severity);
    stream.write(
      `${shortPath(file)}:${line}:${column}: ${label}: ${printable(`${message} ${hint ?? ""}`.trim())}\n`,
    );
  }
}
