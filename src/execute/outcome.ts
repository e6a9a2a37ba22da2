/** From an operator's verdict to what the engine is told. */
import { relative } from "node:path";
import { kindOf } from "../core/items.js";
import { type Output, type Outputs, RETURN_VALUE } from "../model/attempt.js";
import type { Task } from "../model/dag.js";
import { type Limits, pastLimit } from "../model/limits.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, type Value } from "../model/value.js";
import type { Success } from "../operators/operator.js";
import type { Failed } from "../runtime/protocol.js";
import { type Sealing, sealOutput } from "./sealed-outputs.js";
import { INLINE_BYTES, storeOutput } from "./stored-outputs.js";

const PARAGRAPH_CHARACTERS = 1000;

/** Adds a task's result to what it pushed. Says whether the result's keys became outputs too. */
export function addResult(
  outputs: Map<string, Value>,
  { value, returnsMapping }: Success,
  task: Task,
): boolean {
  // As in Airflow, a result that is not there cannot be of the wrong kind.
  const isSplit = task.multipleOutputs ?? returnsMapping ?? false;
  if (!task.keepsOutput || value === undefined || value === null) return isSplit;
  if (isSplit) {
    const entries = entriesOf(value);
    if (!entries)
      throw new UserError(`With multiple_outputs the result must be a mapping, not ${kindOf(value)}`);
    for (const [key, part] of entries) {
      if (typeof key !== "string")
        throw new UserError(`With multiple_outputs each key must be text, not ${kindOf(key)}`);
      outputs.set(key, part);
    }
  }
  outputs.set(RETURN_VALUE, value);
  return isSplit;
}

/** The large ones are on disk when this resolves. */
export async function keepOutputs(
  values: ReadonlyMap<string, Value>,
  sealing: Sealing,
  limits: Limits,
): Promise<Outputs | undefined> {
  const { files, runId, masker } = sealing;
  const outputs: [string, Output][] = [];
  for (const [key, value] of values) {
    if (value === null) continue;
    const json = JSON.stringify(value);
    const bytes = Buffer.byteLength(json);
    if (bytes > limits.output_bytes) {
      throw new UserError(
        pastLimit(`The output is ${bytes.toLocaleString("en-US")} bytes`, "output_bytes", limits),
      );
    }
    if (masker.text(key) !== key) throw new UserError("The name of an output cannot hold a secret");
    const secrets = masker.secretsIn(value, json);
    if (secrets.length > 0) outputs.push([key, await sealOutput({ value, secrets }, sealing)]);
    else outputs.push([key, bytes > INLINE_BYTES ? await storeOutput(files, runId, value, json) : value]);
  }
  return outputs.length > 0 ? Object.fromEntries(outputs) : undefined;
}

export function describeFailure({ error, at }: Failed, dagsFolder: string): string {
  if (at === undefined) return paragraph(error);
  const file = at.file.startsWith(`${dagsFolder}/`) ? relative(dagsFolder, at.file) : at.file;
  return `${paragraph(error)} (${file}:${at.line})`;
}

/** Short, on one line, and safe to store and to print on a terminal. */
export function paragraph(text: string): string {
  const start = text.slice(0, PARAGRAPH_CHARACTERS);
  const plain = start.replace(/[\p{Cc}\s]+/gu, " ").replace(/\p{Cs}/gu, "\uFFFD");
  return plain.trim() + (start.length < text.length ? "…" : "");
}
