import { consensus, Fault, plainText } from "./reading.js";

export type DateOrder = "day-first" | "month-first" | "mixed";

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const LONGEST_TEXT = 80;
const TIME = /(?:t|,? )(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?) ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$/;
const MIDNIGHT = /^(00?(:00)+([.,]0+)?|12(:00)+ ?am)$/;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;

// Days that every month has, which most cells are and which need no more checking.
const ISO = /^[1-9]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$/;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)$/;
const YEAR_LAST = /^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})$/;
const NAMED_MONTH = [
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,9})\.?,?[-/ ]?(?<year>\d{4})$/,
  /^(?<month>[a-z]{3,9})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?<year>\d{4})$/,
  /^(?<year>\d{4})[-/ ](?<month>[a-z]{3,9})[-/ ](?<day>\d\d?)$/,
];
const SHORT_YEAR = /^\w{1,9}[-/. ]\w{1,9},?[-/. ]\d\d$/;

/** The order of day and month that a column proves, as `31/12/2025` does. */
export function dateOrderOf(cells: Iterable<unknown>): DateOrder | undefined {
  return consensus(cells, (text) => {
    if (ISO.test(text)) return undefined;
    const readings = bothReadings(splitTime(text).day);
    if (!readings?.dayFirst === !readings?.monthFirst) return undefined;
    return readings?.dayFirst ? "day-first" : "month-first";
  });
}

export function readDate(text: string, order?: DateOrder): string | Fault {
  if (ISO.test(text)) return text;
  const { day, time } = splitTime(text);
  const date = readDay(day, order);
  if (date instanceof Fault || time === undefined || MIDNIGHT.test(time)) return date;
  return new Fault(`has a time of day, which a date would lose: write ${date}`);
}

function splitTime(text: string): { day: string; time?: string } {
  if (text.length > LONGEST_TEXT) return { day: "" };
  const typed = plainText(text).toLowerCase().replace(/\s+/g, " ").replace(WEEKDAY, "");
  const time = typed.includes(":") ? TIME.exec(typed) : null;
  return time ? { day: typed.slice(0, time.index), time: time[1] } : { day: typed };
}

function readDay(text: string, order: DateOrder | undefined): string | Fault {
  const noSuchDay = new Fault("is not a day of the calendar");
  const numbers = YEAR_FIRST.exec(text) ?? COMPACT.exec(text);
  if (numbers) return isoDate(Number(numbers[1]), Number(numbers[2]), Number(numbers[3])) ?? noSuchDay;

  const readings = bothReadings(text);
  if (readings) {
    const { dayFirst, monthFirst } = readings;
    if (!dayFirst || !monthFirst || dayFirst === monthFirst) return dayFirst ?? monthFirst ?? noSuchDay;
    // No country puts the month first between dots.
    if (order === "day-first" || (order === undefined && text.includes("."))) return dayFirst;
    if (order === "month-first") return monthFirst;
    const cause = order === "mixed" ? ", as the column has dates in both orders" : "";
    return new Fault(`could be day first or month first${cause}: write ${dayFirst} or ${monthFirst}`);
  }

  for (const spelling of NAMED_MONTH) {
    const { year, month = "?", day } = spelling.exec(text)?.groups ?? {};
    const index = MONTHS.findIndex((name) => name.startsWith(month));
    if (index >= 0) return isoDate(Number(year), index + 1, Number(day)) ?? noSuchDay;
  }
  if (SHORT_YEAR.test(text)) return new Fault("has no four-digit year: write the date like 2025-12-31");
  if (/^\d{5}(\.\d+)?$/.test(text)) {
    return new Fault("looks like a spreadsheet's day number: format the column as dates, like 2025-12-31");
  }
  return new Fault("is not a date: write it like 2025-12-31");
}

function bothReadings(text: string): { dayFirst?: string; monthFirst?: string } | undefined {
  const match = YEAR_LAST.exec(text);
  if (!match) return undefined;
  const [first, second, year] = [Number(match[1]), Number(match[2]), Number(match[3])];
  return { dayFirst: isoDate(year, second, first), monthFirst: isoDate(year, first, second) };
}

function isoDate(year: number, month: number, day: number): string | undefined {
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
  if (year < 1 || day < 1 || day > days) return undefined;
  return `${pad(year, 4)}-${pad(month, 2)}-${pad(day, 2)}`;
}

function pad(number: number, width: number): string {
  return String(number).padStart(width, "0");
}
