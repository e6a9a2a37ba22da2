const DAY_MS = 86_400_000;

/** Reads a `GivenTime`. As the end of a range, a date alone stands for its whole day. */
export function timeOf(given: string, as?: "end"): number;
export function timeOf(given: string | undefined, as?: "end"): number | undefined;
export function timeOf(given: string | undefined, as?: "end"): number | undefined {
  if (given === undefined) return undefined;
  if (!given.includes("T")) return Date.parse(given) + (as === "end" ? DAY_MS - 1 : 0);
  return Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(given) ? given : `${given}Z`);
}
