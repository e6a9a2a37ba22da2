import { fail } from "../error.js";
import { reserve, spend } from "../python/budget.js";
import { floorDivide } from "../python/numbers.js";
import { dayOfYear, digits, isoWeekOf, MONTHS, SECOND, WEEKDAYS, weekdayOf } from "./calendar.js";
import type { Moment } from "./moment.js";
import { offsetText } from "./zone.js";

type Print = (moment: Moment) => string;

const monthName: Print = ({ fields }) => MONTHS[fields.month - 1] as string;
const dayName: Print = ({ clock }) => WEEKDAYS[weekdayOf(clock)] as string;
const hour12 = ({ fields }: Moment): number => fields.hour % 12 || 12;
const meridiem: Print = ({ fields }) => (fields.hour < 12 ? "AM" : "PM");
const offset =
  (separator: string): Print =>
  (moment) =>
    moment.zone ? offsetText(moment.offset, separator) : "";
const abbreviation: Print = ({ zone, instant }) => zone?.abbreviationAt(instant) ?? "";
const weekFrom =
  (firstDay: number): Print =>
  ({ fields, clock }) =>
    digits(Math.floor((dayOfYear(fields) + 6 - ((weekdayOf(clock) + 7 - firstDay) % 7)) / 7));

/** The directives that are short for others. */
export const COMPOUND_DIRECTIVES = new Map(
  Object.entries({
    c: "%a %b %e %H:%M:%S %Y",
    D: "%m/%d/%y",
    x: "%m/%d/%y",
    F: "%Y-%m-%d",
    T: "%H:%M:%S",
    X: "%H:%M:%S",
    R: "%H:%M",
    r: "%I:%M:%S %p",
    h: "%b",
  }),
);

const DIRECTIVES = new Map<string, Print>(
  Object.entries({
    Y: ({ fields }) => String(fields.year),
    y: ({ fields }) => digits(fields.year % 100),
    C: ({ fields }) => digits(Math.floor(fields.year / 100)),
    m: ({ fields }) => digits(fields.month),
    d: ({ fields }) => digits(fields.day),
    e: ({ fields }) => String(fields.day).padStart(2),
    j: ({ fields }) => digits(dayOfYear(fields), 3),
    H: ({ fields }) => digits(fields.hour),
    k: ({ fields }) => String(fields.hour).padStart(2),
    I: (moment) => digits(hour12(moment)),
    l: (moment) => String(hour12(moment)).padStart(2),
    M: ({ fields }) => digits(fields.minute),
    S: ({ fields }) => digits(fields.second),
    f: ({ fields }) => digits(fields.microsecond, 6),
    s: ({ instant }) => String(floorDivide(instant, SECOND)),
    p: meridiem,
    P: (moment) => meridiem(moment).toLowerCase(),
    B: monthName,
    b: (moment) => monthName(moment).slice(0, 3),
    A: dayName,
    a: (moment) => dayName(moment).slice(0, 3),
    u: ({ clock }) => String(weekdayOf(clock) + 1),
    w: ({ clock }) => String((weekdayOf(clock) + 1) % 7),
    U: weekFrom(6),
    W: weekFrom(0),
    V: ({ clock }) => digits(isoWeekOf(clock).week),
    G: ({ clock }) => String(isoWeekOf(clock).year),
    g: ({ clock }) => digits(isoWeekOf(clock).year % 100),
    z: offset(""),
    ":z": offset(":"),
    Z: abbreviation,
    n: () => "\n",
    t: () => "\t",
    "%": () => "%",
  } satisfies Record<string, Print>),
);

/** As on Linux, where `%-d` drops the zero and an unknown directive stays as it is. */
export function strftime(moment: Moment, format: string): string {
  const text = format.replace(/%([-_0^]?)(:z|.)/g, (whole, flag: string, directive: string) => {
    spend(4);
    const compound = COMPOUND_DIRECTIVES.get(directive);
    const part = compound ? strftime(moment, compound) : DIRECTIVES.get(directive)?.(moment);
    if (part === undefined) return whole;
    if (flag === "^") return part.toUpperCase();
    if (flag === "" || compound) return part;
    return part.replace(/^[0 ]+(?=\d)/, (padding) =>
      (flag === "-" ? "" : flag === "_" ? " " : "0").repeat(padding.length),
    );
  });
  reserve(text.length);
  return text;
}

function ordinal(number: number): string {
  const isTeen = Math.floor(number / 10) % 10 === 1;
  return number + ((isTeen ? undefined : ["th", "st", "nd", "rd"][number % 10]) ?? "th");
}

/** Pendulum's tokens, where strftime has the same. */
const AS_DIRECTIVES = new Map(
  Object.entries({
    ...{ YYYY: "%Y", YY: "%y", Y: "%Y", MMMM: "%B", MMM: "%b", MM: "%m", M: "%-m", DDDD: "%j", DDD: "%-j" },
    ...{
      DD: "%d",
      D: "%-d",
      dddd: "%A",
      ddd: "%a",
      d: "%w",
      E: "%u",
      HH: "%H",
      H: "%-H",
      hh: "%I",
      h: "%-I",
    },
    ...{ mm: "%M", m: "%-M", ss: "%S", s: "%-S", A: "%p", X: "%s", ZZ: "%z", Z: "%:z", zz: "%Z" },
    ...{ LT: "%-I:%M %p", LTS: "%-I:%M:%S %p", L: "%m/%d/%Y", LL: "%B %-d, %Y" },
    ...{ LLL: "%B %-d, %Y %-I:%M %p", LLLL: "%A, %B %-d, %Y %-I:%M %p" },
  }),
);

const quarter = ({ fields }: Moment): number => Math.ceil(fields.month / 3);

const OWN_TOKENS = new Map<string, Print>(
  Object.entries({
    Q: (moment) => String(quarter(moment)),
    Qo: (moment) => ordinal(quarter(moment)),
    Mo: ({ fields }) => ordinal(fields.month),
    Do: ({ fields }) => ordinal(fields.day),
    DDDo: ({ fields }) => ordinal(dayOfYear(fields)),
    do: ({ clock }) => ordinal((weekdayOf(clock) + 1) % 7),
    wo: ({ clock }) => ordinal(isoWeekOf(clock).week),
    dd: (moment) => dayName(moment).slice(0, 2),
    e: ({ clock }) => String((weekdayOf(clock) + 1) % 7),
    x: ({ instant }) => String(floorDivide(instant, 1000n)),
    z: ({ zone }) => zone?.name ?? "",
  } satisfies Record<string, Print>),
);

const TOKEN = new RegExp(
  String.raw`\[([^[]+)\]|\\(.)|S{1,6}|${[...AS_DIRECTIVES.keys(), ...OWN_TOKENS.keys()]
    .sort((one, other) => other.length - one.length)
    .join("|")}`,
  "g",
);

/** Pendulum's `format`, in English. */
export function formatTokens(moment: Moment, format: string): string {
  if (/%[YmdHMS]/.test(format))
    fail("format() takes tokens such as YYYY-MM-DD. For %Y and the like, use strftime().");
  const text = format.replace(TOKEN, (token, bracketed?: string, escaped?: string) => {
    spend(4);
    const directives = AS_DIRECTIVES.get(token);
    if (directives) return strftime(moment, directives);
    return (
      bracketed ?? escaped ?? OWN_TOKENS.get(token)?.(moment) ?? strftime(moment, "%f").slice(0, token.length)
    );
  });
  reserve(text.length);
  return text;
}
