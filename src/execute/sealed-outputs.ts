/**
 * An output that holds a secret is stored twice: masked, for people, and encrypted, for the tasks that read it.
 * Only the engine has the key.
 */
import type { Ask, StoredOutput } from "../model/attempt.js";
import type { Value } from "../model/value.js";
import type { RunFiles } from "../store/run-files/run-files.js";
import type { Masker } from "./masker.js";
import { readOutput, storeOutput } from "./stored-outputs.js";

interface Sealed {
  readonly value: Value;
  /** For the reader's worker, which may never have seen them. */
  readonly secrets: readonly string[];
}

export interface Sealing {
  readonly files: RunFiles;
  readonly runId: string;
  readonly ask: Ask;
  readonly masker: Masker;
}

export async function sealOutput(
  sealed: Sealed,
  { files, runId, ask, masker }: Sealing,
): Promise<StoredOutput> {
  const { text } = await ask("encrypt", { text: JSON.stringify(sealed) });
  const store = (value: Value) => storeOutput(files, runId, value, JSON.stringify(value));
  const [shown, encrypted] = await Promise.all([store(masker.value(sealed.value)), store(text)]);
  return { ...shown, sealed: encrypted.file };
}

/** The true value, whether or not the output is sealed. */
export async function openOutput(output: StoredOutput, { files, ask, masker }: Sealing): Promise<Value> {
  if (output.sealed === undefined) return readOutput(files, output);
  const encrypted = await readOutput(files, { ...output, file: output.sealed });
  const { value, secrets }: Sealed = JSON.parse((await ask("decrypt", { text: String(encrypted) })).text);
  masker.add(secrets);
  return value;
}
