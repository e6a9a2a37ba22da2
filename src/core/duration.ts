const DAY = 86_400;

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|msecs?|millis|milliseconds?)$/, 0.001],
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, DAY],
  [/^(w|wks?|weeks?)$/, 7 * DAY],
];

const LONGEST_TEXT = 100;
const SECONDS = /^\d+(\.\d+)?$/;
// Python prints a timedelta as `1 day, 2:00:00`, and pandas as `1 days 02:00:00`.
const CLOCK = /^(?:(\d+) ?days?,? )?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/;
const ISO = /^p((?:[\d.]+[wd])*)(?:t((?:[\d.]+[hms])+))?$/;
const PART = /(\d+(?:\.\d+)?|\.\d+) ?([a-z]+)(?:,? and |, | |(?=\d)|$)/gy;
// Markets and pandas write a month as `1M`.
const MINUTES_OR_MONTHS = /^[\d.]+ ?M$/;

/**
 * Seconds, from `90`, `5m`, `2 hours`, `1h30m`, `1 day 2 hours`, `PT5M` or `01:30:00`. Anything else gives
 * undefined, and so does what has no one length: months, years, `12:30` and `1M`.
 */
export function parseDuration(text: string): number | undefined {
  const typed = text.trim().replace(/\s+/g, " ");
  if (typed.length > LONGEST_TEXT || MINUTES_OR_MONTHS.test(typed)) return undefined;
  const seconds = secondsOf(typed.toLowerCase());
  return seconds === undefined ? undefined : Number(seconds.toFixed(6));
}

function secondsOf(text: string): number | undefined {
  if (SECONDS.test(text)) return Number(text);
  const clock = CLOCK.exec(text);
  if (clock) return sumOfParts(`${clock[1] ?? 0}d${clock[2]}h${clock[3]}m${clock[4]}s`);
  const iso = ISO.exec(text);
  return sumOfParts(iso ? `${iso[1]}${iso[2] ?? ""}` : text);
}

function sumOfParts(text: string): number | undefined {
  const used = new Set<number>();
  let total = 0;
  let length = 0;
  for (const [part, count, name = ""] of text.matchAll(PART)) {
    const unit = UNITS.find(([spelling]) => spelling.test(name))?.[1];
    if (unit === undefined || used.has(unit)) return undefined;
    used.add(unit);
    total += Number(count) * unit;
    length += part.length;
  }
  return length > 0 && length === text.length ? total : undefined;
}

/** Why `parseDuration` refused the text, as the end of a sentence that starts with it. */
export function durationFault(text: string): string {
  const typed = text.trim();
  const [, first, second] = /^(\d+):([0-5]\d)$/.exec(typed) ?? [];
  if (first) return `could be hours or minutes: write ${first}h${second}m or ${first}m${second}s`;
  if (MINUTES_OR_MONTHS.test(typed))
    return `could be minutes or months: write ${typed.toLowerCase()}, or days`;
  if (/\d ?(mo|months?|y|yrs?|years?)\b/i.test(typed)) return "has no fixed length: write it in days";
  return "is not a duration: write seconds, or something like 5m, 2 hours or 1h30m";
}
