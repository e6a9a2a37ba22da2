import { isStored, type Outcome, RETURN_VALUE } from "../../model/attempt.js";
import type { TaskRecord, TryRecord } from "../../model/records.js";
import { entriesOf, itemsOf } from "../../model/value.js";
import { kindOf } from "../items.js";

/** A task that keeps taking dagfleet down with it must not run for ever. */
const MAX_LOSSES = 3;

export const LOST_TRY = "the try was lost when dagfleet stopped";

export interface TryRules {
  readonly retries: number | undefined;
  readonly feedsExpansion: boolean;
  retryDelaySeconds(): number;
}

/** Returns the try that the new one replaces, if any. */
export function beginTry(record: TaskRecord, now: number): TryRecord | undefined {
  const replaced = record.state === "up_for_retry" ? { ...record, state: "failed" as const } : undefined;
  if (record.state !== "up_for_reschedule") {
    record.tries++;
    record.postponements = 0;
  }
  if (record.postponements === 0) record.startedAt = now;
  record.state = "running";
  record.endedAt = null;
  record.notBefore = null;
  record.error = null;
  record.outputs = null;
  return replaced;
}

export function endTry(record: TaskRecord, outcome: Outcome, rules: TryRules, now: number): void {
  record.endedAt = now;
  switch (outcome.kind) {
    case "success": {
      const error = rules.feedsExpansion ? whyNotMappable(outcome) : undefined;
      if (error) fail(record, { kind: "failed", error }, rules, now);
      else succeed(record, outcome);
      break;
    }
    case "skipped":
      record.state = "skipped";
      record.error = outcome.reason || null;
      if (outcome.wholeLane) record.steering = { skip: "lane" };
      break;
    case "failed":
      fail(record, outcome, rules, now);
      break;
    case "postponed":
      record.state = "up_for_reschedule";
      record.postponements++;
      record.notBefore = now + Math.ceil(outcome.seconds * 1000);
      break;
    case "unstarted":
      record.state = "up_for_reschedule";
      break;
    case "lost":
      lose(record, rules, now);
  }
}

function succeed(record: TaskRecord, outcome: Extract<Outcome, { kind: "success" }>): void {
  record.state = "success";
  record.outputs = outcome.outputs ?? null;
  record.multipleOutputs = outcome.multipleOutputs === true;
  record.steering = outcome.steering ?? null;
  record.key = outcome.label ?? record.key;
}

function fail(
  record: TaskRecord,
  outcome: Extract<Outcome, { kind: "failed" }>,
  rules: TryRules,
  now: number,
): void {
  const retries = !outcome.final && record.tries - record.freeTries <= (rules.retries ?? 0);
  record.state = retries ? "up_for_retry" : "failed";
  record.error = outcome.error;
  record.outputs = outcome.outputs ?? null;
  if (retries) record.notBefore = now + Math.ceil(rules.retryDelaySeconds() * 1000);
}

function lose(record: TaskRecord, rules: TryRules, now: number): void {
  if (rules.retries === 0 || record.losses >= MAX_LOSSES) {
    fail(record, { kind: "failed", error: LOST_TRY }, rules, now);
    return;
  }
  record.state = "up_for_retry";
  record.error = LOST_TRY;
  record.losses++;
  record.freeTries++;
  record.notBefore = now;
}

/** As in Airflow the producer fails, not what is mapped over it, so that a retry can mend the list. */
function whyNotMappable({ outputs }: Extract<Outcome, { kind: "success" }>): string | undefined {
  const result = outputs?.[RETURN_VALUE] ?? null;
  if (isStored(result) ? result.iterable : (itemsOf(result) ?? entriesOf(result))) return undefined;
  const kind = isStored(result) ? "a single value" : kindOf(result);
  return `other tasks are mapped over this result, so it must be a list or a mapping, but it is ${kind}`;
}
