import { createHash } from "node:crypto";

/** Airflow's `max_task_retry_delay`. */
const LONGEST_BACKOFF_SECONDS = 86_400;

export interface FailedTry {
  readonly dagId: string;
  readonly taskId: string;
  readonly logicalDate: number;
  readonly tryNumber: number;
  /** Lanes that fail together should not all come back in the same second. */
  readonly laneKey?: string | null;
}

export interface RetryPolicy {
  readonly retryDelaySeconds: number;
  readonly maxRetryDelaySeconds?: number;
  readonly exponentialBackoff?: boolean;
}

/** Airflow's delay to the second: the jitter is a hash, so a run waits the same wherever it runs. */
export function retryDelaySeconds(policy: RetryPolicy, failed: FailedTry): number {
  if (!policy.exponentialBackoff) return policy.retryDelaySeconds;
  const cap = Math.min(LONGEST_BACKOFF_SECONDS, policy.maxRetryDelaySeconds || Infinity);
  const base = Math.max(1, Math.ceil(policy.retryDelaySeconds * 2 ** Math.min(failed.tryNumber - 1, 64)));
  if (base >= cap) return cap;
  const parts = [failed.dagId, failed.taskId, pythonTime(failed.logicalDate), failed.tryNumber];
  if (failed.laneKey) parts.push(failed.laneKey);
  const hash = BigInt(`0x${createHash("sha1").update(parts.join("#")).digest("hex")}`);
  return Math.min(cap, base + Number(hash % BigInt(base)));
}

function pythonTime(time: number): string {
  return new Date(time).toISOString().replace("T", " ").replace("Z", "000+00:00").replace(".000000", "");
}
