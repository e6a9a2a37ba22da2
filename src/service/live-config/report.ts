import { isAbsolute, relative } from "node:path";
import type { CompiledProject, Failure } from "../../compile/index.js";
import { readTextFile } from "../../compile/text-file.js";
import type { ConfigStatus, ShownDiagnostic } from "../../model/config-status.js";
import type { Diagnostic, Position } from "../../model/diagnostic.js";
import type { Limits } from "../../model/limits.js";
import type { Review } from "./review.js";
import type { Scan } from "./scan.js";

export type Report = Pick<ConfigStatus, "errors" | "warnings" | "diagnostics" | "templates">;

const MOST_SHOWN = 1000;
const LINES_AROUND = 2;
const LONGEST_LINE = 300;

/** The project's diagnostics, each with its source lines and the DAGs that it keeps back. */
export function reportOf(
  project: CompiledProject,
  { kept }: Review,
  scan: Scan | undefined,
  limits: Limits,
): Report {
  const errors = project.diagnostics.filter(({ severity }) => severity === "error");
  const warnings = project.diagnostics.filter(({ severity }) => severity === "warning");
  const errorsByPlace = new Map(errors.toReversed().map((error) => [placeOf(error), error]));
  const results = new Map(project.files.map((result) => [result.file, result]));
  const causeOf = ({ file, dagId, template, at }: Failure): Diagnostic | undefined => {
    const atRow = at && errorsByPlace.get(placeOf(at));
    if (atRow) return atRow;
    const own = results.get(file)?.diagnostics ?? [];
    const ownErrors = own.filter(({ severity }) => severity === "error");
    const named = ownErrors.find((error) => error.dagId === dagId || error.dagId === template);
    return (
      scan?.hiding(file) ?? named ?? ownErrors[0] ?? errors.find((error) => error.file === file) ?? own[0]
    );
  };
  const keptBy = new Map<string, string[]>();
  for (const [failure, dagIds] of kept) {
    const cause = causeOf(failure);
    if (!cause) continue;
    const list = keptBy.get(identityOf(cause)) ?? [];
    keptBy.set(identityOf(cause), list);
    for (const dagId of dagIds) list.push(dagId);
  }
  const presenter = new Presenter(project.folder, limits);
  const diagnostics = [...errors, ...warnings]
    .slice(0, MOST_SHOWN)
    .map((diagnostic) => presenter.show(diagnostic, keptBy.get(identityOf(diagnostic))));
  const templates = project.files.flatMap(({ file, fleets }) =>
    fleets.map(({ template }) => ({ id: template, file: relative(project.folder, file) })),
  );
  return { errors: errors.length, warnings: warnings.length, diagnostics, templates };
}

export function placeOf({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

export function identityOf(diagnostic: Diagnostic): string {
  return `${placeOf(diagnostic)} ${diagnostic.message}`;
}

/** Makes diagnostics fit to be shown by a server that does not have the files. */
export class Presenter {
  private readonly lines = new Map<string, readonly string[]>();

  constructor(
    private readonly folder: string,
    private readonly limits: Limits,
  ) {}

  show(diagnostic: Diagnostic, kept: readonly string[] = []): ShownDiagnostic {
    const { file, line, related } = diagnostic;
    const all = this.linesOf(file);
    const firstLine = Math.max(1, line - LINES_AROUND);
    const lines = all
      .slice(firstLine - 1, line + LINES_AROUND)
      .map((text) => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text));
    return {
      ...this.shortened(diagnostic),
      related: related?.map((other) => this.shortened(other)),
      excerpt: line <= all.length ? { firstLine, lines } : undefined,
      kept,
    };
  }

  shortened<At extends Position>(at: At): At {
    return { ...at, file: isAbsolute(at.file) ? relative(this.folder, at.file) || "." : at.file };
  }

  private linesOf(file: string): readonly string[] {
    if (!this.lines.has(file)) {
      try {
        const text = readTextFile(file, this.limits);
        this.lines.set(file, text.includes("\0") ? [] : text.replace(/[\r\n]+$/, "").split(/\r\n?|\n/));
      } catch {
        this.lines.set(file, []);
      }
    }
    return this.lines.get(file) ?? [];
  }
}
