import { readFileSync } from "node:fs";
import { DateTime } from "luxon";
import { describe, expect, it } from "vitest";
import { checkCron } from "../../../src/core/timetable/cron.js";
import { runsFrom } from "../../../src/core/timetable/index.js";
import { at, cron, dagOn, delta, scheduled, take } from "./support.js";

const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));
const recording = readJson("../../conformance/corpus/schedules.json");
/** Where Airflow's recorded answer is a bug, and what the right one is. */
const differs = readJson("./differs.json");
const now = at("2026-06-01");

function scheduleOf({ schedule, timezone, kind }) {
  const dataIntervals = kind === "data_interval";
  if (schedule === "@once") return { kind: "once" };
  if (typeof schedule === "string") return cron(schedule, { timezone, dataIntervals });
  const { months = 0, days = 0, minutes = 0 } = schedule;
  return delta({ months, days, seconds: minutes * 60 }, { dataIntervals });
}

function dagOf(recorded) {
  const instant = (wall) => wall && DateTime.fromISO(wall, { zone: recorded.timezone }).toISO();
  return dagOn(scheduleOf(recorded), {
    timezone: recorded.timezone,
    startDate: instant(recorded.start_date),
    endDate: instant(recorded.end_date),
    catchup: true,
  });
}

const runOf = (run) => ({
  logicalDate: Date.parse(run.logical_date),
  dataIntervalStart: Date.parse(run.data_interval_start),
  dataIntervalEnd: Date.parse(run.data_interval_end),
  runAfter: Date.parse(run.run_after),
});

describe("schedules recorded from Airflow", () => {
  it.each(recording)("$name", (recorded) => {
    const ours = differs[recorded.name];
    if (ours?.error) return expect(checkCron(recorded.schedule)).toContain("never fire");
    const dag = dagOf(recorded);
    const runs = take(scheduled(dag, now), 6);
    if (ours) expect(runs.map((run) => run.runAfter)).toEqual(ours.run_after.map(Date.parse));
    else expect(runs).toEqual(recorded.runs.map(runOf));
    expect(take(runsFrom(dag, at("2000-01-01"), now), 6)).toEqual(runs);
  });
});
