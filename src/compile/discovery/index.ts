import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { type ReadContext, startOfFile } from "../yaml/index.js";
import { IGNORE_FILE, type IgnoreSyntax, ignoreSyntaxOf, isIgnored } from "./ignore-rules.js";
import { FolderWalk } from "./walk.js";

export { checkPythonFiles } from "./python-files.js";

export interface DiscoveryOptions extends ReadContext {
  /** A folder, or one file. */
  readonly path: string;
  /** The DAG folder, when `path` is a file. By default it is the file's own folder. */
  readonly dagsFolder?: string;
  readonly stateFolder?: string;
  readonly secretFiles?: Readonly<Record<string, string | undefined>>;
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** Paths are absolute and sorted. A file behind a link has the path by which it was found. */
export interface Discovered {
  /** The DAG folder. */
  readonly root: string;
  /** Those that hold defaults or rows are among them. */
  readonly yamlFiles: readonly string[];
  /** `*.dag.ts` and `*.dag.js`. */
  readonly dagModules: readonly string[];
  readonly pythonFiles: readonly string[];
  /** The folders that were read, in which a new file could appear. */
  readonly folders: readonly string[];
}

const YAML = /\.ya?ml$/;
const YAML_IN_ANY_CASE = /\.ya?ml$/i;
const DAG_MODULE = /\.dag\.m?[jt]s$/;
const PYTHON = /\.py$/;
const SETTINGS = /^dagfleet\.config\.ya?ml$/;

/** Finds the files that may define DAGs. Throws a `UserError` only for an unknown ignore syntax. */
export function discover(options: DiscoveryOptions): Discovered {
  const path = resolve(options.path);
  const syntax = ignoreSyntaxOf(options.env ?? process.env);
  const holdsDags = (name: string): boolean => YAML.test(name) || DAG_MODULE.test(name);
  const secretFiles = Object.values(options.secretFiles ?? {}).flatMap((file) =>
    file ? realPath(file) : [],
  );
  const holdsSecrets = (file: string): boolean =>
    secretFiles.length > 0 && secretFiles.includes(realPath(file));
  const walk = new FolderWalk({ ...options, syntax, holdsDags });

  if (!existsSync(path)) {
    options.diagnostics.error(startOfFile(path), "There is no such file or folder.");
    return sortFiles(path, [], []);
  }
  if (!statSync(path).isDirectory()) {
    const root = resolve(options.dagsFolder ?? dirname(path));
    if (!isIgnoredFromOutside(path, root, syntax, walk)) return namedFile(root, path);
    options.diagnostics.warning(
      startOfFile(path),
      `This file is not read: ${join(root, IGNORE_FILE)} lists it.`,
    );
    return sortFiles(root, [], []);
  }

  walk.start(path);
  for (const file of walk.files) {
    if (YAML.test(file) || !YAML_IN_ANY_CASE.test(file)) continue;
    options.diagnostics.warning(
      startOfFile(file),
      "This file is not read as DAGs: its extension has capitals.",
      {
        hint: "Rename it to end in .yml or .yaml.",
      },
    );
  }
  const files = walk.files.filter((file) => !SETTINGS.test(basename(file)) && !holdsSecrets(file));
  return sortFiles(path, files.sort(), walk.folders.sort());
}

function realPath(file: string): string {
  return existsSync(file) ? realpathSync(file) : file;
}

/** As in dag-factory, naming a file of the DAG folder overrides the ignore files. */
function isIgnoredFromOutside(file: string, root: string, syntax: IgnoreSyntax, walk: FolderWalk): boolean {
  const isOutside = relative(root, file).startsWith(`..${sep}`);
  if (!isOutside || syntax !== "glob" || !existsSync(join(root, IGNORE_FILE))) return false;
  return isIgnored(basename(file), walk.rulesIn(root, "") ?? []);
}

/** A file that is named is YAML unless it is plainly something else. */
function namedFile(root: string, file: string): Discovered {
  const found = sortFiles(root, [file], []);
  return DAG_MODULE.test(file) || PYTHON.test(file) ? found : { ...found, yamlFiles: [file] };
}

function sortFiles(root: string, files: readonly string[], folders: readonly string[]): Discovered {
  const matching = (name: RegExp): string[] => files.filter((file) => name.test(file));
  return {
    root,
    yamlFiles: matching(YAML),
    dagModules: matching(DAG_MODULE),
    pythonFiles: matching(PYTHON),
    folders,
  };
}
