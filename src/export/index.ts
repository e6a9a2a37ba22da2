import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { Diagnostics } from "../compile/diagnostics.js";
import type { CompiledProject } from "../compile/index.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { addBundles } from "./bundles.js";
import { dagSource } from "./dag.js";
import { DagFile } from "./dag-file.js";
import { addMwaaFiles } from "./mwaa.js";
import { type ExportedFiles, type ExportOptions, PROJECT, SUPPORT } from "./options.js";
import { nodePackages, pythonPackages } from "./packages.js";
import { refuseCopiedSecrets, secretFinder } from "./secrets.js";
import { Sources } from "./sources.js";

export { type Changes, changesIn, writeExport } from "./folder.js";
export { mwaaVersion } from "./mwaa.js";
export {
  type AirflowMajor,
  DEFAULT_MAX_MAP_LENGTH,
  DROPS,
  type Drop,
  type ExportOptions,
} from "./options.js";

const SUPPORT_FOLDER = new URL(`../../python/${SUPPORT}/`, import.meta.url);
const IGNORE_ALL =
  "# No file here holds a DAG. This matches all of them, as a glob and as a regular expression.\n[!.]*\n";
const LONGEST_STEM = 180;

export interface Export {
  /** Of no use when there is an error. */
  readonly files: ExportedFiles;
  readonly diagnostics: readonly Diagnostic[];
}

/** A file for each DAG, and the code that their tasks need. Nothing is written. */
export async function exportAirflow(project: CompiledProject, options: ExportOptions): Promise<Export> {
  const diagnostics = new Diagnostics();
  const sources = new Sources(project, options, diagnostics);
  const files: ExportedFiles = new Map();
  const imports = new Set<string>();
  const secretsIn = secretFinder(options.env);
  const nameOf = fileNamer(project.dags.map(({ dag }) => dag.id));
  for (const compiled of project.dags) {
    diagnostics.dagId = compiled.dag.id;
    const file = new DagFile(compiled, options, sources, diagnostics);
    const content = dagSource(file, path.relative(project.folder, compiled.file));
    files.set(nameOf(compiled.dag.id), { content });
    // A setting, or code in a `*.dag.ts` file, can read a variable as it is compiled.
    for (const name of secretsIn(content)) {
      const hint = `In a task's argument, $${name} is filled in only when the task starts.`;
      file.refuse({}, `The export of this DAG would hold the secret in ${name}.`, hint);
    }
    for (const one of [
      ...file.imports.paths,
      ...compiled.dag.tasks.flatMap(({ operator }) => PROVIDERS[operator] ?? []),
    ])
      imports.add(one);
  }
  diagnostics.dagId = undefined;

  await addBundles(files, project.folder, sources, diagnostics);
  sources.copyInto(files);
  refuseCopiedSecrets(files, project.folder, secretsIn, diagnostics);
  for (const name of readdirSync(SUPPORT_FOLDER).filter((one) => one.endsWith(".py")))
    files.set(`${SUPPORT}/${name}`, { content: readFileSync(new URL(name, SUPPORT_FOLDER)) });
  for (const folder of [SUPPORT, PROJECT]) files.set(`${folder}/.airflowignore`, { content: IGNORE_ALL });
  const dependencies = sources.bundles.size > 0 ? nodePackages(project.folder) : [];
  if (dependencies.length > 0) {
    const manifest = { private: true, dependencies: Object.fromEntries(dependencies) };
    files.set(`${PROJECT}/package.json`, { content: `${JSON.stringify(manifest, null, 2)}\n` });
  }
  if (options.mwaa) {
    const python = pythonPackages(project.folder, diagnostics);
    addMwaaFiles(files, options.mwaa, {
      imports,
      python,
      node: sources.needsNode ? dependencies : undefined,
    });
  }
  return { files, diagnostics: diagnostics.list };
}

/** Providers that a task needs though its DAG file does not import them. */
const PROVIDERS: Readonly<Record<string, string>> = {
  postgres: "airflow.providers.postgres.hooks",
  sqlite: "airflow.providers.sqlite.hooks",
  s3_download: "airflow.providers.amazon.aws",
};

/** The prefix keeps a DAG named `json` from hiding that module. Some file systems take `a` and `A` for one name. */
function fileNamer(ids: readonly string[]): (id: string) => string {
  const stemOf = (id: string): string => id.replace(/[^\w-]/g, "_").slice(0, LONGEST_STEM);
  const counts = new Map<string, number>();
  for (const stem of ids.map((id) => stemOf(id).toLowerCase())) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  return (id) => {
    const isShared = counts.get(stemOf(id).toLowerCase()) !== 1;
    return `dag_${stemOf(id)}${isShared ? `_${createHash("sha256").update(id).digest("hex").slice(0, 8)}` : ""}.py`;
  };
}
