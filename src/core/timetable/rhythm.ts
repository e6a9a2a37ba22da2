import type { Bounds } from "./bounds.js";
import { GRACE, type Progress } from "./timetable.js";

/**
 * The ticks of a cron or delta schedule. Cron's are fixed, while a delta ticks on from wherever it is
 * started. Where there is no tick, the answer is infinitely far off.
 */
export interface Rhythm {
  after(time: number): number;
  before(time: number): number;
  /** `time` itself if it can be a tick, or else the next one. */
  alignUp(time: number): number;
  alignDown(time: number): number;
  /** The last tick at or before `time` of those that follow from `tick`, and never one before `tick`. */
  advance(tick: number, time: number): number;
  /** Where the period that holds `time` began, when there is no tick to count from. */
  periodStart(time: number): number;
}

/**
 * The tick that a listing counts on from: for times to come, the one that a scheduler would take next, and
 * for times past, the first since the start date, if there is one.
 */
export function listingStart(
  bounds: Bounds,
  from: number,
  progress: Progress,
  next: (bounds: Bounds, progress: Progress) => number,
): number | undefined {
  if (from >= progress.now - GRACE) return next(bounds, progress);
  return bounds.start === -Infinity ? undefined : next({ ...bounds, catchup: true }, { now: progress.now });
}
