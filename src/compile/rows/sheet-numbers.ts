/** What a number format makes of a cell, as far as its meaning goes. A number is the least count of digits. */
export type NumberStyle = "date" | "time" | number;

const DAY_MS = 86_400_000;
const DAYS_BEFORE_1970 = { from1900: 25_569, from1904: 24_107 };

/** `format` is a format code, or the number of one that the standard builds in. */
export function numberStyleOf(format: string | number): NumberStyle {
  if (typeof format === "number") {
    const within = (...ranges: [number, number][]): boolean =>
      ranges.some(([low, high]) => format >= low && format <= high);
    if (within([18, 21], [32, 35], [45, 47])) return "time";
    return within([14, 17], [22, 22], [27, 31], [36, 36], [50, 58]) ? "date" : 0;
  }
  // Quoted text, escaped characters, padding, colours and locales say nothing of the value.
  const code = format.slice(0, 255).replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general/gi, "");
  if (/[dy]|mmm/i.test(code)) return "date";
  if (/[hs]|\[m/i.test(code)) return "time";
  return /^0+(?=;|$)/.exec(code)?.[0].length ?? 0;
}

/** A stored number as text: an ISO date, `h:mm:ss`, digits with the zeros that the sheet shows, or the number. */
export function numberText(stored: string, style: NumberStyle, startsIn1904: boolean): string {
  const number = Number(stored);
  if (!Number.isFinite(number)) return stored;
  if (typeof style === "number" || number < 0) {
    // A spreadsheet shows 15 digits, which hides the noise in 0.1 + 0.2.
    const text = /^-?\d+$/.test(stored) ? stored : String(Number(number.toPrecision(15)));
    return typeof style === "number" && /^\d+$/.test(text) ? text.padStart(style, "0") : text;
  }
  const seconds = Math.round(number * 86_400);
  if (style === "time") {
    const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
    return parts.map((part) => String(part).padStart(2, "0")).join(":");
  }
  // The 1900 system counts a 29 February 1900, which never was.
  const offset = startsIn1904 ? DAYS_BEFORE_1970.from1904 : DAYS_BEFORE_1970.from1900 - (number < 60 ? 1 : 0);
  const time = new Date(seconds * 1000 - offset * DAY_MS);
  return Number.isNaN(time.getTime()) ? stored : time.toISOString().replace(/(T00:00:00)?\.000Z$/, "");
}
