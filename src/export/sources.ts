/** The project's own files: which of them the tasks need, and which must stay behind. */
import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { globSync } from "tinyglobby";
import type { Diagnostics } from "../compile/diagnostics.js";
import type { CompiledProject } from "../compile/index.js";
import { readTextFile } from "../compile/text-file.js";
import type { Position } from "../model/diagnostic.js";
import { DEFAULT_LIMITS } from "../model/limits.js";
import { CODE, type ExportedFiles, type ExportOptions } from "./options.js";
import { gitIgnores, soundsSecret } from "./secrets.js";

const PYTHON = /\.py$/;
const SCRIPT = /\.[cm]?[jt]sx?$/;
const TEMPLATE = /\.(sql|hql|sh|bash|j2|jinja2?)$/;
const NEVER_READ_BY_TASKS =
  /\.(md|pyc)$|(^|\/)(tsconfig|package|package-lock)\.json$|(^|\/)requirements\.txt$/;
const SETTINGS = /(^|\/)dagfleet\.config\.ya?ml$/;
const MOST_NAMED = 5;

export class Sources {
  /** The files that hold Node functions, each with the path of its bundle below the code's folder. */
  readonly bundles = new Map<string, { readonly name: string; readonly at: Position }>();
  needsRowChecker = false;
  readonly #files: readonly string[];
  readonly #mentions = new Map<string, boolean>();
  readonly #needed = new Set<string>();

  constructor(
    private readonly project: CompiledProject,
    private readonly options: ExportOptions,
    private readonly diagnostics: Diagnostics,
  ) {
    const { folder } = project;
    const found = globSync("**", {
      cwd: folder,
      ignore: ["**/node_modules/**", "**/__pycache__/**", "**/site-packages/**"],
    });
    const environments = found
      .filter((file) => file.endsWith("/pyvenv.cfg"))
      .map((file) => path.join(folder, file, ".."));
    const hidden = [...options.privatePaths, ...environments].filter((one) => !isWithin(folder, one));
    this.#files = found
      .filter((file) => !SETTINGS.test(file) && !hidden.some((one) => isWithin(path.join(folder, file), one)))
      .sort();
  }

  get needsNode(): boolean {
    return this.bundles.size > 0 || this.needsRowChecker;
  }

  needRowChecker(): void {
    this.needsRowChecker = true;
  }

  /** Notes that a function's file is needed, and gives its path below the code's folder. */
  need({ runtime, file }: { runtime: string; file: string }, at: Position): string {
    const source = path.resolve(this.project.folder, file);
    const isInside = isWithin(source, this.project.folder);
    if (runtime === "python" && path.isAbsolute(file)) {
      this.diagnostics.warning(
        at,
        `${file} is outside the DAG folder, so it is not exported: Airflow must have it at that path.`,
      );
      return file;
    }
    if (!existsSync(source)) this.diagnostics.error(at, `There is no file ${file}.`);
    else if (runtime === "python" && !isInside)
      this.diagnostics.error(at, `${file} is outside the DAG folder, so it cannot be exported.`, {
        hint: "Move it there, or install it and name it by its import path.",
      });
    else if (runtime === "python") this.#needed.add(file);
    else {
      const name = `${path.relative(this.project.folder, source).replaceAll("../", "_up/")}.mjs`;
      this.bundles.set(source, this.bundles.get(source) ?? { name, at });
      return name;
    }
    return file;
  }

  templateFile(name: string, searchPath: readonly string[]): string | undefined {
    if (name.split("/").includes("..")) return undefined;
    const found = searchPath
      .map((folder) => path.join(path.resolve(this.project.folder, folder), name))
      .find(isFile);
    return found && readTextFile(found, DEFAULT_LIMITS);
  }

  /** Whether any of the project's code holds the pattern. */
  mentions(pattern: RegExp): boolean {
    const isCode = (file: string): boolean => [PYTHON, SCRIPT, TEMPLATE].some((kind) => kind.test(file));
    const known =
      this.#mentions.get(pattern.source) ??
      this.#files.some((file) => isCode(file) && pattern.test(String(this.#read(file))));
    this.#mentions.set(pattern.source, known);
    return known;
  }

  /** Adds the Python, the templates, and the other files whose names stand in those or in `files` so far. */
  copyInto(files: ExportedFiles): void {
    const isIncluded = picomatch([...this.options.include]);
    const copy = (file: string): void => {
      const isExecutable = (statSync(path.join(this.project.folder, file)).mode & 0o100) !== 0;
      files.set(`${CODE}/${file}`, { content: this.#read(file), isExecutable });
    };
    const isIgnored = gitIgnores(this.project.folder);
    const isCode = (file: string): boolean =>
      this.#needed.has(file) || ((PYTHON.test(file) || TEMPLATE.test(file)) && !isIgnored(file));
    for (const file of new Set([...this.#files.filter(isCode), ...this.#needed])) copy(file);
    // A DAG file's heading names its source, and a bundle's comments name its parts.
    const code = [...files.values()]
      .map(({ content }) => String(content).replace(/^(# Source:|\/\/) .*|__dagfleetPlaceOf\(".*?"\)/gm, ""))
      .join("\n");
    const config = new Set(this.project.files.flatMap(({ file, dataFiles }) => [file, ...dataFiles]));
    const leftOut: string[] = [];
    for (const file of this.#files.filter((one) => !isCode(one))) {
      const name = path.basename(file);
      const isNamed = code.replaceAll(`${name}.mjs#`, "").includes(name);
      const isSecret = isIgnored(file) || (!SCRIPT.test(name) && soundsSecret(name));
      if (isIncluded(file) || (isNamed && !isSecret)) copy(file);
      else if (
        !config.has(path.join(this.project.folder, file)) &&
        !SCRIPT.test(file) &&
        !NEVER_READ_BY_TASKS.test(file)
      )
        leftOut.push(file);
    }
    this.#warnOf(leftOut);
  }

  #warnOf(leftOut: readonly string[]): void {
    const [first] = leftOut;
    if (first === undefined) return;
    const more = leftOut.length > MOST_NAMED ? ` and ${leftOut.length - MOST_NAMED} more` : "";
    this.diagnostics.warning(
      { file: path.join(this.project.folder, first), line: 1, column: 1 },
      `Not exported, since no code names them, git ignores them or they may hold secrets: ${leftOut.slice(0, MOST_NAMED).join(", ")}${more}.`,
      { hint: "If a task reads one, add --include with its path or a glob." },
    );
  }

  #read(file: string): Buffer {
    return readFileSync(path.join(this.project.folder, file));
  }
}

export function isWithin(file: string, folder: string): boolean {
  return file === folder || file.startsWith(path.join(folder, path.sep));
}

export function isFile(file: string): boolean {
  return statSync(file, { throwIfNoEntry: false })?.isFile() === true;
}
