import { didYouMean } from "../../model/suggest.js";
import { UserError } from "../../model/user-error.js";

/** A cron expression in Airflow's dialect, spelt out as plain lists in croner's. */
export interface CronReading {
  /** A time matches when any of these does. */
  readonly patterns: readonly string[];
  /** The day of the month and the weekday must both match. Otherwise either will do. */
  readonly bothDayFields: boolean;
  readonly everyHour: boolean;
}

interface Field {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  /** The names of the values, from `min` up. */
  readonly words?: readonly string[];
}

const SECOND: Field = { name: "second", min: 0, max: 59 };
const MINUTE: Field = { name: "minute", min: 0, max: 59 };
const HOUR: Field = { name: "hour", min: 0, max: 23 };
const DAY: Field = { name: "day of the month", min: 1, max: 31 };
const MONTH: Field = {
  name: "month",
  min: 1,
  max: 12,
  words: ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
};
const WEEKDAY: Field = {
  name: "weekday",
  min: 0,
  max: 6,
  words: ["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
};
const YEAR: Field = { name: "year", min: 1970, max: 2099 };

const PRESETS: ReadonlyMap<string, string> = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@quarterly", "0 0 1 */3 *"],
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
]);

/** Enough to list every value of every field. */
const MAX_LENGTH = 2000;

/** Throws a `UserError` that names the fault. */
export function readCron(expression: string): CronReading {
  const [minute = "", hour = "", day = "", month = "", weekday = "", second = "0", year = "*"] =
    splitFields(expression);
  const minutes = readList(minute, MINUTE);
  const hours = readList(hour, HOUR);
  const days = readDays(day);
  const months = readList(month, MONTH);
  const weekdays = readWeekdays(weekday);
  const time = `${readList(second, SECOND)} ${minutes} ${hours}`;
  const years = year === "*" ? year : readList(year, YEAR);
  return {
    patterns: daysByMonth(days, months).map((date) => `${time} ${date} ${weekdays} ${years}`),
    bothDayFields: days.endsWith("W") || weekdays.includes("#"),
    everyHour: hours.length === 24,
  };
}

function splitFields(expression: string): string[] {
  if (expression.length > MAX_LENGTH) {
    throw new UserError(`A cron expression may have at most ${MAX_LENGTH} characters.`);
  }
  const text = expression.trim().toLowerCase();
  const fields = (PRESETS.get(text) ?? text).split(/\s+/).filter(Boolean);
  if (fields.length >= 5 && fields.length <= 7) return fields;
  if (/^@?[a-z]+$/.test(text)) {
    const suggestion = didYouMean(text, [...PRESETS.keys(), "@once", "@continuous"]);
    throw new UserError(`There is no preset "${text}".${suggestion}`);
  }
  throw new UserError(
    `A cron expression has five fields (minute, hour, day of the month, month, weekday), then optionally second and year; this has ${fields.length}.`,
  );
}

function readDays(text: string): string {
  const nearestWeekday = /^(?:(\d+)w|w(\d+))$/.exec(text);
  if (nearestWeekday) return `${readValue(nearestWeekday[1] ?? nearestWeekday[2] ?? "", DAY)}W`;
  if (text === "lw") throw new UserError("Write 31W for the last weekday of the month.");
  return readDayField(text, (item) => (item === "l" ? ["L"] : readItem(item, DAY)));
}

function readWeekdays(text: string): string {
  const weekdays = readDayField(text, readWeekday);
  const items = weekdays.split(",");
  if (weekdays.includes("#") && !items.every((item) => item.includes("#"))) {
    throw new UserError(`The weekday "${text}" mixes plain weekdays with # or L, which cron does not allow.`);
  }
  return weekdays;
}

function readWeekday(item: string): readonly (number | string)[] {
  const [, last] = /^l(\d+)$/.exec(item) ?? [];
  if (last) return [`${readValue(last, WEEKDAY)}#L`];
  const [, lastReversed] = /^(\d)#?l$/.exec(item) ?? [];
  if (lastReversed) throw new UserError(`Write L${lastReversed} for the last such weekday of the month.`);
  const [, weekdays, nth = ""] = /^([^#*/]+)#(.*)$/.exec(item) ?? [];
  if (!weekdays) return readItem(item, WEEKDAY);
  if (!/^[1-5]$/.test(nth)) throw new UserError(`In the weekday "${item}", # takes a number from 1 to 5.`);
  return readItem(weekdays, WEEKDAY).map((weekday) => `${weekday}#${nth}`);
}

/** Only a bare star leaves the choice to the other day field: `1-31` matches every day in its own right. */
function readDayField(text: string, read: (item: string) => readonly (number | string)[]): string {
  if (text === "?") return "*";
  const items = text.split(",");
  const values = new Set(items.flatMap(read));
  return items.includes("*") ? "*" : [...values].join(",");
}

/** In a month too short for `30W`, Airflow takes the last weekday, where croner would take none. */
function daysByMonth(days: string, months: readonly number[]): string[] {
  if (days === "31W") return [`LW ${months}`];
  if (!/^(29|30)W$/.test(days) || !months.includes(2)) return [`${days} ${months}`];
  return [`${days} ${months}`, "LW 2"];
}

function readList(text: string, field: Field): number[] {
  return [...new Set(text.split(",").flatMap((item) => readItem(item, field)))];
}

function readItem(item: string, field: Field): number[] {
  const match = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(item);
  if (!match) throw new UserError(`The ${field.name} "${item}" is not a value, a range or a step.`);
  const [, from, to, step] = match;
  if (Number(step) === 0) throw new UserError(`The ${field.name} "${item}" has a step of zero.`);
  const first = from === undefined ? field.min : readValue(from, field);
  if (from !== undefined && to === undefined && step === undefined) return [first];
  const last = to === undefined ? field.max : readRangeEnd(to, first, field);
  if (to !== undefined && first === last && to !== "l" && field !== YEAR) {
    throw new UserError(
      `The ${field.name} "${item}" means just ${from} to cron, but every ${field.name} to Airflow. Write ${from} or *.`,
    );
  }
  if (first > last && field === YEAR) throw new UserError(`The year "${item}" runs backwards.`);
  return stepThrough(first, last, Number(step ?? 1), field);
}

function readRangeEnd(text: string, first: number, field: Field): number {
  const isWholeWeek = field === WEEKDAY && first === 0 && text === "7";
  return isWholeWeek || (field === DAY && text === "l") ? field.max : readValue(text, field);
}

/** A range that ends below its start, such as `FRI-MON`, wraps round. */
function stepThrough(first: number, last: number, step: number, { min, max }: Field): number[] {
  const size = max - min + 1;
  const values: number[] = [];
  for (let value = first; value <= (last < first ? last + size : last); value += step) {
    values.push(value > max ? value - size : value);
  }
  return values;
}

function readValue(text: string, field: Field): number {
  const { name, min, max, words = [] } = field;
  if (words.includes(text)) return min + words.indexOf(text);
  const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
  if (field === WEEKDAY && value === 7) return 0;
  if (value >= min && value <= max) return value;
  const names = words.length > 0 ? `, or ${words[0]} to ${words.at(-1)}` : "";
  throw new UserError(`The ${name} must be ${min} to ${field === WEEKDAY ? 7 : max}${names}, not "${text}".`);
}
