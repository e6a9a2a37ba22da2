/** One trading day. Prices are adjusted for splits, and `adj_close` for dividends too. */
export type Bar = {
  /** The date at the exchange, as `2026-03-13`. */
  day: string;
  open: number | null;
  high: number | null;
  low: number | null;
  close: number | null;
  adj_close: number | null;
  volume: number | null;
};

/** Yahoo keeps prices as 32-bit floats, so equal prices may differ by about this share. */
const FLOAT_NOISE = 1e-6;
/** Adjusted prices wobble between requests by less than this share. */
const RESTATEMENT = 1e-5;

/** Why a bar cannot be true, if it cannot. */
export function faultOf({ open, high, low, close, volume }: Bar): string | undefined {
  if (open === null || high === null || low === null || close === null) return "a price is missing";
  if (Math.min(open, high, low, close) <= 0) return "a price is not above zero";
  if (low > Math.min(open, close, high) * (1 + FLOAT_NOISE)) return "the low is not the lowest price";
  if (high < Math.max(open, close) * (1 - FLOAT_NOISE)) return "the high is not the highest price";
  if (volume !== null && volume < 0) return "the volume is negative";
  return undefined;
}

/** A split or a dividend changes every earlier bar, so the oldest day that both lists have shows it. */
export function isRestated(stored: readonly Bar[], fresh: readonly Bar[]): boolean {
  const storedOn = new Map(stored.map((bar) => [bar.day, bar]));
  const now = fresh.find((bar) => bar.close !== null && storedOn.has(bar.day));
  const before = now && storedOn.get(now.day);
  if (!now || !before) return false;
  return differ(before.close, now.close) || differ(before.adj_close, now.adj_close);
}

function differ(a: number | null, b: number | null): boolean {
  return a !== null && b !== null && Math.abs(a - b) > Math.abs(a) * RESTATEMENT;
}
