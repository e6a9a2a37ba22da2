import type { Bounds } from "./bounds.js";
import { SECOND } from "./period.js";

/** Times are whole milliseconds since the epoch. */
export interface DataInterval {
  readonly dataIntervalStart: number;
  readonly dataIntervalEnd: number;
}

export interface ScheduledRun extends DataInterval {
  readonly logicalDate: number;
  /** When the run falls due. It identifies a scheduled run, since each is later than the one before. */
  readonly runAfter: number;
}

export interface Progress {
  /** The scheduled run with the latest `runAfter`, whichever schedule made it. */
  readonly last?: ScheduledRun | undefined;
  readonly now: number;
}

/** One kind of schedule. The functions in `index.ts` say what each answer means. */
export interface Timetable {
  next(bounds: Bounds, progress: Progress): ScheduledRun | undefined;
  from(bounds: Bounds, from: number, progress: Progress): Iterable<ScheduledRun>;
  /** At least the runs with a logical date in the range. */
  around(bounds: Bounds, from: number, to: number): Iterable<ScheduledRun>;
  manualInterval(logicalDate: number): DataInterval;
}

/** A scheduler always asks a little after the time. A run this late has not been missed. */
export const GRACE = 300 * SECOND;

export function runOver(start: number, end: number): ScheduledRun {
  return { logicalDate: start, dataIntervalStart: start, dataIntervalEnd: end, runAfter: end };
}

export function runAt(time: number): ScheduledRun {
  return runOver(time, time);
}
