import { readDate as readDay } from "../../core/dates.js";
import { durationFault, parseDuration } from "../../core/duration.js";
import { Fault } from "../../core/reading.js";
import type { DateBound } from "../../model/schedule.js";
import { dateOfObject, isDateObject, isTimedelta, timedeltaSeconds } from "../dag-factory/time-objects.js";
import { objectOf } from "../dag-factory/typed-object.js";
import { writtenAs } from "../keys/spelling.js";
import { type Field, withValue } from "../scope.js";
import { describeNode, type Scalar } from "../yaml/index.js";
import { mismatch } from "./basic.js";
import { resolveGiven } from "./resolve.js";
import { instantAt } from "./zone.js";

/** Longer ones cannot be added to a date. */
export const LONGEST_SECONDS = 1000 * 365 * 86_400;
const ONLY_OBJECTS_THERE = /^(execution_timeout|dagrun_timeout)$/;

/** Seconds, from a number, text such as `5m`, or a `timedelta`. */
export function readDuration(field: Field | undefined, { signed = false } = {}): number | undefined {
  const node = resolveGiven(field);
  if (!field || !node) return undefined;
  const object = objectOf(withValue(field, node));
  let seconds: number | undefined;
  if (object && isTimedelta(object)) seconds = timedeltaSeconds(object);
  else if (node.kind === "scalar") seconds = secondsOf(node, field);
  else return mismatch(field, node, "a duration", "Write seconds, or something like 5m or 2 hours.");
  if (seconds === undefined || (Math.abs(seconds) <= LONGEST_SECONDS && (signed || seconds >= 0)))
    return seconds;
  return field.scope.pass.error(node, `"${field.name}" cannot be ${seconds < 0 ? "negative" : "so long"}.`);
}

function secondsOf(scalar: Scalar, { name, key, scope }: Field): number | undefined {
  const unsigned = scalar.text.trim().replace(/^-/, "");
  const seconds = parseDuration(unsigned.replace(/(?<=\d)_(?=\d)/g, ""));
  if (seconds === undefined) {
    return scope.pass.error(scalar, `"${name}": ${describeNode(scalar)} ${durationFault(unsigned)}.`);
  }
  const isNumber = /^[\d._]+$/.test(unsigned);
  if (name !== "execution_delta" && (!isNumber || ONLY_OBJECTS_THERE.test(writtenAs(key)))) {
    scope.pass.differs(
      scalar,
      `dag-factory cannot read ${scalar.text} as "${name}".`,
      "It takes a datetime.timedelta object.",
    );
  }
  return scalar.text.trim().startsWith("-") ? -seconds : seconds;
}

const ISO_DAY = /^\d{4}-\d\d-\d\d$/;
const WITH_TIME =
  /^(.{6,30}?)(?:T|,? +)(\d\d?):([0-5]\d)(?::([0-5]\d)(\.\d+)?)? *(Z|UTC|([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?)?$/i;
const RELATIVE = /^(\d.*[a-z])(?: ago)?$/i;

/** A date or a time in `zone`, unless it has an offset of its own; or a time counted back, such as `2 days`. */
export function readDate(field: Field | undefined, zone: string): DateBound | undefined {
  const node = resolveGiven(field);
  if (!field || !node) return undefined;
  const object = objectOf(withValue(field, node));
  if (object && isDateObject(object)) return dateOfObject(object, zone);
  if (node.kind !== "scalar") return mismatch(field, node, "a date", "Write it like 2025-12-31.");
  const text = node.text.trim();
  const back = RELATIVE.test(text) ? parseDuration(text.replace(/ ago$/i, "")) : undefined;
  if (back === undefined || back > LONGEST_SECONDS) return absoluteDate(text, node, field, zone);
  field.scope.pass.warning(
    node,
    `"${field.name}" is counted back from the last midnight, so the date moves every day.`,
    "A fixed date makes runs repeatable.",
  );
  if (!/^\d+ ?(second|minute|hour|day)s?$/.test(text)) {
    field.scope.pass.differs(node, "dag-factory reads only one number of days, hours, minutes or seconds.");
  }
  return { secondsBeforeMidnight: back };
}

function absoluteDate(text: string, at: Scalar, { name, scope }: Field, zone: string): string | undefined {
  const [
    ,
    dayText = text,
    hour = "0",
    minute = "00",
    second = "00",
    fraction = "",
    offset,
    sign,
    hours,
    minutes,
  ] = WITH_TIME.exec(text) ?? [];
  const day = Number(hour) > 23 ? new Fault("has no such hour") : readDay(dayText);
  if (day instanceof Fault) return scope.pass.error(at, `"${name}": ${describeNode(at)} ${day.reason}.`);
  if (!ISO_DAY.test(dayText)) scope.pass.differs(at, "dag-factory may not read this date.", `Write ${day}.`);
  const wall = `${day}T${hour.padStart(2, "0")}:${minute}:${second}${fraction.slice(0, 4)}`;
  if (!offset) return instantAt(wall, zone);
  const instant = new Date(
    `${wall}${sign ?? "+"}${(hours ?? "").padStart(2, "0")}:${minutes ?? "00"}`,
  ).toISOString();
  if (instant !== instantAt(wall, zone)) {
    scope.pass.differs(at, `This date's offset is honoured, but dag-factory reads the time as ${zone}.`);
  }
  return instant;
}
