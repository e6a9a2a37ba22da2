import { describe, expect, it } from "vitest";
import { nextRun, resolveDate } from "../../../src/core/timetable/index.js";
import {
  at,
  cron,
  DAY,
  dagOn,
  delta,
  INTERVALS,
  iso,
  ran,
  scheduled,
  served,
  show,
  span,
  take,
} from "./support.js";

const next = (dag, now, last = undefined) => span(nextRun(dag, { now: at(now), last }));
const startDate = iso("2026-01-01");
const daysAgo = (days) => ({ secondsBeforeMidnight: days * 86_400 });

describe("without catchup", () => {
  it("runs only the latest time missed", () => {
    const dag = dagOn(cron("@daily"), { startDate });
    expect(next(dag, "2026-03-10T15:00")).toBe("2026-03-10");
    expect(next(dag, "2026-03-10T15:00", ran("2026-02-01"))).toBe("2026-03-10");
    expect(next(dag, "2026-03-10T15:00", ran("2026-03-10"))).toBe("2026-03-11");
    expect(next(dag, "2025-06-01")).toBe("2026-01-01");
  });

  it("runs only the latest whole interval", () => {
    const dag = dagOn(cron("@daily", INTERVALS), { startDate });
    expect(next(dag, "2026-03-10T15:00")).toBe("2026-03-09 to 2026-03-10");
    expect(next(dag, "2026-03-10")).toBe("2026-03-09 to 2026-03-10");
    expect(next(dag, "2026-01-01T15:00")).toBe("2026-01-01 to 2026-01-02");
  });

  it("starts a delta from now, and its intervals from a multiple of it", () => {
    expect(next(dagOn(delta({ days: 1 }), { startDate }), "2026-03-10T15:07")).toBe("2026-03-10T15:07");
    expect(next(dagOn(delta({ days: 1 }, INTERVALS)), "2026-03-10T15:07")).toBe("2026-03-09 to 2026-03-10");
  });

  it("keeps a delta's beat when the scheduler wakes late, but not after an outage", () => {
    const dag = dagOn(delta({ seconds: 3600 }), { startDate });
    const runs = take(served(dag, at("2025-12-31")), 3);
    expect(runs.map(span)).toEqual(["2026-01-01", "2026-01-01T01:00", "2026-01-01T02:00"]);
    expect(next(dag, "2026-01-01T07:20", runs[2])).toBe("2026-01-01T07:20");
  });

  it.each([
    ["2026-03-10T02:24", undefined, "2026-03-10"],
    ["2026-03-10T02:25", undefined, "2026-03-11"],
    ["2026-03-10T23:00", true, "2026-03-10"],
    ["2026-03-10T06:00", { seconds: 6 * 3600 }, "2026-03-10"],
    ["2026-03-10T06:01", { seconds: 6 * 3600 }, "2026-03-11"],
  ])("with no start date, at %s with run_immediately %j, first runs %s", (now, runImmediately, first) => {
    expect(next(dagOn(cron("@daily", { runImmediately })), now)).toBe(first);
  });
});

describe("start and end dates", () => {
  const firstAndLast = (dates) => {
    const runs = take(scheduled(dagOn(cron("@daily"), { catchup: true, ...dates }), at("2026-06-01")), 50);
    return [runs[0], runs.at(-1)].map(span);
  };
  const early = { startDate: iso("2026-01-03"), endDate: iso("2026-01-10") };
  const late = { startDate: iso("2026-01-05"), endDate: iso("2026-01-12") };

  it("span those of the tasks", () => {
    expect(firstAndLast({ tasks: [late, early] })).toEqual(["2026-01-03", "2026-01-12"]);
  });

  it("have no end while one task has none", () => {
    expect(firstAndLast({ tasks: [early, {}] })).toEqual(["2026-01-03", "2026-02-21"]);
  });

  it("are the DAG's own when it has them", () => {
    expect(firstAndLast({ ...late, tasks: [early] })).toEqual(["2026-01-05", "2026-01-12"]);
    expect(firstAndLast({ ...early, tasks: [late] })).toEqual(["2026-01-03", "2026-01-10"]);
  });

  it("skip to a start date that was moved later", () => {
    const dag = dagOn(cron("@daily"), { catchup: true, startDate: iso("2026-05-01") });
    expect(next(dag, "2026-06-01", ran("2026-01-01"))).toBe("2026-05-01");
  });

  it("count a relative date back from the zone's midnight, across a clock change", () => {
    expect(show(resolveDate(daysAgo(2), "Europe/Berlin", at("2025-03-30T22:30")))).toBe("2025-03-28T23:00");
    expect(show(resolveDate(daysAgo(0), "+05:30", at("2026-03-10T12:00")))).toBe("2026-03-09T18:30");
    const dag = dagOn(cron("@daily"), { catchup: true, startDate: daysAgo(2) });
    expect(next(dag, "2026-03-10T15:00")).toBe("2026-03-08");
    expect(next(dag, "2026-03-11T15:00")).toBe("2026-03-09");
    expect(next(dag, "2026-03-11T15:00", ran("2025-01-01"))).toBe("2026-03-09");
  });

  describe.each([true, false])("when relative, with catchup %s", (catchup) => {
    it.each([
      [cron("@weekly", INTERVALS), "2026-03-08 to 2026-03-15", "2026-03-15 to 2026-03-22"],
      [cron("@monthly", INTERVALS), "2026-03-01 to 2026-04-01", "2026-04-01 to 2026-05-01"],
      [delta({ months: 1 }, INTERVALS), "2026-03-01 to 2026-04-01", "2026-04-01 to 2026-05-01"],
    ])("do not outrun a long interval", (schedule, ...expected) => {
      const dag = dagOn(schedule, { catchup, startDate: daysAgo(2) });
      expect(take(served(dag, at("2026-03-11T12:00")), 2).map(span)).toEqual(expected);
    });

    it("do not swallow the latest run after an outage", () => {
      const dag = dagOn(cron("@weekly"), { catchup, startDate: daysAgo(2) });
      expect(next(dag, "2026-03-13", ran("2026-03-01"))).toBe("2026-03-08");
    });
  });
});

describe("an edited schedule", () => {
  const edited = (schedule, last) =>
    span(nextRun(dagOn(schedule, { catchup: true, startDate }), { last, now: last.runAfter }));

  it("goes on from the last run", () => {
    expect(edited(cron("@hourly"), ran("2026-03-10"))).toBe("2026-03-10T01:00");
    expect(edited(cron("0 6 * * *", INTERVALS), ran("2026-03-09", "2026-03-10"))).toBe(
      "2026-03-09T06:00 to 2026-03-10T06:00",
    );
  });

  it("covers the rest of a longer interval without using a logical date again", () => {
    expect(edited(cron("@daily", INTERVALS), ran("2026-03-10T05:00", "2026-03-10T06:00"))).toBe(
      "2026-03-10T06:00 to 2026-03-11",
    );
    expect(edited(cron("@daily", INTERVALS), ran("2026-03-10"))).toBe("2026-03-11 to 2026-03-12");
  });
});

describe("other schedules", () => {
  it("fires once where two expressions meet, and reaches back by the interval", () => {
    const dag = dagOn(cron(["0 */12 * * *", "0 0,6 * * *"], { interval: { days: 1 } }), { startDate });
    expect(take(scheduled(dag, at("2025-01-01")), 3).map(span)).toEqual([
      "2025-12-31 to 2026-01-01",
      "2025-12-31T06:00 to 2026-01-01T06:00",
      "2025-12-31T12:00 to 2026-01-01T12:00",
    ]);
  });

  it("stops when the years of an expression run out", () => {
    const runs = (more) =>
      [...scheduled(dagOn(cron("0 0 1 1 * 0 2030-2031", more)), at("2026-01-01"))].map(span);
    expect(runs({})).toEqual(["2030-01-01", "2031-01-01"]);
    expect(runs(INTERVALS)).toEqual(["2030-01-01 to 2031-01-01"]);
  });

  it("runs @once at the start date, or else now", () => {
    expect(next(dagOn({ kind: "once" }, { startDate }), "2026-03-10")).toBe("2026-01-01");
    expect(next(dagOn({ kind: "once" }), "2026-03-10")).toBe("2026-03-10");
    expect(next(dagOn({ kind: "once" }), "2026-03-10", ran("2026-01-01"))).toBeUndefined();
    expect(next(dagOn({ kind: "once" }, { endDate: startDate }), "2026-03-10")).toBeUndefined();
  });

  it("runs @continuous from the last run until now, and waits out a clock that went back", () => {
    const dag = dagOn({ kind: "continuous" }, { startDate, endDate: iso("2026-04-01") });
    const last = ran("2026-01-01", "2026-03-10");
    expect(next(dag, "2026-03-10")).toBe(span(last));
    expect(next(dag, "2026-03-11", last)).toBe("2026-03-10 to 2026-03-11");
    expect(next(dag, "2026-03-09", last)).toBe("2026-03-10 to 2026-03-10T00:00:00.001");
    expect(next(dag, "2026-04-02", last)).toBeUndefined();
    expect(next(dagOn({ kind: "continuous" }), "2026-03-10")).toBe("2026-03-10");
  });

  it("runs each event once and in order, and past ones only with catchup", () => {
    const events = {
      kind: "events",
      times: ["2026-03-01", "2026-01-01", "2026-02-01", "2026-02-01"].map(iso),
    };
    const runs = (more) => [...served(dagOn(events, more), at("2026-01-15"))].map(span);
    expect(runs({})).toEqual(["2026-02-01", "2026-03-01"]);
    expect(runs({ catchup: true, endDate: iso("2026-02-01") })).toEqual(["2026-01-01", "2026-02-01"]);
  });

  it("follows the time part of an asset schedule, and nothing else without times", () => {
    const assets = { kind: "assets", condition: "s3://prices" };
    expect(next(dagOn({ ...assets, time: cron("@daily") }), "2026-03-10T12:00")).toBe("2026-03-11");
    for (const schedule of [assets, { kind: "manual" }, { kind: "custom", type: "my.Workdays" }]) {
      expect(next(dagOn(schedule, { startDate }), "2026-03-10")).toBeUndefined();
    }
  });

  it("refuses a schedule that cannot be followed", () => {
    expect(() => next(dagOn(delta({ seconds: 0 })), "2026-03-10")).toThrow("more than zero");
    expect(() => next(dagOn(cron("@daily", { timezone: "Mars/Gale" })), "2026-03-10")).toThrow("Mars/Gale");
  });
});

describe("02:30 in Berlin", () => {
  it.each([
    ["2025-03-29", "2025-03-29T01:30", "2025-03-30T01:30", "2025-03-31T00:30"],
    ["2025-10-25", "2025-10-25T00:30", "2025-10-26T01:30", "2025-10-27T01:30"],
  ])("fires once a day from %s", (start, ...expected) => {
    const dag = dagOn(cron("30 2 * * *", { timezone: "Europe/Berlin" }), { startDate: iso(start) });
    expect(take(served(dag, at(start) - DAY), 3).map(span)).toEqual(expected);
  });
});
