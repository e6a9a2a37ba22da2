import type { Dag } from "../../model/dag.js";
import type { Schedule } from "../../model/schedule.js";
import { boundsOf } from "./bounds.js";
import { cronRhythm } from "./cron-rhythm.js";
import { dataIntervalTimetable } from "./data-intervals.js";
import { deltaRhythm } from "./delta-rhythm.js";
import { CONTINUOUS, eventsTimetable, NEVER, ONCE } from "./irregular.js";
import type { DataInterval, Progress, ScheduledRun, Timetable } from "./timetable.js";
import { triggerTimetable } from "./triggers.js";

export { resolveDate } from "./bounds.js";
export { describeSchedule } from "./describe.js";
export type { DataInterval, Progress, ScheduledRun };

/**
 * The run that a scheduler should create next, once its `runAfter` has come. It is always due later than
 * `last`, whatever the clock says. A continuous DAG's is due at once, so ask only when it has no active run.
 */
export function nextRun(dag: Dag, progress: Progress): ScheduledRun | undefined {
  return timetableOf(dag.schedule).next(boundsOf(dag, progress.now), progress);
}

/**
 * The runs due at or after `from`, often without end. Times past are listed as if `catchup` were on. Give
 * `last` where it is known, since a delta counts on from it.
 */
export function* runsFrom(dag: Dag, from: number, now: number, last?: ScheduledRun): Generator<ScheduledRun> {
  yield* timetableOf(dag.schedule).from(boundsOf(dag, now), from, { last, now });
}

/**
 * The runs of a backfill: those due by `now` whose logical date is from `from` to `to`, both included. As in
 * Airflow, it may reach back before the start date, and a delta counts from `from`.
 */
export function* runsBetween(dag: Dag, from: number, to: number, now: number): Generator<ScheduledRun> {
  for (const run of timetableOf(dag.schedule).around(boundsOf(dag, now), from, to)) {
    if (run.runAfter > now) return;
    if (run.logicalDate >= from && run.logicalDate <= to) yield run;
  }
}

/** The data interval of a run that is started by hand. */
export function manualInterval(dag: Dag, logicalDate: number): DataInterval {
  const { dataIntervalStart, dataIntervalEnd } = timetableOf(dag.schedule).manualInterval(logicalDate);
  return { dataIntervalStart, dataIntervalEnd };
}

function timetableOf(schedule: Schedule): Timetable {
  switch (schedule.kind) {
    case "manual":
    case "custom":
      return NEVER;
    case "assets":
      return schedule.time ? timetableOf(schedule.time) : NEVER;
    case "once":
      return ONCE;
    case "continuous":
      return CONTINUOUS;
    case "events":
      return eventsTimetable(schedule);
    case "cron":
    case "delta": {
      const rhythm =
        schedule.kind === "cron"
          ? cronRhythm(schedule.expressions, schedule.timezone)
          : deltaRhythm(schedule.every);
      return schedule.dataIntervals ? dataIntervalTimetable(rhythm) : triggerTimetable(schedule, rhythm);
    }
  }
}
