import { parentPort, workerData } from "node:worker_threads";
import { parseOutput } from "../../execute/stored-outputs.js";
import type { StoredOutput } from "../../model/attempt.js";
import { printJson } from "../../model/json.js";
import { UserError } from "../../model/user-error.js";
import { jsonText } from "../http/exact-json.js";
import type { SourceRequest } from "./source.js";

/** Each gives a response's body, as bytes that pass between threads without a copy. */
const JOBS = {
  output: async ({ output, bytes }: { output: StoredOutput; bytes: Uint8Array }) =>
    bytesOf(printJson(parseOutput(output, bytes))),
  source: async (request: SourceRequest) =>
    bytesOf(jsonText((await import("./source.js")).sourceOf(request))),
};

export type Jobs = typeof JOBS;
export type Reply = { result: Uint8Array } | { refusal: string };

function bytesOf(text: string): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(text) as Uint8Array<ArrayBuffer>;
}

try {
  const result = await JOBS[workerData.job as keyof Jobs](workerData.input);
  parentPort?.postMessage({ result } satisfies Reply, [result.buffer]);
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  parentPort?.postMessage({ refusal: error.message } satisfies Reply);
}
