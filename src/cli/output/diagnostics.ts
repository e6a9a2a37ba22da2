import type { Diagnostic, Position } from "../../model/diagnostic.js";
import { byPlace, foldAlike, type Shown, unfolded } from "./alike.js";
import { clipped, fileAndLine, someOf } from "./layout.js";
import { SourceLines } from "./source-lines.js";
import { type Paint, painterFor, plural, shortPath } from "./text.js";

const COLOURS = { error: "red", warning: "yellow", note: "cyan" } as const;
const LONGEST_MESSAGE = 1000;
const PLACES_NAMED = 8;

/** Each with its source line. Unless `all` is set, a fault that repeats is shown a few times and then counted. */
export function printDiagnostics(
  diagnostics: readonly Diagnostic[],
  stream: NodeJS.WriteStream = process.stderr,
  { all = false, command = "check" }: { readonly all?: boolean; readonly command?: string } = {},
): void {
  const report = new Report(painterFor(stream), command);
  for (const shown of all ? unfolded(diagnostics) : foldAlike(diagnostics)) {
    stream.write(`${report.linesFor(shown).join("\n")}\n\n`);
  }
}

export function errorsIn(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity === "error");
}

export function diagnosticsJson(diagnostics: readonly Diagnostic[]): object[] {
  return diagnostics.toSorted(byPlace).map(({ file, dagId, related, ...rest }) => ({
    ...rest,
    file: shortPath(file),
    dag_id: dagId,
    related: related?.map((other) => ({ ...other, file: shortPath(other.file) })),
  }));
}

export function describeOthers(others: readonly Diagnostic[], shown: Position): string {
  const isOneFile = others.every(({ file }) => file === shown.file);
  const places = new Set(others.map((other) => (isOneFile ? String(other.line) : fileAndLine(other))));
  const where = isOneFile ? `on line${places.size > 1 ? "s" : ""}` : "at";
  const count = plural(others.length, `more ${others[0]?.severity}`);
  return `${count} like this, ${where} ${someOf([...places], isOneFile ? PLACES_NAMED : 3)}`;
}

class Report {
  readonly #sources = new SourceLines();

  constructor(
    private readonly paint: Paint,
    private readonly command: string,
  ) {}

  linesFor({ diagnostic, others }: Shown): string[] {
    const { severity, message, hint, related = [] } = diagnostic;
    const lines = this.#entry(diagnostic, severity, message);
    if (hint) lines.push(`${this.paint("dim", "     =")} ${clipped(hint, LONGEST_MESSAGE)}`);
    for (const other of related) lines.push(...this.#entry(other, "note", other.message));
    if (others.length > 0) {
      const text = `${describeOthers(others, diagnostic)}. To see each: dagfleet ${this.command} --all`;
      lines.push("", this.paint(COLOURS[severity], text));
    }
    return lines;
  }

  #entry(at: Position, label: keyof typeof COLOURS, message: string): string[] {
    const { paint } = this;
    const place = paint("bold", `${fileAndLine(at)}:${at.column}:`);
    const heading = `${place} ${paint(COLOURS[label], `${label}:`)} ${clipped(message, LONGEST_MESSAGE)}`;
    const excerpt = this.#sources.excerpt(at);
    if (!excerpt) return [heading];
    const number = String(at.line).padStart(4);
    return [
      heading,
      `${paint("dim", `${number} |`)} ${excerpt.text}`,
      `${paint("dim", `${" ".repeat(number.length)} |`)} ${paint(COLOURS[label], excerpt.marker)}`,
    ];
  }
}
