import { computes, isNone } from "../python/arguments.js";
import type { Callable } from "../python/types.js";
import { digits } from "../time/calendar.js";
import { asMoment, type Moment } from "../time/moment.js";
import { strftime } from "../time/strftime.js";

/** Airflow's spellings of a date. Each is a filter, and a name for the run's own date. */
export const DATE_STAMPS = {
  ds: ({ fields }) => `${fields.year}-${digits(fields.month)}-${digits(fields.day)}`,
  ds_nodash: ({ fields }) => `${fields.year}${digits(fields.month)}${digits(fields.day)}`,
  ts: (moment) => moment.isoformat(),
  ts_nodash: (moment) => strftime(moment, "%Y%m%dT%H%M%S"),
  ts_nodash_with_tz: (moment) => moment.isoformat().replace(/[-:]/g, ""),
} satisfies Record<string, (moment: Moment) => string>;

export const DATE_FILTERS: Readonly<Record<string, Callable>> = Object.fromEntries(
  Object.entries(DATE_STAMPS).map(([name, stamp]) => [
    name,
    computes("value", (value) => (isNone(value) ? null : stamp(asMoment(value)))),
  ]),
);
