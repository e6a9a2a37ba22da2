import { describe, expect, it } from "vitest";
import { checkCron, wallTimes } from "../../../src/core/timetable/cron.js";

function matches(expression, count) {
  const times = wallTimes(expression);
  let wall = Date.parse("2026-01-01T00:00Z") - 1;
  return Array.from({ length: count }, () => {
    wall = times.after(wall);
    return new Date(wall).toISOString();
  });
}

describe("cron spellings", () => {
  it.each([
    [" @Daily ", "2026-01-01", "2026-01-02"],
    ["@quarterly", "2026-01-01", "2026-04-01"],
    ["@annually", "2026-01-01", "2027-01-01"],
    ["0\t0  * * l5", "2026-01-30", "2026-02-27"],
    ["0 0 * * L7", "2026-01-25", "2026-02-22"],
    ["0 0 * * 5-1", "2026-01-02", "2026-01-03", "2026-01-04", "2026-01-05", "2026-01-09"],
    ["0 0 * * 0-7", "2026-01-01", "2026-01-02", "2026-01-03", "2026-01-04", "2026-01-05"],
    ["0 0 * * mon-tue#1", "2026-01-05", "2026-01-06", "2026-02-02"],
    ["0 0 1 Nov-Mar/2 ?", "2026-01-01", "2026-03-01", "2026-11-01"],
    ["5/15 * * * *", "2026-01-01T00:05", "2026-01-01T00:20"],
    ["59/15 * * * *", "2026-01-01T00:59", "2026-01-01T01:59"],
    ["*/90 * * * *", "2026-01-01T00:00", "2026-01-01T01:00"],
    ["0 0 15,L * *", "2026-01-15", "2026-01-31", "2026-02-15", "2026-02-28"],
    ["0 0 30-L * *", "2026-01-30", "2026-01-31", "2026-03-30"],
    ["0 0 1W * *", "2026-01-01", "2026-02-02"],
    ["0 0 30W * *", "2026-01-30", "2026-02-27", "2026-03-30"],
    ["0 0 31W * *", "2026-01-30", "2026-02-27", "2026-03-31", "2026-04-30"],
    ["0 0 1-31 * MON", "2026-01-01", "2026-01-02"],
    ["0 0 31 2 MON", "2026-02-02", "2026-02-09"],
    ["0 0 13 * FRI#2", "2026-02-13", "2026-03-13", "2026-11-13"],
    ["1 2 * * * 3", "2026-01-01T02:01:03", "2026-01-02T02:01:03"],
    ["0 0 1 1 * 0 2030/5", "2030-01-01", "2035-01-01"],
  ])("reads %j", (expression, ...expected) => {
    expect(checkCron(expression)).toBeUndefined();
    expect(matches(expression, expected.length)).toEqual(
      expected.map((time) => expect.stringContaining(time)),
    );
  });
});

describe("checkCron", () => {
  it.each([
    ["", "this has 0"],
    ["0 0 * *", "this has 4"],
    ["0 0 * * * * * *", "this has 8"],
    ["@dialy", 'Did you mean "@daily"?'],
    ["hourly", 'Did you mean "@hourly"?'],
    ["60 * * * *", 'The minute must be 0 to 59, not "60"'],
    ["0 24 * * *", 'The hour must be 0 to 23, not "24"'],
    ["0 0 0 * *", 'The day of the month must be 1 to 31, not "0"'],
    ["0 0 * 13 *", "1 to 12, or jan to dec"],
    ["0 0 * * monday", '0 to 7, or sun to sat, not "monday"'],
    ["*/0 * * * *", "step of zero"],
    ["1,,2 * * * *", "not a value, a range or a step"],
    ["? * * * *", "not a value, a range or a step"],
    ["0 9-9 * * *", "Write 9 or *"],
    ["0 0 * * 5L", "Write L5"],
    ["0 0 LW * *", "Write 31W"],
    ["0 0 * * 1#6", "from 1 to 5"],
    ["0 0 * * 1,2#1", "mixes plain weekdays"],
    ["0 0 * * * 0 2031-2030", "runs backwards"],
    ["0 0 30 2 *", "never fire"],
    ["0 0 31 4,6 *", "never fire"],
    ["0 0 1 * MON#2", "never fire"],
    ["0 0 29 2 * 0 2027", "never fire"],
  ])("refuses %j", (expression, reason) => {
    expect(checkCron(expression)).toContain(reason);
  });

  it("refuses an endless list", () => {
    expect(checkCron(`${"0-59,".repeat(100_000)}0 * * * *`)).toContain("at most 2000 characters");
  });
});
