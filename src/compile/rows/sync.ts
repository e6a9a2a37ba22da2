import { existsSync, readFileSync } from "node:fs";
import { showCell } from "../../core/cells.js";
import { rowsOf } from "../../core/rows.js";
import { describeCallable } from "../../model/arg.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { pastLimit } from "../../model/limits.js";
import { messageOf, UserError } from "../../model/user-error.js";
import { entriesOf, mappingOf, type Value } from "../../model/value.js";
import type { Env } from "../../template/index.js";
import { compileProject, type ProjectOptions, projectOf } from "../compile-project.js";
import type { Project } from "../project.js";
import { envValue } from "../read/resolve.js";
import { positionOf } from "../yaml/index.js";
import { snapshotFile, writeSnapshot } from "./snapshots.js";
import type { FunctionSource } from "./source.js";
import { sentence } from "./table.js";

export interface SyncOptions extends Omit<ProjectOptions, "only"> {
  /** The Python interpreter: a path, or a name on `PATH`. */
  readonly python: string;
}

export type SyncResult = {
  readonly source: FunctionSource;
  /** The function, as in `rows.py#clients`. */
  readonly name: string;
} & (
  | { readonly state: "changed" | "unchanged"; readonly rows: number }
  /** The last snapshot, if there is one, is as it was. */
  | { readonly state: "failed"; readonly error: Diagnostic }
);

export interface Synced {
  /** One for each function and its arguments, however many templates use it. */
  readonly results: readonly SyncResult[];
  /** Those of the project with the new rows. A file that does not compile may hide a source. */
  readonly diagnostics: readonly Diagnostic[];
}

const CALLS_AT_ONCE = 4;

/** Calls every function that gives rows to the project, and saves what it returns. */
export async function syncSources(options: SyncOptions): Promise<Synced> {
  const results = new Map<string, SyncResult | undefined>();
  // A source inside a fleet is met only once the fleet has its own rows, so this goes on until none is new.
  for (;;) {
    const { folder, functionSources, diagnostics } = await compileProject(options);
    const project = projectOf(options, folder);
    const unseen = new Map(functionSources.map((source) => [snapshotFile(source, project.home), source]));
    for (const file of results.keys()) unseen.delete(file);
    if (unseen.size === 0)
      return { results: [...results.values()].filter((one) => one !== undefined), diagnostics };

    // Results stay in the order of their sources, whichever call ends first.
    for (const file of unseen.keys()) results.set(file, undefined);
    const queue = unseen.entries();
    const work = async (): Promise<void> => {
      for (const [file, source] of queue)
        results.set(file, await syncSource(source, project, options.python));
    };
    await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
  }
}

/** Calls one function in a child process, within `limits.dag_file_seconds`. It never rejects. */
export async function syncSource(
  source: FunctionSource,
  project: Project,
  python: string,
  signal?: AbortSignal,
): Promise<SyncResult> {
  const { callFunction, CallError } = await import("../../runtime/index.js");
  const { folder, home, limits, env } = project;
  const name = describeCallable(source.callable);
  try {
    const args = withVariables(source.args, env);
    const value = await callFunction(
      { dagsFolder: folder, home, python, limits },
      source.callable,
      args,
      signal,
    );
    const rows = rowsOf(value)?.length;
    if (rows === undefined) throw new UserError(`It must return a list or a mapping, not ${showCell(value)}`);
    if (rows > limits.table_rows)
      throw new UserError(pastLimit("It returned too many rows", "table_rows", limits));
    const json = JSON.stringify(value);
    if (Buffer.byteLength(json) > limits.config_file_bytes) {
      throw new UserError(pastLimit("It returned too many bytes", "config_file_bytes", limits));
    }
    const file = snapshotFile(source, home);
    const isSame = existsSync(file) && readFileSync(file, "utf8") === json;
    // Saved even when it is the same, since the file's age is the snapshot's.
    await writeSnapshot(file, json);
    return { source, name, state: isSame ? "unchanged" : "changed", rows };
  } catch (error) {
    const raisedAt = error instanceof CallError ? error.at : undefined;
    const diagnostic: Diagnostic = {
      severity: "error",
      ...positionOf(source.at),
      message: sentence(`${name} gave no rows. ${messageOf(error)}`),
      ...(raisedAt && { related: [{ ...raisedAt, column: 1, message: "It failed here." }] }),
    };
    return { source, name, state: "failed", error: diagnostic };
  }
}

function withVariables(value: Value, env: Env): Value {
  if (typeof value === "string") {
    return value.replace(
      /\$(\w+)|\$\{(\w+)\}/g,
      (written, bare, braced) => envValue(env, bare ?? braced) ?? written,
    );
  }
  if (Array.isArray(value)) return value.map((item) => withVariables(item, env));
  const entries = entriesOf(value);
  return entries ? mappingOf(entries.map(([key, part]) => [key, withVariables(part, env)])) : value;
}
