import { nextRun, type ScheduledRun } from "../../../src/core/timetable/index.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Reads `2026-01-05` or `2026-01-05T10:30` as UTC. */
export const at = (text) => Date.parse(text.includes("T") ? `${text}Z` : text);
export const iso = (text) => new Date(at(text)).toISOString();
/** The shortest spelling that `at` reads back. */
export const show = (time) => new Date(time).toISOString().replace(/(T00:00)?:00\.000Z$|(\.000)?Z$/, "");
export const span = (run) =>
  run && [...new Set([run.dataIntervalStart, run.dataIntervalEnd])].map(show).join(" to ");

export const cron = (expression, more = {}) => ({
  kind: "cron",
  expressions: [expression].flat(),
  timezone: "UTC",
  dataIntervals: false,
  ...more,
});
export const delta = (every, more = {}) => ({ kind: "delta", every, dataIntervals: false, ...more });
export const INTERVALS = { dataIntervals: true };

/** Holds only what a timetable reads. */
export const dagOn = (schedule, more = {}) => ({
  schedule,
  timezone: schedule.timezone ?? "UTC",
  catchup: false,
  tasks: [{ id: "only" }],
  ...more,
});

export function ran(start, end = start) {
  return {
    logicalDate: at(start),
    dataIntervalStart: at(start),
    dataIntervalEnd: at(end),
    runAfter: at(end),
  };
}

export function take(runs, count) {
  const taken = [];
  for (const run of runs) if (taken.push(run) === count) break;
  return taken;
}

/** What a scheduler creates while its clock stands at `now`. */
export function* scheduled(dag, now) {
  for (let last = nextRun(dag, { now }); last; last = nextRun(dag, { last, now })) yield last;
}

/** What a scheduler creates that sleeps until each run is due, wakes a little late, and asks again. */
export function* served(dag, since) {
  let last: ScheduledRun | undefined;
  for (let now = since; ; ) {
    const run = nextRun(dag, { last, now });
    if (!run) return;
    if (run.runAfter > now) now = run.runAfter + 7;
    else {
      last = run;
      yield run;
    }
    if (now > since + 3650 * DAY) throw new Error("The next run keeps moving away.");
  }
}
