import { existsSync } from "node:fs";
import {
  basename,
  dirname,
  extname,
  isAbsolute,
  join,
  relative,
  resolve as resolvePath,
  sep,
} from "node:path";
import type { Callable } from "../../model/arg.js";
import { belowAirflowFolder } from "../dag-factory/import-paths.js";
import { pythonNameOf } from "../dag-factory/wrappers.js";
import type { Fields } from "../keys/fields.js";
import type { Project } from "../project.js";
import type { Field } from "../scope.js";
import type { Place } from "../yaml/index.js";
import { mismatch, readScalar } from "./basic.js";
import { isFromCode } from "./final.js";
import { allowOnlyEnums } from "./row-reads.js";

const IMPORT_PATH = /^[\p{L}_][\p{L}\p{N}_-]*(\.[\p{L}\p{N}_-]+)+$/u;
const NAME = /^[\p{L}_$][\p{L}\p{N}_$.]*$/u;
const PLAIN_NAME = /^(\.\/)?\w[\w.-]*$/;
const NODE_FILE = /\.[cm]?[jt]sx?$/;

/** Text that chooses what runs. */
export function readCode(field: Field | undefined): string | undefined {
  if (!field) return undefined;
  if (field.scope.rows.length > 0 && !allowOnlyEnums(field, "the code that runs")) return undefined;
  return pythonNameOf(field.value) ?? readScalar(field, "text")?.text.trim();
}

export function isImportPath(text: string): boolean {
  return IMPORT_PATH.test(text);
}

export function readImportPath(field: Field): string | undefined {
  const path = readCode(field);
  if (path === undefined || isImportPath(path)) return path;
  return mismatch(field, field.value, "an import path such as package.module.name");
}

/** `./file.ts#name`, `./file.ts` for its default export, `./file.py#name`, or `package.module.name`. */
export function readCallable(field: Field | undefined): Callable | undefined {
  const text = readCode(field);
  if (!field || text === undefined) return undefined;
  const { pass } = field.scope;
  const callable = parseCallable(text, field.value, pass.project);
  if (!callable) return mismatch(field, field.value, "a function", CALLABLE_HINT);
  if ("file" in callable) pass.isOursAlone = true;
  return callable;
}

export const CALLABLE_HINT =
  "Write ./tasks.ts#name, ./tasks.py#name, or a Python import path such as tasks.name.";

export function parseCallable(
  text: string,
  writtenAt: Place,
  project: Pick<Project, "folder">,
): Callable | undefined {
  const hash = text.lastIndexOf("#");
  const [path, name] = hash === -1 ? [text, undefined] : [text.slice(0, hash), text.slice(hash + 1)];
  const runtime = NODE_FILE.test(path) ? "node" : extname(path) === ".py" ? "python" : undefined;
  if (runtime === undefined) return isImportPath(text) ? { runtime: "python", path: text } : undefined;
  const isInline = runtime === "node" && isFromCode(writtenAt);
  if (name === undefined ? runtime === "python" : !isInline && !NAME.test(name)) return undefined;
  return { runtime, file: storedPath(path, writtenAt, project), name: name ?? "default" };
}

/** dag-factory's other way to name a function: `<prefix>_name` and `<prefix>_file`. */
export function readNamedCallable(fields: Fields, prefix: string): Callable | undefined {
  const [nameField, fileField] = [fields.get(`${prefix}_name`), fields.get(`${prefix}_file`)];
  const given = nameField ?? fileField;
  if (!given) return undefined;
  const { pass } = given.scope;
  if (!nameField || !fileField) {
    return pass.error(
      given.key,
      `"${given.name}" needs "${prefix}_${nameField ? "file" : "name"}" beside it.`,
    );
  }
  const [name, path] = [readCode(nameField), readCode(fileField)];
  if (name === undefined || path === undefined) return undefined;
  if (!NAME.test(name)) return mismatch(nameField, nameField.value, "a function's name");
  noteRelativePath(path, fileField);
  const runtime = NODE_FILE.test(path) ? "node" : "python";
  return { runtime, file: storedPath(path, fileField.value, pass.project), name };
}

export function noteRelativePath(path: string, { name, value, scope }: Field): void {
  if (isAbsolute(path) || path.startsWith("$")) return;
  scope.pass.differs(value, `dag-factory takes only an absolute path for "${name}".`);
}

/** A path as an author means it: beside the file that says it, and with Airflow's DAG folder as ours. */
export function absolutePath(path: string, writtenAt: Place, { folder }: Pick<Project, "folder">): string {
  const below = belowAirflowFolder(path);
  if (below !== undefined && !existsSync(path)) return join(folder, below);
  const { file } = writtenAt.source;
  return resolvePath(isAbsolute(file) ? dirname(file) : folder, path);
}

/** The path as a `Dag` holds it, so that moving the project changes nothing. */
export function storedPath(path: string, writtenAt: Place, project: Pick<Project, "folder">): string {
  if (PLAIN_NAME.test(path) && dirname(writtenAt.source.file) === project.folder) return basename(path);
  const absolute = absolutePath(path, writtenAt, project);
  const fromFolder = relative(project.folder, absolute);
  const isOutside = fromFolder === ".." || fromFolder.startsWith(`..${sep}`);
  return isOutside && isAbsolute(path) ? absolute : fromFolder || ".";
}
