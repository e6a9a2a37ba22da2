import type { TimeSchedule } from "../../model/schedule.js";
import type { Bounds } from "./bounds.js";
import { memoise } from "./memoise.js";
import { GRACE, type Progress, runAt, runOver, type ScheduledRun, type Timetable } from "./timetable.js";

/** A timetable that can see no further than its next run. */
function oneAtATime(next: Timetable["next"]): Timetable {
  return {
    next,
    from(bounds, from, progress) {
      const run = next(bounds, progress);
      return run && run.runAfter >= from ? [run] : [];
    },
    around: () => [],
    manualInterval: runAt,
  };
}

export const NEVER = oneAtATime(() => undefined);

export const ONCE: Timetable = {
  ...oneAtATime(({ start, end }, { last, now }) => {
    const time = start === -Infinity ? now : start;
    return last || time > end ? undefined : runAt(time);
  }),
  around: ({ start, end }) => (start === -Infinity || start > end ? [] : [runAt(start)]),
};

export const CONTINUOUS = oneAtATime((bounds, progress) => {
  const run = nextContinuous(bounds, progress);
  return run.runAfter > bounds.end ? undefined : run;
});

function nextContinuous({ start, startMoves }: Bounds, { last, now }: Progress): ScheduledRun {
  if (!last) return start === -Infinity ? runAt(now) : runOver(start, Math.max(start, now));
  const from = Math.max(last.runAfter, last.logicalDate + 1, startMoves ? -Infinity : start);
  return runOver(from, Math.max(now, from, last.runAfter + 1));
}

const sortedTimes = memoise(64, (list: string): readonly number[] =>
  [...new Set((JSON.parse(list) as string[]).map(Date.parse))].sort((a, b) => a - b),
);

export function eventsTimetable(schedule: Extract<TimeSchedule, { kind: "events" }>): Timetable {
  const times = sortedTimes(JSON.stringify(schedule.times));
  const between = (from: number, to: number): ScheduledRun[] =>
    times.filter((time) => time >= from && time <= to).map(runAt);
  return {
    next({ start, end, catchup }, { last, now }) {
      const from = Math.max(start, last ? last.runAfter + 1 : -Infinity, catchup ? -Infinity : now - GRACE);
      const time = times.find((time) => time >= from);
      return time === undefined || time > end ? undefined : runAt(time);
    },
    from: ({ start, end }, from) => between(Math.max(start, from), end),
    around: ({ end }, from, to) => between(from, Math.min(to, end)),
    manualInterval(logicalDate) {
      if (!schedule.restrictToEvents) return runAt(logicalDate);
      return runAt(times.findLast((time) => time <= logicalDate) ?? times[0] ?? logicalDate);
    },
  };
}
