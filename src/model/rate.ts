export interface Rate {
  readonly count: number;
  readonly periodMs: number;
}

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

/** Reads `5/s`, `60 / min`, `100/15min` or `5 per second`. Anything else gives undefined. */
export function parseRate(text: string): Rate | undefined {
  const match = /^([1-9]\d*)\s*(?:\/|per)\s*([1-9]\d*)?\s*([a-z]+)$/.exec(text.trim().toLowerCase());
  const unitMs = UNITS.find(([unit]) => unit.test(match?.[3] ?? ""))?.[1];
  return match && unitMs ? { count: Number(match[1]), periodMs: Number(match[2] ?? 1) * unitMs } : undefined;
}
