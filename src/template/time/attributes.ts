import { asInt, asString, computes, isNone, library } from "../python/arguments.js";
import { floorDivide } from "../python/numbers.js";
import { members, methodOf } from "../python/objects.js";
import { type Callable, Collection, type Py } from "../python/types.js";
import {
  DAY,
  dayOfYear,
  daysInMonth,
  FIELD_NAMES,
  type Fields,
  isoWeekOf,
  SECOND,
  timeOf,
  weekdayOf,
} from "./calendar.js";
import { asMoment, Moment } from "./moment.js";
import { PENDULUM_METHODS } from "./pendulum.js";
import { strftime } from "./strftime.js";
import { Timedelta } from "./timedelta.js";
import { asZone, UTC, type Zone } from "./zone.js";

const DAYS_BEFORE_1970 = 719_163n;

const timestamp = ({ instant }: Moment): number => Number(instant) / 1e6;
const zoneOf = ({ zone }: Moment): Py => zone ?? null;

const PROPERTIES = members<Moment>({
  ...Object.fromEntries(FIELD_NAMES.map((name) => [name, ({ fields }: Moment) => BigInt(fields[name])])),
  tzinfo: zoneOf,
  tz: zoneOf,
  timezone: zoneOf,
  timezone_name: ({ zone }) => zone?.name ?? null,
  offset: ({ zone, offset }) => (zone ? offset / SECOND : null),
  offset_hours: ({ zone, offset }) => (zone ? Number(offset) / 36e8 : null),
  int_timestamp: ({ instant }) => floorDivide(instant, SECOND),
  float_timestamp: timestamp,
  quarter: ({ fields }) => BigInt(Math.ceil(fields.month / 3)),
  day_of_week: ({ clock }) => BigInt(weekdayOf(clock)),
  day_of_year: ({ fields }) => BigInt(dayOfYear(fields)),
  week_of_year: ({ clock }) => BigInt(isoWeekOf(clock).week),
  days_in_month: ({ fields }) => BigInt(daysInMonth(fields.year, fields.month)),
});

function gives(result: (moment: Moment) => Py): Callable {
  return computes("self", (self) => result(asMoment(self)));
}

/** The fields that were given, from arguments in the order of `FIELD_NAMES`. */
export function givenFields(values: readonly (Py | undefined)[]): Partial<Fields> {
  return Object.fromEntries(
    FIELD_NAMES.flatMap((name, index) =>
      isNone(values[index] ?? null) ? [] : [[name, asInt(values[index] as Py)]],
    ),
  );
}

export function optionalZone(given: Py): Zone | undefined {
  return isNone(given) ? undefined : asZone(given);
}

function replaces(zoneParameter: string): Callable {
  return computes(`self ${FIELD_NAMES.join("? ")}? ${zoneParameter}?`, (self, ...values) => {
    const { typeName, fields, zone } = asMoment(self);
    const given = values[FIELD_NAMES.length];
    const clock = timeOf({ ...fields, ...givenFields(values) });
    return Moment.atClock(typeName, clock, given === undefined ? zone : optionalZone(given));
  });
}

const METHODS = library({
  ...PENDULUM_METHODS,
  strftime: computes("self format", (self, format) => strftime(asMoment(self), asString(format))),
  isoformat: computes("self sep? timespec?", (self, separator = "T", timespec = "auto") =>
    asMoment(self).isoformat(asString(separator), asString(timespec)),
  ),
  ctime: gives((moment) => strftime(moment, "%c")),
  replace: replaces("tzinfo"),
  set: replaces("tz"),
  astimezone: computes("self tz?", (self, zone = null) =>
    Moment.atInstant(asMoment(self).typeName, asMoment(self).instant, optionalZone(zone) ?? UTC),
  ),
  date: gives(({ clock }) => new Moment("date", clock)),
  time: gives(({ clock }) => new Moment("time", clock)),
  timestamp: gives(timestamp),
  toordinal: gives(({ clock }) => floorDivide(clock, DAY) + DAYS_BEFORE_1970),
  weekday: gives(({ clock }) => BigInt(weekdayOf(clock))),
  isoweekday: gives(({ clock }) => BigInt(weekdayOf(clock) + 1)),
  isocalendar: gives(({ clock }) => {
    const { year, week } = isoWeekOf(clock);
    return new Collection("tuple", [year, week, weekdayOf(clock) + 1].map(BigInt), [
      "year",
      "week",
      "weekday",
    ]);
  }),
  utcoffset: gives(({ zone, offset }) => (zone ? new Timedelta(offset) : null)),
  tzname: gives(({ zone, instant }) => zone?.abbreviationAt(instant) ?? null),
});

export const MOMENT_ATTRIBUTES = [...PROPERTIES.keys(), ...METHODS.keys()];

export function momentAttribute(moment: Moment, name: string): Py | undefined {
  const property = PROPERTIES.get(name);
  return property ? property(moment) : methodOf(moment, METHODS, name);
}
