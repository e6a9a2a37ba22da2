import { didYouMean } from "../../model/suggest.js";
import { fail } from "../error.js";
import { asInt, asNumber, computes, derived, isNone } from "../python/arguments.js";
import { type Callable, type Py, PyObject, plain } from "../python/types.js";
import {
  addMonths,
  DAY,
  daysInMonth,
  FIELD_NAMES,
  type Fields,
  HOUR,
  MINUTE,
  SECOND,
  timeOf,
  WEEK,
  WEEKDAYS,
  weekdayOf,
} from "./calendar.js";
import { Moment } from "./moment.js";
import { scaled, totalOf } from "./timedelta.js";

/** dateutil's `MO` to `SU`. `FR(-1)` is the last Friday. */
export class Weekday extends PyObject {
  readonly typeName = "weekday";
  override readonly call: Callable = computes("n", (nth) => new Weekday(this.index, asInt(nth) || 1));

  constructor(
    readonly index: number,
    readonly nth = 1,
  ) {
    super();
    if (index < 0 || index > 6) fail("A weekday is 0, for Monday, to 6.");
  }

  override repr(): string {
    return (WEEKDAYS[this.index] as string).slice(0, 2).toUpperCase();
  }

  /** The nth such day on or after the time, or on or before it when `nth` is negative. */
  from(clock: bigint): bigint {
    const direction = Math.sign(this.nth);
    const days = (((this.index - weekdayOf(clock)) * direction + 7) % 7) + (Math.abs(this.nth) - 1) * 7;
    return clock + BigInt(days * direction) * DAY;
  }
}

export class Relativedelta extends PyObject {
  readonly typeName = "relativedelta";

  constructor(
    readonly months: number,
    readonly micros: bigint,
    /** Fields that are set, not added. */
    readonly fixed: Partial<Fields>,
    readonly weekday?: Weekday,
  ) {
    super();
  }

  override repr(): string {
    fail("A relativedelta cannot be printed. Add it to a date.");
  }

  times(factor: bigint | number): Relativedelta {
    const months = Math.trunc(this.months * Number(factor));
    return new Relativedelta(months, scaled(this.micros, factor), this.fixed, this.weekday);
  }

  addTo(moment: Moment): Moment {
    const { day = moment.fields.day, ...others } = this.fixed;
    const moved = addMonths({ ...moment.fields, ...others }, this.months);
    const clock = timeOf({ ...moved, day: Math.min(day, daysInMonth(moved.year, moved.month)) });
    const hasTime = this.micros % DAY !== 0n || FIELD_NAMES.slice(3).some((name) => name in this.fixed);
    const type = moment.typeName === "date" && hasTime ? "datetime" : moment.typeName;
    const added = Moment.atClock(type, clock, moment.zone).plus(this.micros);
    return this.weekday ? added.plus(this.weekday.from(added.clock) - added.clock) : added;
  }
}

const UNITS = { weeks: WEEK, days: DAY, hours: HOUR, minutes: MINUTE, seconds: SECOND, microseconds: 1n };
const PARAMETERS = ["years", "months", ...Object.keys(UNITS), ...FIELD_NAMES, "weekday"];

export function wholeMonths(years: Py = 0n, months: Py = 0n): number {
  const amounts = [Number(asNumber(years)), Number(asNumber(months))] as const;
  return amounts.every(Number.isInteger)
    ? amounts[0] * 12 + amounts[1]
    : fail("Years and months must be whole.");
}

export const newRelativedelta = derived((args, keywords) => {
  if (args.length > 0) fail("relativedelta() takes only named arguments, such as months=1.");
  for (const name of keywords.keys()) {
    if (!PARAMETERS.includes(name))
      fail(`relativedelta() has no argument "${name}".${didYouMean(name, PARAMETERS)}`);
  }
  const given = FIELD_NAMES.filter((name) => !isNone(keywords.get(name) ?? null));
  const weekday = plain(keywords.get("weekday") ?? null);
  return new Relativedelta(
    wholeMonths(keywords.get("years"), keywords.get("months")),
    totalOf(
      Object.values(UNITS),
      Object.keys(UNITS).map((name) => keywords.get(name)),
    ),
    Object.fromEntries(given.map((name) => [name, asInt(keywords.get(name) as Py)])),
    weekday === null ? undefined : weekday instanceof Weekday ? weekday : new Weekday(asInt(weekday)),
  );
});
