import type { Bounds } from "./bounds.js";
import { LAST_TIME } from "./period.js";
import { listingStart, type Rhythm } from "./rhythm.js";
import { GRACE, type Progress, runAt, runOver, type ScheduledRun, type Timetable } from "./timetable.js";

/** Airflow 2's meaning: the span between two ticks is a run, dated by the first and due at the second. */
export function dataIntervalTimetable(rhythm: Rhythm): Timetable {
  function nextStart(bounds: Bounds, progress: Progress): number {
    const { last, now } = progress;
    const resumed = last ? resumeAfter(last) : -Infinity;
    const earliest = bounds.startMoves ? Math.min(bounds.start, heldStart(resumed, progress)) : bounds.start;
    const skips = !bounds.catchup || (!last && earliest === -Infinity);
    const start = Math.max(resumed, skips ? rhythm.before(rhythm.periodStart(now)) : -Infinity);
    return start < earliest || start === -Infinity ? rhythm.alignUp(earliest) : start;
  }

  /** After an edit the last run may end between two ticks. No logical date is then used twice. */
  function resumeAfter({ logicalDate, runAfter }: ScheduledRun): number {
    const aligned = rhythm.alignDown(runAfter);
    if (aligned > logicalDate) return aligned;
    return runAfter > logicalDate ? runAfter : rhythm.after(runAfter);
  }

  /** How far a relative start date may move. Unchecked, `2 days` would stay ahead of every whole week. */
  function heldStart(resumed: number, { last, now }: Progress): number {
    return last ? rhythm.before(rhythm.advance(resumed, now)) : rhythm.advance(0, now - GRACE);
  }

  return {
    next(bounds, progress) {
      const [run] = intervals(rhythm, nextStart(bounds, progress), bounds.end);
      return run;
    },
    from(bounds, from, progress) {
      const origin = listingStart(bounds, from, progress, nextStart) ?? rhythm.before(from);
      const start = origin === -Infinity ? rhythm.alignUp(from) : rhythm.advance(origin, from - 1);
      return intervals(rhythm, start, bounds.end);
    },
    around: ({ end }, from, to) => intervals(rhythm, rhythm.alignUp(from), Math.min(end, to)),
    manualInterval(logicalDate) {
      const end = rhythm.alignDown(logicalDate);
      const start = rhythm.before(end);
      return start === -Infinity ? runAt(logicalDate) : runOver(start, end);
    },
  };
}

function* intervals(rhythm: Rhythm, first: number, lastStart: number): Generator<ScheduledRun> {
  for (let start = first; start <= Math.min(lastStart, LAST_TIME); ) {
    const end = rhythm.after(start);
    if (end === Infinity) return;
    yield runOver(start, end);
    start = end;
  }
}
