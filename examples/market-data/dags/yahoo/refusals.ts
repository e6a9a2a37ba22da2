import { SlowDown, type TaskContext } from "dagfleet";
import type { Answer } from "../http.ts";
import { minutes } from "../settings.ts";

/** Yahoo may give prices and yet refuse profiles for good, so each has its own record. */
type Service = "prices" | "profiles";

/** A spell of nothing but 429s, in epoch milliseconds. */
interface Refusals {
  since: number;
  /** The end of the last pause. */
  until: number;
}

/** A spell that nobody has added to for this long was an earlier run's. */
const FORGOTTEN_MS = 3_600_000;

const variableOf = (service: Service): string => `yahoo_refused_${service}`;

/**
 * A 429 says nothing of the ticker, so it pauses the shared rate limit and costs no try. But Yahoo also refuses
 * some clients for good, so after half an hour of nothing else it becomes an ordinary failure.
 */
export async function backOff(service: Service, answer: Answer, { variables }: TaskContext): Promise<never> {
  const now = Date.now();
  const asked = Number(answer.headers.get("retry-after"));
  const seconds = asked > 0 ? asked : minutes(1);
  const known: Refusals | null = JSON.parse((await variables.get(variableOf(service))) ?? "null");
  const since = known && now < known.until + FORGOTTEN_MS ? known.since : now;
  await variables.set(variableOf(service), JSON.stringify({ since, until: now + seconds * 1000 }));
  if (now - since > minutes(30) * 1000) throw new Error("Yahoo keeps answering 429, Too Many Requests");
  throw new SlowDown(seconds);
}

export async function forgetRefusals(service: Service, { variables }: TaskContext): Promise<void> {
  if ((await variables.get(variableOf(service))) !== undefined) await variables.delete(variableOf(service));
}
