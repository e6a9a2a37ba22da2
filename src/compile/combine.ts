import { relative } from "node:path";
import type { Diagnostic } from "../model/diagnostic.js";
import { pastLimit } from "../model/limits.js";
import type { CompiledDag } from "./compiled-dag.js";
import { isDefaultsFile } from "./defaults.js";
import { Diagnostics } from "./diagnostics.js";
import type { Failure, FileResult } from "./file-result.js";
import type { Project } from "./project.js";
import type { FunctionSource } from "./rows/index.js";

export interface CompiledProject {
  readonly folder: string;
  /** In the order of their files, and as written within each. */
  readonly dags: readonly CompiledDag[];
  /** In the order of their files and lines. */
  readonly diagnostics: readonly Diagnostic[];
  readonly failures: readonly Failure[];
  /** The files that hold DAGs. */
  readonly files: readonly FileResult[];
  readonly functionSources: readonly FunctionSource[];
}

/** Puts the results of all files together. `found` is what was reported while finding those files. */
export function combine(
  results: readonly FileResult[],
  project: Project,
  found: readonly Diagnostic[] = [],
): CompiledProject {
  const diagnostics = new Diagnostics();
  const dataFiles = new Set(
    results.flatMap(({ file, dataFiles }) => dataFiles.filter((other) => other !== file)),
  );
  const holdsDags = ({ file, dags, holdsTasks }: FileResult): boolean =>
    !dataFiles.has(file) || (holdsTasks && dags.length > 0);
  const files = results.filter((result) => holdsDags(result) && !isDefaultsFile(result.file));
  const reporting = [...files, ...results.filter(({ file }) => isDefaultsFile(file))];
  for (const diagnostic of [...found, ...reporting.flatMap((result) => result.diagnostics)])
    diagnostics.add(diagnostic);

  const failures = files.flatMap((result) => result.failures);
  const byId = new Map<string, CompiledDag[]>();
  for (const compiled of withinLimit(files, project, diagnostics, failures)) {
    const rivals = byId.get(compiled.dag.id);
    if (rivals) rivals.push(compiled);
    else byId.set(compiled.dag.id, [compiled]);
  }
  const dags = [...byId.values()].flatMap((rivals) => settle(rivals, project, diagnostics, failures));
  return {
    folder: project.folder,
    dags,
    diagnostics: diagnostics.list.sort(byPosition),
    failures,
    files,
    functionSources: files.flatMap((result) => result.functionSources),
  };
}

function withinLimit(
  files: readonly FileResult[],
  { limits }: Project,
  diagnostics: Diagnostics,
  failures: Failure[],
): CompiledDag[] {
  let count = 0;
  return files.flatMap(({ file, dags }) => {
    const [first] = dags;
    if (first && count + dags.length > limits.dags) {
      const finding = `This file brings the DAGs to ${(count + dags.length).toLocaleString("en-US")}`;
      diagnostics.error(first.position, `${pastLimit(finding, "dags", limits)}.`);
      failures.push({ file });
      return [];
    }
    count += dags.length;
    return dags;
  });
}

/** Of DAGs with one id none is taken, except that a row never displaces a DAG that is written out. */
function settle(
  rivals: CompiledDag[],
  { folder }: Project,
  diagnostics: Diagnostics,
  failures: Failure[],
): CompiledDag[] {
  if (rivals.length === 1) return rivals;
  const written = rivals.filter(({ dag }) => !dag.fleet);
  const kept = written.length === 1 ? written : [];
  const [first, ...others] = new Set([...kept, ...rivals]);
  if (!first) return [];
  diagnostics.dagId = first.dag.id;
  for (const other of others) {
    const [here, there] = [other, first].map((compiled) => compiled.rowPosition ?? compiled.position);
    if (!here || !there) continue;
    const where = [there, here].map(({ file, line }) => `${relative(folder, file)}:${line}`).join(" and ");
    diagnostics.error(here, `The DAG id "${first.dag.id}" is defined twice, in ${where}.`, {
      related: [{ at: there, message: "It is also defined here." }],
    });
  }
  diagnostics.dagId = undefined;
  const last = others.at(-1) ?? first;
  failures.push({
    file: last.file,
    dagId: first.dag.id,
    at: last.rowPosition ?? last.position,
    isContested: true,
  });
  return kept;
}

function byPosition(one: Diagnostic, other: Diagnostic): number {
  if (one.file !== other.file) return one.file < other.file ? -1 : 1;
  return one.line - other.line || one.column - other.column;
}
