import { describe, expect, it } from "vitest";
import {
  describeSchedule,
  manualInterval,
  runsBetween,
  runsFrom,
} from "../../../src/core/timetable/index.js";
import { at, cron, dagOn, delta, INTERVALS, iso, ran, span, take } from "./support.js";

const now = at("2026-03-10T15:07");
const startDate = iso("2026-01-01");
const events = { kind: "events", times: ["2026-02-01", "2026-01-01", "2026-04-01"].map(iso) };

describe("runsFrom", () => {
  const list = (dag, from, last = undefined) => take(runsFrom(dag, at(from), now, last), 2).map(span);

  it.each([
    [cron("* * * * * *"), "8000-01-01", "8000-01-01T00:00:01"],
    [cron("@daily", INTERVALS), "7999-12-31 to 8000-01-01", "8000-01-01 to 8000-01-02"],
    [delta({ seconds: 1 }), "8000-01-01", "8000-01-01T00:00:01"],
    [delta({ days: 1 }, INTERVALS), "7999-12-31 to 8000-01-01", "8000-01-01 to 8000-01-02"],
    [delta({ months: 1 }), "8000-01-28", "8000-02-28"],
  ])("jumps over thousands of years", (schedule, ...expected) => {
    expect(list(dagOn(schedule, { catchup: true, startDate: iso("1970-01-31") }), "8000-01-01")).toEqual(
      expected,
    );
  });

  it("lists past times without catchup, but none before the start date", () => {
    expect(list(dagOn(cron("@daily"), { startDate }), "2000-01-01")).toEqual(["2026-01-01", "2026-01-02"]);
    expect(list(dagOn(cron("@daily")), "2000-01-01")).toEqual(["2000-01-01", "2000-01-02"]);
    expect(list(dagOn(cron("@yearly", INTERVALS)), "2000-01-01")[0]).toBe("1999-01-01 to 2000-01-01");
  });

  it("counts a delta's coming runs as the scheduler will", () => {
    const dag = dagOn(delta({ days: 1 }), { startDate });
    expect(list(dag, "2026-03-10T15:07")).toEqual(["2026-03-10T15:07", "2026-03-11T15:07"]);
    expect(list(dag, "2026-03-12", ran("2026-03-10T09:00"))).toEqual([
      "2026-03-12T09:00",
      "2026-03-13T09:00",
    ]);
  });

  it("ends where the schedule does", () => {
    expect(list(dagOn(events), "2026-02-02")).toEqual(["2026-04-01"]);
    expect(list(dagOn({ kind: "once" }, { startDate }), "2026-01-02")).toEqual([]);
    expect(list(dagOn({ kind: "continuous" }), "2026-01-02")).toEqual(["2026-03-10T15:07"]);
    expect(list(dagOn(cron("@daily"), { endDate: startDate }), "2026-01-01")).toEqual(["2026-01-01"]);
    expect(list(dagOn(cron("@yearly")), "9999-01-01")).toEqual(["9999-01-01"]);
    expect(list(dagOn(delta({ months: 1e9 }), { startDate }), "2026-01-01")).toEqual(["2026-01-01"]);
  });
});

describe("runsBetween", () => {
  const list = (schedule, from, to, more = {}) =>
    [...runsBetween(dagOn(schedule, { startDate, ...more }), at(from), at(to), now)].map(span);

  it("picks by logical date, with both ends included", () => {
    const intervals = ["2026-02-01 to 2026-02-02", "2026-02-02 to 2026-02-03"];
    expect(list(cron("@daily"), "2026-02-01", "2026-02-02")).toEqual(["2026-02-01", "2026-02-02"]);
    expect(list(cron("@daily", INTERVALS), "2026-02-01", "2026-02-02")).toEqual(intervals);
    expect(list(cron("@daily", { interval: { days: 1 } }), "2026-02-01", "2026-02-02")).toEqual(intervals);
    expect(list(delta({ days: 1 }, INTERVALS), "2026-02-01", "2026-02-02")).toEqual(intervals);
    expect(list(cron("@daily", { interval: { months: 1 } }), "2025-02-28", "2025-02-28")).toHaveLength(4);
  });

  it("reaches before the start date, but not past the end date or now", () => {
    expect(list(cron("@yearly"), "2025-01-01", "2030-01-01")).toEqual(["2025-01-01", "2026-01-01"]);
    expect(list(cron("@yearly", INTERVALS), "2025-01-01", "2030-01-01")).toEqual([
      "2025-01-01 to 2026-01-01",
    ]);
    expect(list(cron("@daily"), "2026-01-01", "2030-01-01", { endDate: startDate })).toEqual(["2026-01-01"]);
  });

  it("finds only the times that an irregular schedule has", () => {
    expect(list(events, "2026-01-02", "2027-01-01")).toEqual(["2026-02-01"]);
    expect(list({ kind: "once" }, "2025-01-01", "2027-01-01")).toEqual(["2026-01-01"]);
    expect(list({ kind: "once" }, "2026-01-02", "2027-01-01")).toEqual([]);
    expect(list({ kind: "continuous" }, "2025-01-01", "2027-01-01")).toEqual([]);
  });
});

describe("manualInterval", () => {
  it.each([
    [{ kind: "manual" }, "2026-03-10T15:07"],
    [cron("@daily"), "2026-03-10T15:07"],
    [cron("@daily", { interval: { seconds: 420 } }), "2026-03-10T15:00 to 2026-03-10T15:07"],
    [cron("@daily", INTERVALS), "2026-03-09 to 2026-03-10"],
    [cron("7 * * * *", INTERVALS), "2026-03-10T14:07 to 2026-03-10T15:07"],
    [cron("0 0 1 1 * 0 2030", INTERVALS), "2026-03-10T15:07"],
    [delta({ months: 1 }, INTERVALS), "2026-02-10T15:07 to 2026-03-10T15:07"],
    [events, "2026-03-10T15:07"],
    [{ ...events, restrictToEvents: true }, "2026-02-01"],
    [{ kind: "assets", condition: "a", time: cron("@monthly", INTERVALS) }, "2026-02-01 to 2026-03-01"],
  ])("of %j", (schedule, expected) => {
    expect(span(manualInterval(dagOn(schedule), now))).toBe(expected);
  });
});

describe("describeSchedule", () => {
  it.each([
    ["manual", { kind: "manual" }],
    ["@once", { kind: "once" }],
    ["@daily", cron("@daily")],
    ["0 9 * * *; 0 17 * * 5 (Europe/Oslo)", cron(["0 9 * * *", "0 17 * * 5"], { timezone: "Europe/Oslo" })],
    ["every day", delta({ seconds: 86_400 })],
    ["every 1 hour 30 minutes", delta({ seconds: 5400 })],
    ["every 3 months", delta({ months: 3 })],
    ["3 events", events],
    ["Workdays (Airflow only)", { kind: "custom", type: "my.Workdays" }],
    ["on a & (b | c)", { kind: "assets", condition: { all: ["a", { any: ["b", "c"] }] } }],
    ["on a | b | c | 4 more", { kind: "assets", condition: { any: [..."abcdefg"] } }],
    ["@hourly, or on a", { kind: "assets", condition: { all: ["a"] }, time: cron("@hourly") }],
  ])("says %s", (expected, schedule) => {
    expect(describeSchedule(schedule)).toBe(expected);
  });
});
