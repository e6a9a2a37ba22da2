import type { Dag } from "../../model/dag.js";
import { messageOf } from "../../model/user-error.js";
import { type Fields, fieldsOf } from "../keys/fields.js";
import { readArgs } from "../read/arg.js";
import { readMapping } from "../read/basic.js";
import { absolutePath, noteRelativePath, readNamedCallable } from "../read/code.js";
import { readDataPath } from "../read/data-path.js";
import { UNRENDERED } from "../read/params.js";
import type { Field } from "../scope.js";
import { readTextFile } from "../text-file.js";
import { readDoc } from "./settings.js";

/** A function beats a file, and a file beats `doc_md`. */
export function readDocs(fields: Fields): Pick<Dag, "doc" | "docFunction"> | undefined {
  const [text, file, args] = ["doc_md", "doc_md_file_path", "doc_md_python_arguments"].map((name) =>
    fields.get(name),
  );
  const doc = (file && readDocFile(file)) ?? (text && readDoc(text));
  const callable = readNamedCallable(fields, "doc_md_python_callable");
  const mapping = readMapping(args);
  const given = args && mapping && readArgs(fieldsOf(mapping, args.scope).values(), UNRENDERED);
  return {
    ...(doc !== undefined && { doc }),
    ...(callable && { docFunction: { callable, ...(given && { args: given }) } }),
  };
}

function readDocFile(field: Field): string | undefined {
  const { pass } = field.scope;
  const path = readDataPath(field);
  if (path === undefined) return undefined;
  noteRelativePath(path, field);
  const file = absolutePath(path, field.value, pass.project);
  pass.inputs.files.add(file);
  try {
    return readTextFile(file, pass.project.limits);
  } catch (error) {
    return pass.error(field.value, `Cannot read ${file}: ${messageOf(error)}.`);
  }
}
