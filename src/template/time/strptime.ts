import { fail } from "../error.js";
import { spend } from "../python/budget.js";
import { DAY, MIDNIGHT, MONTHS, timeOf, WEEKDAYS } from "./calendar.js";
import { Moment } from "./moment.js";
import { fixedZone, parseOffset } from "./zone.js";

const MAX_FORMAT_LENGTH = 200;

const shortened = (names: readonly string[]): string[] => names.map((name) => name.slice(0, 3));

// Each prefers two digits, and falls back on one, so that `%m%d` reads `131` as January 31.
const PATTERNS = new Map(
  Object.entries({
    Y: String.raw`\d{4}`,
    y: String.raw`\d\d`,
    m: "1[0-2]|0?[1-9]",
    d: String.raw`3[01]|[12]\d|[0 ]?[1-9]`,
    j: String.raw`36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`,
    H: String.raw`2[0-3]|[01]?\d`,
    I: "1[0-2]|0?[1-9]",
    M: String.raw`[0-5]?\d`,
    S: String.raw`[0-5]?\d`,
    f: String.raw`\d{1,6}`,
    p: "am|pm",
    B: MONTHS.join("|"),
    b: shortened(MONTHS).join("|"),
    A: WEEKDAYS.join("|"),
    a: shortened(WEEKDAYS).join("|"),
    z: String.raw`Z|[+-]\d\d:?[0-5]\d(?::?[0-5]\d)?`,
    Z: "UTC|GMT",
  }),
);

const patternCache = new Map<string, RegExp>();

function patternOf(format: string): RegExp {
  if (format.length > MAX_FORMAT_LENGTH) fail(`A date format has more than ${MAX_FORMAT_LENGTH} characters.`);
  spend(200);
  const seen = new Set<string>();
  const source = format.replace(/%(.?)|\s+|[^\w]/gs, (whole, directive?: string) => {
    if (directive === undefined) return whole.trim() === "" ? String.raw`\s+` : `\\${whole}`;
    if (directive === "%") return "%";
    if (seen.has(directive)) fail(`The date format has ${whole} twice.`);
    seen.add(directive);
    return `(?<${directive}>${PATTERNS.get(directive) ?? fail(`${whole} is not supported for reading a date.`)})`;
  });
  const pattern = new RegExp(`^${source}$`, "i");
  if (patternCache.size < 1000) patternCache.set(format, pattern);
  return pattern;
}

export function strptime(text: string, format: string): Moment {
  const match =
    text.length <= MAX_FORMAT_LENGTH * 2 && (patternCache.get(format) ?? patternOf(format)).exec(text);
  if (!match) fail(`"${text.slice(0, 60)}" does not match the date format "${format.slice(0, 60)}".`);
  const { Y, y, m, B, b = B, d, j, H, I, p, M, S, f, z } = match.groups ?? {};
  const year = y === undefined ? Number(Y ?? 1900) : Number(y) + (Number(y) < 69 ? 2000 : 1900);
  const month = b
    ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(b.toLowerCase())) + 1
    : Number(m ?? 1);
  const midnight = j
    ? timeOf({ year, month: 1, day: 1, ...MIDNIGHT }) + BigInt(Number(j) - 1) * DAY
    : timeOf({ year, month, day: Number(d ?? 1), ...MIDNIGHT });
  const hour = I ? (Number(I) % 12) + (p?.toLowerCase() === "pm" ? 12 : 0) : Number(H ?? 0);
  const seconds = hour * 3600 + Number(M ?? 0) * 60 + Number(S ?? 0);
  const clock = midnight + BigInt(seconds * 1e6 + Number((f ?? "").padEnd(6, "0")));
  return Moment.atClock("datetime", clock, z === undefined ? undefined : fixedZone(parseOffset(z)));
}
