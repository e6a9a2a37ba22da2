import type { Period } from "../../model/schedule.js";
import { UserError } from "../../model/user-error.js";
import { DAY, floorTo, LAST_TIME, lengthOf, minus, plus } from "./period.js";
import type { Rhythm } from "./rhythm.js";

export function deltaRhythm(every: Period): Rhythm {
  const shortest = Math.min(lengthOf(every, 28), lengthOf(every, 31));
  if (!(shortest > 0)) throw new UserError("The time between runs must be more than zero.");

  function after(time: number): number {
    const next = plus(time, every);
    return next > LAST_TIME ? Infinity : next;
  }

  /** Months are counted one step at a time, since a short month moves the day of every run after it. */
  function advanceByMonths(tick: number, time: number): number {
    let latest = tick;
    while (after(latest) <= Math.min(time, LAST_TIME)) latest = after(latest);
    return latest;
  }

  return {
    after,
    before: (time) => minus(time, every),
    alignUp: (time) => time,
    alignDown: (time) => time,
    advance: (tick, time) =>
      every.months ? advanceByMonths(tick, time) : tick + floorTo(Math.max(0, time - tick), shortest),
    periodStart: (time) => floorTo(time, roughLength(every)),
  };
}

/** Airflow's estimate, where a month is 30 days and a year 365. */
function roughLength(period: Period): number {
  return lengthOf(period, 30) + Math.trunc((period.months ?? 0) / 12) * 5 * DAY;
}
