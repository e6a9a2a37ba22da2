import { fail } from "../error.js";
import { floorDivide } from "../python/numbers.js";

/** Times and lengths of time are microseconds, and times count from 1970. */
export const SECOND = 1_000_000n;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;
export const DAY = 24n * HOUR;
export const WEEK = 7n * DAY;

export const MONTHS =
  "January February March April May June July August September October November December".split(" ");
export const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

export const FIELD_NAMES = ["year", "month", "day", "hour", "minute", "second", "microsecond"] as const;
export type Fields = Readonly<Record<(typeof FIELD_NAMES)[number], number>>;

export const MIDNIGHT = { hour: 0, minute: 0, second: 0, microsecond: 0 };

const FIRST = -62_135_596_800n * SECOND;
const PAST_LAST = 253_402_300_800n * SECOND;

export function modulo(value: bigint, unit: bigint): bigint {
  return value - floorDivide(value, unit) * unit;
}

export function fieldsOf(time: bigint): Fields {
  if (time < FIRST || time >= PAST_LAST) fail("The date is outside the years 1 to 9999.");
  const date = new Date(Number(floorDivide(time, SECOND)) * 1000);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    microsecond: Number(modulo(time, SECOND)),
  };
}

// `Date.UTC` would read the years below 100 as 19xx.
function midnightMs(year: number, month: number, day: number): number {
  return new Date(0).setUTCFullYear(year, month - 1, day);
}

export function daysInMonth(year: number, month: number): number {
  return new Date(midnightMs(year, month + 1, 0)).getUTCDate();
}

export function timeOf(fields: Fields): bigint {
  const { year, month, day, hour, minute, second, microsecond } = fields;
  const most = [9999, 12, daysInMonth(year, month), 23, 59, 59, 999_999];
  for (const [index, name] of FIELD_NAMES.entries()) {
    const isValid = fields[name] >= (index < 3 ? 1 : 0) && fields[name] <= (most[index] as number);
    if (!isValid) fail(`The ${name} ${fields[name]} is out of range.`);
  }
  const seconds = midnightMs(year, month, day) / 1000 + hour * 3600 + minute * 60 + second;
  return BigInt(seconds) * SECOND + BigInt(microsecond);
}

/** The same day so many months on, or the last day of a shorter month. */
export function addMonths(fields: Fields, months: number): Fields {
  const index = fields.year * 12 + fields.month - 1 + months;
  const year = Math.floor(index / 12);
  const month = index - year * 12 + 1;
  return { ...fields, year, month, day: Math.min(fields.day, daysInMonth(year, month)) };
}

/** Monday is 0. */
export function weekdayOf(time: bigint): number {
  return Number(modulo(floorDivide(time, DAY) + 3n, 7n));
}

export function dayOfYear({ year, month, day }: Fields): number {
  return (midnightMs(year, month, day) - midnightMs(year, 1, 0)) / 86_400_000;
}

/** An ISO week belongs to the year that holds its Thursday. */
export function isoWeekOf(time: bigint): { year: number; week: number } {
  const thursday = fieldsOf(time + BigInt(3 - weekdayOf(time)) * DAY);
  return { year: thursday.year, week: Math.ceil(dayOfYear(thursday) / 7) };
}

export function digits(value: number | bigint, width = 2): string {
  return String(value).padStart(width, "0");
}
