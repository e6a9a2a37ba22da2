import type { Period } from "../../model/schedule.js";

export const SECOND = 1000;
export const DAY = 86_400 * SECOND;

/** Nothing is scheduled outside the years that both Python and an ISO date can spell. */
export const FIRST_TIME = Date.parse("0001-01-03T00:00Z");
export const LAST_TIME = Date.parse("9999-12-30T00:00Z");

export function floorTo(time: number, step: number): number {
  return Math.floor(time / step) * step;
}

/** In whole milliseconds, with each month counted as `daysInMonth`. */
export function lengthOf({ months = 0, days = 0, seconds = 0 }: Period, daysInMonth: number): number {
  return Math.round((months * daysInMonth + days) * DAY + seconds * SECOND);
}

export function plus(time: number, period: Period = {}): number {
  return plusMonths(time, period.months ?? 0) + lengthOf(period, 0);
}

export function minus(time: number, period: Period = {}): number {
  return plusMonths(time, -(period.months ?? 0)) - lengthOf(period, 0);
}

/** A day that the month lacks becomes its last. */
function plusMonths(time: number, months: number): number {
  if (months === 0) return time;
  const date = new Date(time);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months);
  if (date.getUTCDate() !== day) date.setUTCDate(0);
  return Number.isNaN(date.getTime()) ? Math.sign(months) * Infinity : date.getTime();
}
