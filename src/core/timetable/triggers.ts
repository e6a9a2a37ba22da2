import type { TimeSchedule } from "../../model/schedule.js";
import type { Bounds } from "./bounds.js";
import { DAY, LAST_TIME, minus, plus } from "./period.js";
import { listingStart, type Rhythm } from "./rhythm.js";
import { GRACE, type Progress, runOver, type ScheduledRun, type Timetable } from "./timetable.js";

/** Airflow 3's meaning: each tick is a run. */
export function triggerTimetable(
  schedule: Extract<TimeSchedule, { kind: "cron" | "delta" }>,
  rhythm: Rhythm,
): Timetable {
  const runOn = (tick: number): ScheduledRun => runOver(minus(tick, schedule.interval), tick);

  function nextTick({ start, startMoves, catchup }: Bounds, { last, now }: Progress): number {
    if (!last && start === -Infinity) return firstWithoutStart(now);
    let tick = last ? rhythm.after(last.runAfter) : -Infinity;
    // A start date that has moved on since the last run must not swallow the latest one due.
    const earliest = last && startMoves ? Math.min(start, rhythm.advance(tick, now)) : start;
    if (tick < earliest) tick = rhythm.alignUp(earliest);
    if (catchup || tick >= now) return tick;
    // A delta that has been missed starts again from now, but one that is merely late keeps its beat.
    return now - tick <= GRACE ? rhythm.advance(tick, now) : rhythm.alignDown(now);
  }

  function firstWithoutStart(now: number): number {
    const [past, coming] = [rhythm.alignDown(now), rhythm.alignUp(now)];
    if (past === -Infinity) return coming;
    const recent = schedule.kind === "cron" ? schedule.runImmediately : undefined;
    if (recent === true) return past;
    const slack = coming === Infinity ? GRACE : Math.max((coming - past) / 10, GRACE);
    return now <= (recent ? plus(past, recent) : past + slack) ? past : coming;
  }

  return {
    next(bounds, progress) {
      const tick = nextTick(bounds, progress);
      return tick <= Math.min(bounds.end, LAST_TIME) ? runOn(tick) : undefined;
    },
    from(bounds, from, progress) {
      const origin = listingStart(bounds, from, progress, nextTick) ?? rhythm.alignUp(from);
      const tick = rhythm.advance(origin, from);
      return runs(rhythm, runOn, tick < from ? rhythm.after(tick) : tick, bounds.end);
    },
    around({ end }, from, to) {
      // A month before the 29th, 30th and 31st of March is one and the same day.
      const slack = schedule.interval?.months ? 4 * DAY : 0;
      const [first, last] = [plus(from, schedule.interval), plus(to, schedule.interval) + slack];
      return runs(rhythm, runOn, rhythm.alignUp(first), Math.min(end, last));
    },
    manualInterval: runOn,
  };
}

function* runs(
  rhythm: Rhythm,
  runOn: (tick: number) => ScheduledRun,
  first: number,
  end: number,
): Generator<ScheduledRun> {
  for (let tick = first; tick <= Math.min(end, LAST_TIME); tick = rhythm.after(tick)) yield runOn(tick);
}
