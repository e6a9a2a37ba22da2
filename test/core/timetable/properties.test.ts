import fc from "fast-check";
import { IANAZone } from "luxon";
import { describe, expect, it } from "vitest";
import { nextRun, runsBetween, runsFrom, type ScheduledRun } from "../../../src/core/timetable/index.js";
import { at, cron, DAY, dagOn, delta, HOUR, MINUTE, scheduled, show, take } from "./support.js";

const SETTINGS = { seed: 20_260_308, numRuns: 300 };
const QUARTER = 15 * MINUTE;

/** Changes of an hour, half an hour, two hours and a whole day, some of them at midnight. */
const CLOCK_CHANGES = [
  ["America/New_York", "2026-03-08"],
  ["America/New_York", "2026-11-01"],
  ["Europe/London", "2026-10-25"],
  ["Australia/Lord_Howe", "2026-04-05"],
  ["Australia/Lord_Howe", "2026-10-04"],
  ["Pacific/Chatham", "2025-09-28"],
  ["America/Havana", "2024-11-03"],
  ["America/Santiago", "2024-04-07"],
  ["America/Santiago", "2024-09-08"],
  ["America/Nuuk", "2024-03-31"],
  ["Antarctica/Troll", "2024-03-31"],
  ["Antarctica/Troll", "2024-10-27"],
  ["Pacific/Apia", "2011-12-30"],
].map(([timezone, day]) => ({ timezone, day: at(day), clock: readClock(timezone, at(day)) }));

/** Every quarter of an hour for five days on either side of `day`, with what the zone's clocks show. */
function readClock(timezone, day) {
  const zone = IANAZone.create(timezone);
  return Array.from({ length: (10 * DAY) / QUARTER }, (_, index) => {
    const time = day - 5 * DAY + index * QUARTER;
    return { time, wall: time + zone.offset(time) * MINUTE };
  });
}

/** The rule for clock changes, applied by brute force and without a cron library. */
function expectedFires(clock, { minutes, hours, weekdays }) {
  const matches = (wall) => {
    const date = new Date(wall);
    const allows = (values, value) => values === "*" || values.includes(value);
    return (
      allows(minutes, date.getUTCMinutes()) &&
      allows(hours, date.getUTCHours()) &&
      allows(weekdays, date.getUTCDay())
    );
  };
  const lastShown = new Map(clock.map(({ time, wall }) => [wall, time]));
  const fires = new Set<number>();
  for (const [index, { time, wall }] of clock.entries()) {
    if (matches(wall) && (hours === "*" || lastShown.get(wall) === time)) fires.add(time);
    const gapStart = (clock[index - 1]?.wall ?? wall) + QUARTER;
    for (let skipped = gapStart; skipped < wall; skipped += QUARTER) {
      if (matches(skipped)) fires.add(time + skipped - gapStart);
    }
  }
  return [...fires].sort((a, b) => a - b);
}

const someOf = (values) => fc.subarray(values, { minLength: 1 });
const fields = fc.record({
  minutes: someOf([0, 15, 30, 45]),
  hours: fc.oneof(fc.constant("*"), someOf([0, 1, 2, 3, 4, 12, 22, 23])),
  weekdays: fc.oneof(fc.constant("*"), someOf([0, 1, 2, 3, 4, 5, 6])),
});
const expressionOf = ({ minutes, hours, weekdays }) => `${minutes} ${hours} * * ${weekdays}`;
const clockChange = fc.constantFrom(...CLOCK_CHANGES);
const withinDays = (days) =>
  fc.integer({ min: -days * 288, max: days * 288 }).map((steps) => steps * 5 * MINUTE);

describe("cron across clock changes", () => {
  it("fires at each matching time, in order, and at no other", () => {
    const property = fc.property(
      clockChange,
      fields,
      withinDays(2),
      ({ timezone, day, clock }, chosen, shift) => {
        const [from, to] = [day + shift, day + 4 * DAY];
        const dag = dagOn(cron(expressionOf(chosen), { timezone }));
        const fires = [...runsBetween(dag, from, to, to)].map((run) => run.runAfter);
        expect(fires).toEqual(expectedFires(clock, chosen).filter((time) => time >= from && time <= to));
      },
    );
    fc.assert(property, SETTINGS);
  });

  it("finds the same times looking back", () => {
    const property = fc.property(clockChange, fields, ({ timezone, day, clock }, chosen) => {
      const fires = expectedFires(clock, chosen);
      const dag = dagOn(cron(expressionOf(chosen), { timezone }), { startDate: "2000-01-01T00:00:00Z" });
      for (let now = Math.max(day - DAY, fires[0]); now < day + 2 * DAY; now += 35 * MINUTE) {
        expect(nextRun(dag, { now }).runAfter).toBe(fires.findLast((time) => time <= now));
      }
    });
    fc.assert(property, SETTINGS);
  });
});

const zonedCron = fc
  .tuple(fc.array(fields.map(expressionOf), { minLength: 1, maxLength: 2 }), clockChange, fc.boolean())
  .map(([expressions, { timezone }, dataIntervals]) => cron(expressions, { timezone, dataIntervals }));
const anyDelta = fc
  .tuple(fc.constantFrom({ seconds: 420 }, { seconds: 5400 }, { days: 1 }, { months: 1 }), fc.boolean())
  .map(([every, dataIntervals]) => delta(every, { dataIntervals }));
const periodic = fc.oneof(zonedCron, anyDelta);
const autumn = at("2026-10-30");

describe("any schedule", () => {
  it("never repeats a time or a logical date, through edits and clock jumps", () => {
    const events = {
      kind: "events",
      times: [-30, 0, 1, 40].map((hours) => new Date(autumn + hours * HOUR).toISOString()),
    };
    const step = fc.record({
      schedule: fc.oneof(periodic, periodic, fc.constantFrom(events, { kind: "continuous" })),
      catchup: fc.boolean(),
      startDate: fc.constantFrom(undefined, "2026-10-29T10:10:00Z", { secondsBeforeMidnight: 86_400 }),
      jump: withinDays(3),
    });
    const property = fc.property(fc.array(step, { minLength: 2 }), (steps) => {
      let last: ScheduledRun | undefined;
      for (const { schedule, jump, ...more } of steps) {
        const run = nextRun(dagOn(schedule, more), { last, now: (last?.runAfter ?? autumn) + jump });
        if (!run) continue;
        expect(run.runAfter).toBeGreaterThan(last?.runAfter ?? 0);
        expect(run.logicalDate).toBeGreaterThan(last?.logicalDate ?? 0);
        expect(run.dataIntervalEnd).toBeGreaterThanOrEqual(run.dataIntervalStart);
        last = run;
      }
    });
    fc.assert(property, SETTINGS);
  });

  it("lists from any point the runs that catching up creates", () => {
    const property = fc.property(
      periodic,
      withinDays(2),
      fc.nat(15),
      fc.nat(1),
      (schedule, shift, skip, late) => {
        const dag = dagOn(schedule, { catchup: true, startDate: new Date(autumn + shift).toISOString() });
        const runs = take(scheduled(dag, autumn), 20);
        const from = runs[skip].runAfter + late;
        expect(take(runsFrom(dag, from, autumn), 4), show(from)).toEqual(
          runs.slice(skip + late, skip + late + 4),
        );
        if (!schedule.dataIntervals) return;
        expect(runs.slice(1).map((run) => run.dataIntervalStart)).toEqual(
          runs.slice(0, -1).map((run) => run.dataIntervalEnd),
        );
      },
    );
    fc.assert(property, SETTINGS);
  });
});
