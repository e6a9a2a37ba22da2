import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { rowsOf } from "../../core/rows.js";
import { describeCallable } from "../../model/arg.js";
import type { Limits } from "../../model/limits.js";
import { messageOf } from "../../model/user-error.js";
import type { Value } from "../../model/value.js";
import { readTextFile } from "../text-file.js";
import type { FunctionSource } from "./source.js";
import { TableError } from "./table.js";

const HINT = "Run dagfleet sync, which calls the function and saves its rows.";

export function snapshotFolder(stateFolder: string): string {
  return join(stateFolder, "sources");
}

/** One snapshot serves every use of a function with the same arguments, and outlives a move of the DAG folder. */
export function snapshotFile({ callable, args }: FunctionSource, stateFolder: string): string {
  const hash = createHash("sha256").update(JSON.stringify([describeCallable(callable), args]));
  return join(snapshotFolder(stateFolder), `${hash.digest("hex").slice(0, 32)}.json`);
}

/** The list or mapping that the function last returned. */
export function readSnapshot(source: FunctionSource, file: string | undefined, limits: Limits): Value {
  const name = describeCallable(source.callable);
  if (file === undefined || !existsSync(file)) {
    throw new TableError(`The rows of ${name} have not been fetched yet: run dagfleet sync.`);
  }
  try {
    const rows: Value = JSON.parse(readTextFile(file, limits));
    if (!rowsOf(rows)) throw new Error("it holds no rows");
    return rows;
  } catch (error) {
    throw new TableError(`Cannot read the saved rows of ${name}: ${messageOf(error)}.`, undefined, HINT);
  }
}

/** A reader sees the old snapshot or the new one, never a part. */
export async function writeSnapshot(file: string, json: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, json, { mode: 0o600, flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
