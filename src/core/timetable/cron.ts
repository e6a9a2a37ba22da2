import { CronDate, CronPattern } from "croner";
import { UserError } from "../../model/user-error.js";
import { readCron } from "./cron-syntax.js";
import { memoise } from "./memoise.js";

/**
 * The readings of a wall clock that an expression matches. A reading is written as the instant at which
 * a clock in UTC shows it. Where there is no match, the answer is infinitely far off.
 */
export interface WallTimes {
  after(wall: number): number;
  before(wall: number): number;
  readonly everyHour: boolean;
}

/** Why a cron expression or preset is bad, in whole sentences, or undefined when it is good. */
export function checkCron(expression: string): string | undefined {
  const result = compileOnce(expression);
  return typeof result === "string" ? result : undefined;
}

export function wallTimes(expression: string): WallTimes {
  const result = compileOnce(expression);
  if (typeof result === "string") throw new UserError(result);
  return result;
}

const compileOnce = memoise(4096, (expression: string): WallTimes | string => {
  try {
    const times = compile(expression);
    return Number.isFinite(times.after(-1)) ? times : "It can never fire: no date matches it.";
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
});

function compile(expression: string): WallTimes {
  const { patterns: texts, bothDayFields, everyHour } = readCron(expression);
  const patterns = texts.map(toPattern);
  const options = { domAndDow: bothDayFields };
  const dateAt = (wall: number): CronDate => new CronDate(new Date(wall), 0);
  return {
    everyHour,
    after: (wall) =>
      Math.min(...patterns.map((one) => dateAt(wall).increment(one, options, false)?.getTime() ?? Infinity)),
    before: (wall) =>
      Math.max(...patterns.map((one) => dateAt(wall).decrement(one, options)?.getTime() ?? -Infinity)),
  };
}

function toPattern(text: string): CronPattern {
  const pattern = new CronPattern(text);
  // croner keeps a flag for each of 10,000 years, 80 kB a pattern, and reads none when any year will do.
  pattern.year = pattern.starYear ? [] : pattern.year.slice(0, pattern.year.lastIndexOf(1) + 1);
  return pattern;
}
