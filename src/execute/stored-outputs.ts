import { mkdir, open, readFile, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { isStored, type Output, type StoredOutput } from "../model/attempt.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, itemsOf, type Value } from "../model/value.js";
import { runFolder } from "./paths.js";

/** A larger output goes to a file, and the engine holds only its name. */
export const INLINE_BYTES = 16 * 1024;

export async function readOutput(home: string, output: Output): Promise<Value> {
  if (!isStored(output)) return output;
  try {
    return JSON.parse(await readFile(join(home, output.file), "utf8"));
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code ?? "it is damaged";
    throw new UserError(`The output in ${join(home, output.file)} cannot be read (${cause})`);
  }
}

/** Resolves once the file, and the way to it, would survive a power cut. `json` is that of `value`. */
export async function storeOutput(
  home: string,
  runId: string,
  value: Value,
  json: string,
): Promise<StoredOutput> {
  const folder = join(runFolder(home, runId), "outputs");
  const file = join(folder, `${crypto.randomUUID()}.json`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(file, json, { mode: 0o600, flush: true });
  await Promise.all([folder, dirname(folder), dirname(dirname(folder)), home].map(syncFolder));
  const iterable = (itemsOf(value) ?? entriesOf(value)) !== undefined;
  return { $: "stored", file: relative(home, file), bytes: Buffer.byteLength(json), iterable };
}

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}
