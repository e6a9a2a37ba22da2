import { setTimeout as sleep } from "node:timers/promises";
import { isOutOfReach, LeaseLost } from "./faults.js";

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
      const { reason } = signals.find(({ aborted }) => aborted) ?? {};
      if (!isOutOfReach(error)) throw error;
      if (reason instanceof LeaseLost) throw reason;
      if (reason !== undefined || performance.now() >= deadline) throw error;
    }
  }
}
