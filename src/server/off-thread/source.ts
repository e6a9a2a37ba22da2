import { isAbsolute, relative, resolve } from "node:path";
import { isDefaultsFile } from "../../compile/defaults.js";
import { Compiler, type ProjectOptions, projectOf } from "../../compile/index.js";
import { readTextFile } from "../../compile/text-file.js";
import type { Position } from "../../model/diagnostic.js";
import type { Limits } from "../../model/limits.js";
import { UserError } from "../../model/user-error.js";
import type { Source } from "../contract/dags.js";
import { exact } from "../http/exact-json.js";

const LONGEST_TEXT = 256 * 1024;

/** All of it comes from the settings and the catalog, and none from a request. */
export interface SourceRequest extends Pick<ProjectOptions, "defaults" | "home"> {
  readonly folder: string;
  readonly limits: Limits;
  readonly dagId: string;
  readonly version: string;
  readonly file: string;
}

/** Compiles one DAG again, to learn where its values are written. Tables are not shown: they may hold more than its row. */
export function sourceOf(request: SourceRequest): Source {
  const { folder, limits, dagId } = request;
  const file = resolve(folder, request.file);
  const isConfig = /\.ya?ml$/i.test(file);
  const result = isConfig
    ? new Compiler(projectOf({ ...request, only: dagId }, folder)).compileFile(file)
    : undefined;
  const compiled = result?.dags.find(({ dag }) => dag.id === dagId);
  const named = (path: string): string => (isAbsolute(path) ? relative(folder, path) : path);
  const place = (at: Position) => ({ file: named(at.file), line: at.line });
  const line = compiled?.position.line ?? null;
  const shown = (path: string, kind: "dag" | "defaults", from: number): Source["files"] => {
    const text = textOf(path, limits);
    return text === undefined ? [] : [{ file: named(path), kind, ...excerpt(text, from) }];
  };
  return {
    is_deployed: !isConfig || compiled?.version === request.version,
    line,
    files: [
      ...shown(file, "dag", line ?? 1),
      ...(result?.reads ?? []).filter(isDefaultsFile).flatMap((path) => shown(path, "defaults", 1)),
    ],
    resolved: (compiled?.resolvedConfig() ?? []).map(({ path, value, origin, fromRow }) => ({
      path: [...path],
      value: exact(value),
      origin: place(origin),
      from_row: fromRow && { value: exact(fromRow.value), origin: place(fromRow.origin) },
    })),
  };
}

/** The compiler lists the files that it only looked for, too. */
function textOf(file: string, limits: Limits): string | undefined {
  try {
    return readTextFile(file, limits);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

function excerpt(text: string, from: number): { text: string; first_line: number; truncated: boolean } {
  if (text.length <= LONGEST_TEXT) return { text, first_line: 1, truncated: false };
  const rest = text
    .split("\n")
    .slice(from - 1)
    .join("\n");
  return { text: rest.slice(0, LONGEST_TEXT), first_line: from, truncated: true };
}
