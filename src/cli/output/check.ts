import type { CompiledProject, FileResult } from "../../compile/index.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { diagnosticsJson, errorsIn } from "./diagnostics.js";
import { formatDuration, type Paint, plural, printable, shortPath } from "./text.js";

export interface CheckReport {
  readonly project: CompiledProject;
  readonly diagnostics: readonly Diagnostic[];
  readonly functions: number;
  readonly loadMs: number;
  readonly importMs: number;
}

const SLOW_MS = 1000;
const MOST_SLOW_FILES = 3;

function slowFiles({ files }: CompiledProject): FileResult[] {
  return files
    .filter(({ milliseconds }) => milliseconds >= SLOW_MS)
    .sort((one, other) => other.milliseconds - one.milliseconds)
    .slice(0, MOST_SLOW_FILES);
}

export function checkLines(
  { project, diagnostics, functions, loadMs, importMs }: CheckReport,
  paint: Paint,
): string[] {
  const errors = errorsIn(diagnostics).length;
  const warnings = diagnostics.length - errors;
  const verdict = [
    errors > 0 ? paint("red", plural(errors, "error")) : paint("green", "No errors"),
    ...(warnings > 0 ? [paint("yellow", plural(warnings, "warning"))] : []),
  ];
  const loaded = `Loaded ${plural(project.dags.length, "DAG")} from ${plural(project.files.length, "file")} in ${formatDuration(loadMs)}`;
  const imported =
    functions > 0 ? `, and checked ${plural(functions, "function")} in ${formatDuration(importMs)}` : "";
  const slow = slowFiles(project).map(
    ({ file, milliseconds, dags }) =>
      `${printable(shortPath(file))} is slow to load: ${formatDuration(milliseconds)} for ${plural(dags.length, "DAG")}.`,
  );
  const hasOld = diagnostics.some(({ message }) => /is an old (spelling|import path)/.test(message));
  const advice = hasOld ? ["dagfleet convert rewrites old spellings."] : [];
  return [`${loaded}${imported}.`, ...slow, ...advice, `${verdict.join(", ")}.`];
}

export function checkJson({ project, diagnostics, functions, loadMs, importMs }: CheckReport): object {
  return {
    dags: project.dags.length,
    diagnostics: diagnosticsJson(diagnostics),
    files: project.files.length,
    functions,
    load_ms: Math.round(loadMs),
    import_ms: Math.round(importMs),
    slow_files: slowFiles(project).map(({ file, milliseconds }) => ({
      file: shortPath(file),
      load_ms: Math.round(milliseconds),
    })),
  };
}
