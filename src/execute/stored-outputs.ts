import { isStored, type Output, type StoredOutput } from "../model/attempt.js";
import { messageOf, UserError } from "../model/user-error.js";
import { entriesOf, itemsOf, type Value } from "../model/value.js";
import { type RunFiles, runFolderName } from "../store/run-files/run-files.js";

/** A larger output goes to a file, and the engine holds only its name. */
export const INLINE_BYTES = 16 * 1024;

export async function readOutput(files: RunFiles, output: Output): Promise<Value> {
  return isStored(output) ? parseOutput(output, await outputBytes(files, output)) : output;
}

export async function outputBytes(files: RunFiles, output: StoredOutput): Promise<Buffer> {
  const parts: Buffer[] = [];
  try {
    for await (const part of files.read(output.file)) parts.push(part);
  } catch (error) {
    throw unreadable(output, messageOf(error));
  }
  return Buffer.concat(parts);
}

export function parseOutput(output: StoredOutput, bytes: Uint8Array): Value {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw unreadable(output, bytes.length === 0 ? "it is gone" : "it is damaged");
  }
}

/** Resolves once the file would survive a power cut. `json` is that of `value`. */
export async function storeOutput(
  files: RunFiles,
  runId: string,
  value: Value,
  json: string,
): Promise<StoredOutput> {
  const file = `${runFolderName(runId)}/outputs/${crypto.randomUUID()}.json`;
  const bytes = Buffer.from(json);
  await files.write(file, bytes);
  const iterable = (itemsOf(value) ?? entriesOf(value)) !== undefined;
  return { $: "stored", file, bytes: bytes.length, iterable };
}

function unreadable({ file }: StoredOutput, cause: string): UserError {
  return new UserError(`The output in ${file} cannot be read (${cause})`);
}
