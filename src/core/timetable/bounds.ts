import type { Dag } from "../../model/dag.js";
import type { DateBound } from "../../model/schedule.js";
import { DAY, floorTo, SECOND } from "./period.js";
import { instantOf, wallTimeAt, zoneNamed } from "./zone.js";

/** When a DAG may be scheduled. A date that is not set is infinitely far off. */
export interface Bounds {
  readonly start: number;
  /** The start is counted back from today, so tomorrow it will be later. */
  readonly startMoves: boolean;
  readonly end: number;
  readonly catchup: boolean;
}

/** The DAG's own dates rule. Without them it starts with its first task, and ends once every task has. */
export function boundsOf(dag: Dag, now: number): Bounds {
  let start = Infinity;
  let startMoves = false;
  for (const { startDate } of dag.startDate === undefined ? dag.tasks : [dag]) {
    const time = startDate === undefined ? Infinity : resolveDate(startDate, dag.timezone, now);
    if (time < start) [start, startMoves] = [time, typeof startDate !== "string"];
  }
  return {
    start: start === Infinity ? -Infinity : start,
    startMoves,
    end: endOf(dag, now),
    catchup: dag.catchup,
  };
}

function endOf(dag: Dag, now: number): number {
  let end = -Infinity;
  for (const { endDate } of dag.endDate === undefined && dag.tasks.length > 0 ? dag.tasks : [dag]) {
    if (endDate === undefined) return Infinity;
    end = Math.max(end, resolveDate(endDate, dag.timezone, now));
  }
  return end;
}

/** A relative date is counted back on the wall clock, so `2 days` is a midnight even across a clock change. */
export function resolveDate(date: DateBound, timezone: string, now: number): number {
  if (typeof date === "string") return Date.parse(date);
  const zone = zoneNamed(timezone);
  const midnight = floorTo(wallTimeAt(now, zone), DAY);
  return instantOf(midnight - date.secondsBeforeMidnight * SECOND, zone);
}
