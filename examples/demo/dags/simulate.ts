import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { TaskContext } from "dagfleet";

const HOUR_MS = 3_600_000;

/** From 0 to 1, and always the same for the same words. */
export function chance(...words: unknown[]): number {
  return createHash("sha256").update(words.join(" ")).digest().readUInt32BE() / 2 ** 32;
}

/** Takes about so many seconds, so that there is something to watch. A run for the past takes none. */
export async function work(
  seconds: number,
  { logicalDate, key, taskId, signal }: TaskContext,
): Promise<void> {
  if (Date.now() - logicalDate.getTime() > HOUR_MS) return;
  await sleep(seconds * (0.5 + chance(key, taskId)) * 1000, undefined, { signal });
}
