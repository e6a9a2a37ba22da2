import type { TaskContext } from "dagfleet";
import type { Bar } from "../bars.ts";
import { ask, partOf, unexpected } from "./client.ts";

export type Security = {
  symbol: string;
  name: string | null;
  type: string;
  exchange: string;
  /** Yahoo's spelling, in which `GBp` is pence. */
  currency: string | null;
  timezone: string;
};

export interface Chart {
  security: Security;
  /** Oldest first, and one a day. */
  bars: Bar[];
  /** The day that was still being traded when Yahoo answered. */
  openDay: string | null;
  /** The days of splits and dividends. */
  eventDays: string[];
}

/** Yahoo's own word that it has no prices, unlike a failure to ask it. */
export interface NoChart {
  missing: string;
}

type Series = (number | null)[];

interface Result {
  meta: {
    longName?: string;
    instrumentType: string;
    exchangeName: string;
    currency: string | null;
    exchangeTimezoneName: string;
    currentTradingPeriod?: { regular: { start: number; end: number } };
  };
  timestamp?: number[];
  events?: Partial<Record<"splits" | "dividends", Record<string, { date: number }>>>;
  indicators: {
    quote: Partial<Record<"open" | "high" | "low" | "close" | "volume", Series>>[];
    adjclose?: { adjclose?: Series }[];
  };
}

interface Body {
  result: Result[] | null;
  error: { code: string; description: string } | null;
}

/** Daily bars from a time until now. */
export async function fetchChart(symbol: string, from: Date, context: TaskContext): Promise<Chart | NoChart> {
  const epoch = (time: number) => String(Math.floor(time / 1000));
  const query = { period1: epoch(+from), period2: epoch(Date.now()), interval: "1d", events: "div|split" };
  const answer = await ask(`/v8/finance/chart/${encodeURIComponent(symbol)}`, query, context);
  const { result, error } = partOf<Body>(answer, "chart");
  if (error && (error.code === "Not Found" || error.description.startsWith("Data doesn't exist")))
    return { missing: error.description };
  if (!result?.[0]) throw unexpected(answer);
  const answeredAt = Date.parse(answer.headers.get("date") ?? "") || Date.now();
  const chart = chartOf(symbol, result[0], answeredAt / 1000);
  return chart.bars.length > 0 ? chart : { missing: "Yahoo has no bars for these dates" };
}

function chartOf(symbol: string, result: Result, answeredAt: number): Chart {
  const { meta, timestamp = [], events, indicators } = result;
  // By the zone, as `meta.gmtoffset` is today's offset and not the bar's. Swedish dates are ISO dates.
  const format = new Intl.DateTimeFormat("sv-SE", { timeZone: meta.exchangeTimezoneName });
  const dayOf = (seconds: number) => format.format(seconds * 1000);
  const quote = indicators.quote[0];
  const adjusted = indicators.adjclose?.[0]?.adjclose;
  // Only its position ties a price to its day.
  if (
    [...Object.values(quote ?? {}), adjusted].some((series) => series && series.length !== timestamp.length)
  )
    throw new Error("Yahoo's prices do not line up with their days");

  // The last row can repeat a day. The later one counts, unless it is empty.
  const bars = new Map<string, Bar>();
  timestamp.forEach((seconds, n) => {
    const bar = {
      day: dayOf(seconds),
      open: quote?.open?.[n] ?? null,
      high: quote?.high?.[n] ?? null,
      low: quote?.low?.[n] ?? null,
      close: quote?.close?.[n] ?? null,
      adj_close: adjusted?.[n] ?? null,
      volume: quote?.volume?.[n] ?? null,
    };
    if (bar.close !== null || !bars.has(bar.day)) bars.set(bar.day, bar);
  });

  const trading = meta.currentTradingPeriod?.regular;
  return {
    security: {
      symbol,
      name: meta.longName ?? null,
      type: meta.instrumentType,
      exchange: meta.exchangeName,
      currency: meta.currency ?? null,
      timezone: meta.exchangeTimezoneName,
    },
    bars: [...bars.values()],
    openDay: trading && answeredAt < trading.end ? dayOf(trading.start) : null,
    eventDays: Object.values({ ...events?.splits, ...events?.dividends }).map(({ date }) => dayOf(date)),
  };
}
