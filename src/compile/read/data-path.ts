import { posix } from "node:path";
import { unwrap } from "../dag-factory/wrappers.js";
import type { Field } from "../scope.js";
import { readScalar } from "./basic.js";
import { allowOnlyEnums, mentionsRow, rowUseOf } from "./row-reads.js";

/** The author wrote the file's extension, and did not leave it to a row. */
const OWN_EXTENSION = /\.\w+$/;

/**
 * The path of a file that compiling reads. A row may fill in part of the file's name, but chooses neither
 * its folder nor its kind, or whoever edits rows could have any file on the machine shown to them.
 */
export function readDataPath(field: Field | undefined): string | undefined {
  if (!field) return undefined;
  const { scope } = field;
  const written = unwrap(field.value, scope.pass);
  if (!mentionsRow(written, scope) || rowUseOf(written, scope)?.onlyEnums)
    return readScalar(field, "a path")?.text;
  if (!OWN_EXTENSION.test(written.text) && !allowOnlyEnums(field, "a file to read")) return undefined;
  const path = readScalar(field, "a path");
  if (!path) return undefined;
  const fixed = { ...written, text: written.text.replace(/\$\{\{.*?\}\}/gs, "x") };
  const shape = readScalar({ ...field, value: fixed }, "a path")?.text ?? "";
  if (depthOf(path.text) === depthOf(shape) && climbs(path.text) === climbs(shape)) return path.text;
  return scope.pass.error(path, `This row makes "${field.name}" point into another folder: ${path.text}`);
}

function depthOf(path: string): number {
  return path.split(posix.sep).length;
}

function climbs(path: string): number {
  return path.split(posix.sep).filter((part) => part === ".." || part === "").length;
}
