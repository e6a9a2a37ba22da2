import { existsSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import type { Diagnostic, Position } from "../../model/diagnostic.js";
import type { CompiledProject } from "../combine.js";
import { compileProject, type ProjectOptions, projectOf } from "../compile-project.js";
import type { CompiledDag } from "../compiled-dag.js";
import { isDefaultsFile } from "../defaults.js";
import { Diagnostics } from "../diagnostics.js";
import type { FileResult } from "../file-result.js";
import type { Project } from "../project.js";
import { readTextFile } from "../text-file.js";
import { parseYaml } from "../yaml/index.js";
import { Proof } from "./proof.js";
import { findSpellings, type Spelling } from "./spellings.js";
import { applyEdits, type Edit, Lines } from "./text.js";

export { saveConversion } from "./save.js";
export { applyEdits, type Edit, inOrder } from "./text.js";

export interface ConvertOptions extends Omit<ProjectOptions, "only"> {
  /** The file or folder to rewrite, as an absolute path. The rest of the project is only compiled. */
  readonly within: string;
  /** The user vouches that no function, operator or template file reads a name of Airflow 2's. */
  readonly airflow3Names?: boolean;
}

export type Rewrite = Extract<Spelling, { now: string }>;

export interface Conversion {
  readonly file: string;
  /** As it is now. */
  readonly text: string;
  readonly rewrites: readonly Rewrite[];
  readonly edits: readonly Edit[];
}

export interface Converted {
  /** Only files that would change. Nothing has been written. */
  readonly conversions: readonly Conversion[];
  /** A warning for each old spelling that stays, and the errors of files that could not be compared. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Works out how to bring old spellings up to date. It offers only edits after which every DAG compiles as before. */
export async function convertProject(options: ConvertOptions): Promise<Converted> {
  const compiled = await compileProject(options);
  const converter = new Converter(
    compiled,
    projectOf(options, compiled.folder),
    options.airflow3Names ?? false,
  );
  try {
    const conversions = [...converter.readers.keys()]
      .filter((file) => join(file, sep).startsWith(join(options.within, sep)))
      .flatMap((file) => converter.convert(file) ?? []);
    return { conversions, diagnostics: converter.diagnostics.list };
  } finally {
    converter.proof.close();
  }
}

class Converter {
  readonly diagnostics = new Diagnostics();
  readonly readers: ReadonlyMap<string, readonly FileResult[]>;
  readonly proof: Proof;
  readonly #schedules: ReadonlyMap<string, readonly CompiledDag[]>;
  /** How many paths lead to each real file. */
  readonly #paths = new Map<string, number>();

  constructor(
    compiled: CompiledProject,
    private readonly project: Project,
    private readonly airflow3Names: boolean,
  ) {
    this.readers = readersByFile(compiled);
    this.#schedules = airflow2Schedules(compiled.dags);
    for (const real of [...this.readers.keys()].map((file) => realpathSync(file))) {
      this.#paths.set(real, (this.#paths.get(real) ?? 0) + 1);
    }
    this.proof = new Proof(project);
  }

  convert(file: string): Conversion | undefined {
    const { diagnostics, proof } = this;
    const readers = this.readers.get(file) ?? [];
    const errors = readers
      .flatMap((reader) => reader.diagnostics)
      .filter(({ severity }) => severity === "error");
    for (const error of errors) diagnostics.add(error);
    if (errors.length > 0) return undefined;

    const text = readTextFile(file, this.project.limits);
    const spellings = this.#spellingsIn(file, text);
    const offered = spellings.filter((spelling) => "now" in spelling);
    const rewrites = proven(offered, [], (some) =>
      proof.holds(file, applyEdits(text, editsOf(some)), readers),
    );
    reportLeft(spellings, new Set(rewrites), diagnostics);
    if (rewrites.length === 0) return undefined;
    if (rewrites.some(({ old }) => /_secs?$/.test(old))) reportUnscheduled(readers, diagnostics);
    const edits = editsOf(rewrites);
    proof.keep(file, applyEdits(text, edits));
    return { file, text, rewrites, edits };
  }

  #spellingsIn(file: string, text: string): Spelling[] {
    const root = parseYaml(text, file, { diagnostics: new Diagnostics(), limits: this.project.limits });
    const scheduledBy = (key: Position): readonly CompiledDag[] => this.#schedules.get(placeKey(key)) ?? [];
    const context = { lines: new Lines(text), scheduledBy, airflow3Names: this.airflow3Names };
    const spellings = root ? findSpellings(root, context) : [];
    if (this.#paths.get(realpathSync(file)) === 1) return spellings;
    const why = "Links lead to this file from several places, in each of which it may mean something else.";
    return spellings.map(({ at, old }) => ({ at, old, why }));
  }
}

/** Each file of DAGs or defaults, with the files whose DAGs depend on it. */
function readersByFile({ files }: CompiledProject): Map<string, FileResult[]> {
  const readers = new Map<string, FileResult[]>();
  for (const result of files.filter(({ file }) => !/\.[cm]?[jt]s$/.test(file))) {
    for (const file of [
      ...result.reads.filter((read) => isDefaultsFile(read) && existsSync(read)),
      result.file,
    ]) {
      if (!readers.get(file)?.push(result)) readers.set(file, [result]);
    }
  }
  return readers;
}

function airflow2Schedules(dags: readonly CompiledDag[]): Map<string, CompiledDag[]> {
  const byKey = new Map<string, CompiledDag[]>();
  for (const compiled of dags.filter(({ dag }) => dag.templates.airflow2Names)) {
    const key = placeKey(compiled.locate({ key: "schedule" }));
    if (!byKey.get(key)?.push(compiled)) byKey.set(key, [compiled]);
  }
  return byKey;
}

function placeKey({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

function editsOf(rewrites: readonly Rewrite[]): Edit[] {
  return rewrites.flatMap(({ edits }) => edits);
}

/** `accepted`, and as many of `rewrites` as hold with them. Nearly always all do, so they are tried by halves. */
function proven(
  rewrites: readonly Rewrite[],
  accepted: readonly Rewrite[],
  holds: (rewrites: readonly Rewrite[]) => boolean,
): readonly Rewrite[] {
  const all = [...accepted, ...rewrites];
  if (rewrites.length === 0 || holds(all)) return all;
  if (rewrites.length === 1) return accepted;
  const half = rewrites.length >> 1;
  return proven(rewrites.slice(half), proven(rewrites.slice(0, half), accepted, holds), holds);
}

function reportLeft(
  spellings: readonly Spelling[],
  done: ReadonlySet<Spelling>,
  diagnostics: Diagnostics,
): void {
  for (const spelling of spellings.filter((one) => !done.has(one))) {
    const { why, hint } =
      "why" in spelling
        ? spelling
        : {
            why: "With it rewritten, a DAG would not compile as it does now.",
            hint: "An anchor may share it with another place, or its layout may be unusual. Rewrite it by hand.",
          };
    diagnostics.warning(spelling.at, `"${spelling.old}" is left as it is. ${why}`, { hint });
  }
}

/** Once the old keys are gone, nothing shows that the file was written for Airflow 2, and `check` stops warning. */
function reportUnscheduled(readers: readonly FileResult[], diagnostics: Diagnostics): void {
  for (const compiled of readers.flatMap(({ dags }) => dags)) {
    if (placeKey(compiled.locate({ key: "schedule" })) !== placeKey(compiled.position)) continue;
    const message = "With no schedule this DAG runs only when triggered, but on Airflow 2 it ran daily.";
    diagnostics.warning(compiled.position, message, {
      hint: "Give it a schedule, or null to say that it has none.",
    });
  }
}
