import { fail } from "../error.js";
import { asInt, asString, computes, isNone } from "../python/arguments.js";
import { isTrue } from "../python/compare.js";
import { abs } from "../python/numbers.js";
import type { Callable, Py } from "../python/types.js";
import {
  addMonths,
  DAY,
  daysInMonth,
  HOUR,
  MIDNIGHT,
  MINUTE,
  modulo,
  SECOND,
  timeOf,
  WEEK,
  weekdayOf,
} from "./calendar.js";
import { asMoment, Moment, runTime } from "./moment.js";
import { Weekday, wholeMonths } from "./relativedelta.js";
import { formatTokens } from "./strftime.js";
import { Timedelta, totalOf } from "./timedelta.js";
import { asZone, UTC } from "./zone.js";

/** Days and longer units follow the calendar. Hours and shorter ones, by themselves, are elapsed time. */
function moves(direction: 1 | -1): Callable {
  const signature = "self years? months? weeks? days? hours? minutes? seconds? microseconds?";
  return computes(signature, (self, years, months, ...amounts) => {
    const moment = asMoment(self);
    const monthCount = wholeMonths(years, months) * direction;
    const micros = totalOf([WEEK, DAY, HOUR, MINUTE, SECOND, 1n], amounts) * BigInt(direction);
    if (monthCount === 0 && totalOf([WEEK, DAY], amounts) === 0n) return moment.plus(micros);
    return moment.withClock(timeOf(addMonths(moment.fields, monthCount)) + micros);
  });
}

const FIXED_UNITS = new Map(Object.entries({ second: SECOND, minute: MINUTE, hour: HOUR, day: DAY }));
const MONTHS_IN = new Map(Object.entries({ month: 1, quarter: 3, year: 12 }));

/** The first and the last microsecond, on the clock, of the unit that a moment lies in. */
function spanOf({ clock, fields }: Moment, unit: string): readonly [bigint, bigint] {
  const months = MONTHS_IN.get(unit);
  if (months) {
    const month = fields.month - ((fields.month - 1) % months);
    const last = { month: month + months - 1, day: daysInMonth(fields.year, month + months - 1) };
    return [
      timeOf({ ...fields, ...MIDNIGHT, month, day: 1 }),
      timeOf({ ...fields, ...MIDNIGHT, ...last }) + DAY - 1n,
    ];
  }
  const length = unit === "week" ? WEEK : FIXED_UNITS.get(unit);
  if (!length) fail(`"${unit}" is no unit. Use second, minute, hour, day, week, month, quarter or year.`);
  const start =
    clock - (unit === "week" ? modulo(clock, DAY) + BigInt(weekdayOf(clock)) * DAY : modulo(clock, length));
  return [start, start + length - 1n];
}

function edge(side: 0 | 1): Callable {
  return computes("self unit", (self, unit) => {
    const moment = asMoment(self);
    const clock = spanOf(moment, asString(unit))[side];
    // Within a repeated hour, the moment stays in its own pass through it.
    const near = Moment.atInstant(moment.typeName, clock - moment.offset, moment.zone);
    return near.clock === clock ? near : moment.withClock(clock);
  });
}

function edgeDay(side: 0 | 1): Callable {
  return computes("self unit day_of_week?", (self, unit, weekday = null) => {
    const clock = spanOf(asMoment(self), asString(unit))[side];
    const day = clock - modulo(clock, DAY);
    return asMoment(self).withClock(
      isNone(weekday) ? day : new Weekday(asInt(weekday), side ? -1 : 1).from(day),
    );
  });
}

function seeks(direction: 1 | -1): Callable {
  return computes("self day_of_week? keep_time?", (self, weekday = null, keepsTime = false) => {
    const { clock } = asMoment(self);
    const sought = new Weekday(isNone(weekday) ? weekdayOf(clock) : asInt(weekday), direction);
    const start = isTrue(keepsTime) ? clock : clock - modulo(clock, DAY);
    return asMoment(self).withClock(sought.from(start + BigInt(direction) * DAY));
  });
}

function prints(format: string): Callable {
  return computes("self", (self) => formatTokens(asMoment(self), format));
}

function sets(self: Py, names: readonly string[], values: readonly Py[]): Moment {
  return asMoment(self).withFields(
    Object.fromEntries(names.map((name, index) => [name, asInt(values[index] ?? 0n)])),
  );
}

const inTimezone = computes("self tz", (self, zone) => {
  const moment = asMoment(self);
  return moment.zone
    ? Moment.atInstant(moment.typeName, moment.instant, asZone(zone))
    : Moment.atClock(moment.typeName, moment.clock, asZone(zone));
});

export const PENDULUM_METHODS = {
  add: moves(1),
  subtract: moves(-1),
  start_of: edge(0),
  end_of: edge(1),
  first_of: edgeDay(0),
  last_of: edgeDay(1),
  next: seeks(1),
  previous: seeks(-1),
  on: computes("self year month day", (self, ...values) => sets(self, ["year", "month", "day"], values)),
  at: computes("self hour minute? second? microsecond?", (self, ...values) =>
    sets(self, Object.keys(MIDNIGHT), values),
  ),
  in_timezone: inTimezone,
  in_tz: inTimezone,
  naive: computes("self", (self) => new Moment(asMoment(self).typeName, asMoment(self).clock)),
  diff: computes("self dt? abs?", (self, other = null, isAbsolute = true) => {
    const micros = (isNone(other) ? runTime(Date.now()) : asMoment(other)).instant - asMoment(self).instant;
    return new Timedelta(isTrue(isAbsolute) ? abs(micros) : micros);
  }),
  is_leap_year: computes("self", (self) => daysInMonth(asMoment(self).fields.year, 2) === 29),
  format: computes("self fmt", (self, format) => formatTokens(asMoment(self), asString(format))),
  to_date_string: prints("YYYY-MM-DD"),
  to_time_string: prints("HH:mm:ss"),
  to_datetime_string: prints("YYYY-MM-DD HH:mm:ss"),
  to_formatted_date_string: prints("MMM DD, YYYY"),
  to_day_datetime_string: prints("ddd, MMM D, YYYY h:mm A"),
  to_atom_string: prints("YYYY-MM-DDTHH:mm:ssZ"),
  to_w3c_string: prints("YYYY-MM-DDTHH:mm:ssZ"),
  to_rfc2822_string: prints("ddd, DD MMM YYYY HH:mm:ss ZZ"),
  to_rfc3339_string: computes("self", (self) => asMoment(self).isoformat()),
  to_iso8601_string: computes("self", (self) => {
    const moment = asMoment(self);
    return moment.zone === UTC ? moment.isoformat().replace("+00:00", "Z") : moment.isoformat();
  }),
};
