import type { DateBound, Period } from "../../model/schedule.js";
import type { Value } from "../../model/value.js";
import { readInteger, readNumber } from "../read/basic.js";
import { instantAt, readZone } from "../read/zone.js";
import type { Field } from "../scope.js";
import { withValue } from "../scope.js";
import { objectOf, type TypedObject } from "./typed-object.js";

const DAY = 86_400;
/** In the order in which `timedelta` takes them. */
const SECONDS_IN: Readonly<Record<string, number>> = {
  days: DAY,
  seconds: 1,
  microseconds: 1e-6,
  milliseconds: 1e-3,
  minutes: 60,
  hours: 3600,
  weeks: 7 * DAY,
};
const CALENDAR_UNITS = ["years", "months", "weeks", "days", "hours", "minutes", "seconds", "microseconds"];
const DATE_PARTS = ["year", "month", "day", "hour", "minute", "second", "microsecond"];

export function isTimedelta({ type }: TypedObject): boolean {
  return /^(datetime\.timedelta|pendulum\.[dD]uration)$/.test(type);
}

export function timedeltaSeconds(object: TypedObject): number {
  let seconds = 0;
  for (const [unit, count] of object.bind(Object.keys(SECONDS_IN))) {
    seconds += (readNumber(count) ?? 0) * (Object.hasOwn(SECONDS_IN, unit) ? (SECONDS_IN[unit] ?? 0) : 0);
  }
  return Number(seconds.toFixed(6));
}

/** Undefined for anything else, and for a `relativedelta` that sets a field (`hour`) instead of adding to it. */
export function periodOf(object: TypedObject): Period | undefined {
  if (isTimedelta(object)) return { seconds: timedeltaSeconds(object) };
  const addsOnly =
    object.args.length === 0 && [...object.kwargs.keys()].every((key) => CALENDAR_UNITS.includes(key));
  if (object.name !== "relativedelta" || !addsOnly) return undefined;
  const whole = (unit: string): number => readInteger(object.kwargs.get(unit), 0) ?? 0;
  const clock = (unit: string): number =>
    (readNumber(object.kwargs.get(unit)) ?? 0) * (SECONDS_IN[unit] ?? 0);
  const months = whole("years") * 12 + whole("months");
  const days = whole("weeks") * 7 + whole("days");
  const seconds = clock("hours") + clock("minutes") + clock("seconds") + clock("microseconds");
  return { ...(months && { months }), ...(days && { days }), ...(seconds && { seconds }) };
}

export function isDateObject({ type }: TypedObject): boolean {
  return /^(datetime|pendulum)\.date(time)?$|^airflow\.utils\.(timezone\.datetime|dates\.days_ago)$/i.test(
    type,
  );
}

/** The date of an object for which `isDateObject` holds, in its own zone or else in `zone`. */
export function dateOfObject(object: TypedObject, zone: string): DateBound | undefined {
  if (object.name === "days_ago") {
    return { secondsBeforeMidnight: (readInteger(object.bind(["n"]).get("n"), 0) ?? 0) * DAY };
  }
  const bound = object.bind([...DATE_PARTS, "tzinfo", "tz"]);
  const wall = wallTimeOf(object, bound);
  const ownZone = readZoneObject(bound.get("tzinfo") ?? bound.get("tz"));
  return wall && instantAt(wall, ownZone ?? zone);
}

/** ISO 8601, with no offset. */
export function wallTimeOf(object: TypedObject, bound: ReadonlyMap<string, Field>): string | undefined {
  const { value, scope } = object.field;
  const parts = DATE_PARTS.map((part, index) =>
    bound.has(part) ? readInteger(bound.get(part), 0) : index < 3 ? -1 : 0,
  );
  if (parts.includes(undefined)) return undefined;
  const [year, month, day, hour, minute, second, micros] = parts.map((part, index) =>
    String(part).padStart([4, 2, 2, 2, 2, 2, 6][index] ?? 0, "0"),
  );
  const wall = `${year}-${month}-${day}T${hour}:${minute}:${second}`;
  const time = new Date(`${wall}Z`);
  if (Number.isNaN(time.getTime()) || !time.toISOString().startsWith(wall) || micros?.length !== 6) {
    return scope.pass.error(value, `This ${object.name} is no date: it needs a real year, month and day.`);
  }
  return Number(micros) ? `${wall}.${micros}` : wall;
}

/** A zone's name, bare or inside an object such as `zoneinfo.ZoneInfo` or `pendulum.timezone`. */
export function readZoneObject(field: Field | undefined): string | undefined {
  if (!field) return undefined;
  if (/\.utc$/i.test(field.value.tag ?? "")) return "UTC";
  const object = objectOf(field);
  const name = object && (object.args[0] ?? [...object.kwargs.values()][0]);
  if (object && !name) {
    return field.scope.pass.error(field.value, `"${field.name}" needs the name of a time zone.`);
  }
  return readZone(name ? withValue(field, name.value) : field);
}

/** An object in an argument that is plain data, and needs no Python to be built. */
export function dataOfObject(object: TypedObject): Value | undefined {
  const parts = [...object.args, ...object.kwargs.values()];
  if (!parts.every(({ value }) => value.kind === "scalar" && !/[${]/.test(value.text))) return undefined;
  if (object.type === "datetime.timedelta") return timedeltaOf(timedeltaSeconds(object));
  if (!/^datetime\.date(time)?$/.test(object.type) || object.kwargs.has("tzinfo")) return undefined;
  const wall = wallTimeOf(object, object.bind(DATE_PARTS.slice(0, object.name === "date" ? 3 : undefined)));
  if (wall === undefined) return undefined;
  return object.name === "date" ? { $: "date", v: wall.slice(0, 10) } : { $: "datetime", v: wall };
}

export function timedeltaOf(seconds: number): Value {
  const whole = Math.floor(seconds);
  const days = Math.floor(whole / DAY);
  return { $: "timedelta", v: [days, whole - days * DAY, Math.round((seconds - whole) * 1e6)] };
}
