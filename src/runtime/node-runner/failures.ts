import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { UserError } from "../../model/user-error.js";
import type { Failed, Result } from "../protocol.js";
import { effectOf } from "../signals.js";

const OWN_CODE = new URL("../../", import.meta.url).href;
const FRAME = /^\s+at .*?\(?((?:file:\/\/)?\/[^()]*):(\d+):\d+\)?( \{)?$/;

/** A fault that the runner itself finds, with more to say than a message. */
export class Refusal extends UserError {
  constructor(readonly failure: Failed) {
    super(failure.error);
  }
}

/** What a thrown value means for the task. The trace of a real error goes to the log. */
export function resultOfThrown(thrown: unknown): Result {
  if (thrown instanceof Refusal) return thrown.failure;
  if (thrown instanceof UserError) return { kind: "failed", error: thrown.message };
  const effect = effectOf(thrown);
  if (effect && effect.kind !== "failed") return effect;
  const trace = traceOf(thrown);
  process.stderr.write(trace);
  return { kind: "failed", error: summaryOf(thrown), at: placeOf(trace), ...effect };
}

/** As Node would print it, causes and all, without our frames or Node's. */
export function traceOf(thrown: unknown): string {
  const isNoise = (line: string) =>
    /^\s+at /.test(line) && (line.includes(OWN_CODE) || /[( ]node:|\(<anonymous>\)/.test(line));
  const lines = inspect(thrown).split("\n");
  const kept = lines.flatMap((line) => (isNoise(line) ? (line.endsWith(" {") ? ["{"] : []) : [line]));
  return `${kept.join("\n").replace(/\n\{$/gm, " {")}\n`;
}

export function summaryOf(thrown: unknown): string {
  if (!(thrown instanceof Error)) return typeof thrown === "string" ? thrown : inspect(thrown);
  const cause = thrown.cause instanceof Error ? ` (${thrown.cause.message})` : "";
  return `${thrown.name}: ${thrown.message}${cause}`;
}

function placeOf(trace: string): Failed["at"] {
  for (const line of trace.split("\n")) {
    const [, file, number] = FRAME.exec(line) ?? [];
    if (file === undefined || file.includes("/node_modules/")) continue;
    return { file: file.startsWith("file:") ? fileURLToPath(file) : file, line: Number(number) };
  }
  return undefined;
}

/** Libraries wrap the words that matter: "fetch failed" has a cause, and a refused connection one for each address. */
export function causeOf(thrown: unknown): string {
  if (thrown instanceof AggregateError && thrown.errors.length > 0) return causeOf(thrown.errors[0]);
  if (!(thrown instanceof Error)) return String(thrown);
  return thrown.cause instanceof Error ? causeOf(thrown.cause) : thrown.message;
}
