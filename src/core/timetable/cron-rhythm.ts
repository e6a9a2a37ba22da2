import { type WallTimes, wallTimes } from "./cron.js";
import { memoise } from "./memoise.js";
import { DAY, FIRST_TIME, floorTo, LAST_TIME, SECOND } from "./period.js";
import type { Rhythm } from "./rhythm.js";
import { type ClockChange, type Zone, zoneNamed } from "./zone.js";

/** The DAGs of a fleet ask the same few questions, so those with one schedule share one set of answers. */
export function cronRhythm(expressions: readonly string[], timezone: string): Rhythm {
  return sharedRhythm(`${timezone}|${expressions.join("|")}`);
}

const sharedRhythm = memoise(2048, (key: string): Rhythm => {
  const [timezone = "", ...expressions] = key.split("|");
  const zone = zoneNamed(timezone);
  const crons = expressions.map(wallTimes);
  const afterSecond = memoise(32, (time: number) => Math.min(...crons.map((c) => fireAfter(time, c, zone))));
  const beforeSecond = memoise(32, (time: number) =>
    Math.max(...crons.map((c) => fireBefore(time, c, zone))),
  );
  const after = (time: number): number => afterSecond(floorTo(time, SECOND));
  const before = (time: number): number => beforeSecond(-floorTo(-time, SECOND));
  const alignDown = (time: number): number => before(time + 1);
  return {
    after,
    before,
    alignUp: (time) => after(time - 1),
    alignDown,
    advance: (tick, time) => (time > tick ? Math.max(tick, alignDown(time)) : tick),
    periodStart: alignDown,
  };
});

/**
 * The whole rule for clock changes. The new offset counts from the change, and the old one until this instant.
 * - Forward: the old offset runs on through the gap, so a skipped time fires late by the gap's length.
 * - Back: it stops short of the repeated span, so a time there fires once, on the second pass. A schedule
 *   for every hour fires on both.
 */
function oldOffsetEnd({ at, before, after }: ClockChange, cron: WallTimes): number {
  return after < before && cron.everyHour ? at : at + after - before;
}

function fireAfter(time: number, cron: WallTimes, zone: Zone): number {
  for (let from = Math.max(time, FIRST_TIME); from < LAST_TIME; ) {
    const change = zone.changeNear(from);
    const { at, before, after } = change;
    const byOld = cron.after(from + before) - before;
    const byNew = at === Infinity ? at : cron.after(Math.max(from, at - 1) + after) - after;
    const fire = byOld < oldOffsetEnd(change, cron) ? Math.min(byOld, byNew) : byNew;
    if (fire <= from + DAY) return fire;
    // The offsets hold only for a day, so a distant match is worked out again from close by.
    from = Math.max(from + DAY, fire - 2 * DAY);
  }
  return Infinity;
}

function fireBefore(time: number, cron: WallTimes, zone: Zone): number {
  for (let until = Math.min(time, LAST_TIME); until > FIRST_TIME; ) {
    const change = zone.changeNear(until);
    const { at, before, after } = change;
    const byOld = cron.before(Math.min(until, oldOffsetEnd(change, cron)) + before) - before;
    const byNew = until > at ? cron.before(until + after) - after : -Infinity;
    const fire = byNew >= at ? Math.max(byOld, byNew) : byOld;
    if (fire >= until - DAY) return fire;
    until = Math.min(until - DAY, fire + 2 * DAY);
  }
  return -Infinity;
}
