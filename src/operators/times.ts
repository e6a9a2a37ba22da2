import { printJson } from "../model/json.js";
import { UserError } from "../model/user-error.js";
import { type TaggedScalar, tagOf, type Value } from "../model/value.js";
import type { Verdict, Work } from "./operator.js";
import { Sensing } from "./sensing.js";

/** The ISO text of a date, a time or a datetime, however it was given. */
export function isoText(value: unknown): string {
  if (typeof value === "string") return value.trim();
  return ["date", "time", "datetime"].includes(tagOf(value) ?? "")
    ? String((value as TaggedScalar).v)
    : printJson(value as Value);
}

/** One with no offset is in `zone`. */
export async function instantOf(value: unknown, name: string, zone = "UTC"): Promise<number> {
  const { DateTime } = await import("luxon");
  const text = isoText(value);
  const time = DateTime.fromISO(text.replace(" ", "T"), { zone, locale: "en-US" });
  if (time.isValid && /^\d{4}-?\d\d-?\d\d/.test(text)) return time.toMillis();
  throw new UserError(
    `${name} must be a date and time, as in 2026-03-15T06:00:00Z, not ${JSON.stringify(text)}`,
  );
}

/** The engine wakes the task when the time comes, so it holds no worker in any mode. */
export function waitUntil(work: Work, time: number): Verdict {
  const seconds = (time - Date.now()) / 1000;
  if (seconds <= 0) return { kind: "success" };
  work.note(`Waiting until ${new Date(time).toISOString()}`);
  return new Sensing(work).postpone(seconds);
}
