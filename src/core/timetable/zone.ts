import { Info } from "luxon";
import { UserError } from "../../model/user-error.js";
import { memoise } from "./memoise.js";
import { DAY, floorTo, SECOND } from "./period.js";

/** A zone's offsets from UTC, in milliseconds, on either side of the instant `at`. */
export interface ClockChange {
  /** Infinity when the clocks do not change. */
  readonly at: number;
  readonly before: number;
  readonly after: number;
}

export interface Zone {
  /** Holds for a day on either side of `time`. No zone changes its clocks twice in so short a span. */
  changeNear(time: number): ClockChange;
}

/** Takes an IANA name, or a fixed offset such as `+05:30` or `UTC+5`. */
export const zoneNamed = memoise(1024, (name: string): Zone => {
  const zone = Info.normalizeZone(/^[+-]/.test(name) ? `UTC${name}` : name);
  if (!zone.isValid) throw new UserError(`There is no time zone "${name}".`);
  const offsetAt = (time: number): number => Math.round(zone.offset(time) * 60) * SECOND;
  const offsetOnDay = memoise(1024, (day: number) => offsetAt(day * DAY));

  const changeNearDay = memoise(1024, (day: number): ClockChange => {
    const [before, after] = [offsetOnDay(day - 1), offsetOnDay(day + 2)];
    if (before === after) return { at: Infinity, before, after };
    let [low, high] = [(day - 1) * DAY, (day + 2) * DAY];
    while (high - low > SECOND) {
      const middle = floorTo((low + high) / 2, SECOND);
      if (offsetAt(middle) === before) low = middle;
      else high = middle;
    }
    return { at: high, before, after };
  });
  return { changeNear: (time) => changeNearDay(Math.floor(time / DAY)) };
});

export function wallTimeAt(time: number, zone: Zone): number {
  const { at, before, after } = zone.changeNear(time);
  return time + (time < at ? before : after);
}

/** A reading that the clocks skip moves forward by the gap, and one that they repeat is the second. */
export function instantOf(wall: number, zone: Zone): number {
  const { at, before, after } = zone.changeNear(wall);
  return wall - (wall - after < at ? before : after);
}
