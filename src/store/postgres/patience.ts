import { setTimeout as sleep } from "node:timers/promises";
import { isOutOfReach } from "./faults.js";

export const PATIENCE_MS = 60_000;
const RETRY_AFTER_MS = 250;

export interface Patience {
  readonly patienceMs: number;
  /** Any of them ends the wait. */
  readonly signals: readonly AbortSignal[];
}

/** Repeats `work` while the database is out of reach. */
export async function persist<Result>(
  { patienceMs, signals }: Patience,
  work: () => Promise<Result>,
): Promise<Result> {
  for (let deadline: number | undefined; ; await sleep(RETRY_AFTER_MS)) {
    try {
      return await work();
    } catch (error) {
      deadline ??= performance.now() + patienceMs;
      if (!isOutOfReach(error) || performance.now() >= deadline || signals.some(({ aborted }) => aborted))
        throw error;
    }
  }
}
