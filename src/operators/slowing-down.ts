import type { Attempt } from "../model/attempt.js";
import type { OperatorSignature } from "./signature.js";

const MOST_TIMES = 1000;
const LONGEST_MS = 86_400_000;

/** A service may refuse for good, so a try that keeps slowing down fails in the end. A sensor has its `timeout`. */
export function whyNotSlowDown({ postponed }: Attempt, operator?: OperatorSignature): string | undefined {
  if (!postponed || operator?.parameters.timeout) return undefined;
  if (postponed.count < MOST_TIMES && Date.now() - postponed.since < LONGEST_MS) return undefined;
  return "The task asked to slow down again, but a try may do so only 1,000 times, and for a day";
}
