import type { TaskContext } from "dagfleet";
import { faultOf, isRestated } from "../bars.ts";
import { withDatabase } from "../database/open.ts";
import { type BadBar, storeBars, storedBars, storedRange } from "../database/prices.ts";
import type { Chart } from "../yahoo/chart.ts";
import { chartSince, daysBefore } from "./charts.ts";
import { keepDownload, readDownload } from "./downloads.ts";

/** Yahoo revises and fills in recent bars, so an update asks for these days again. */
const OVERLAP_DAYS = 10;

interface Wanted {
  symbol: string;
  /** Ask only for recent bars, if the ticker has a history and it still holds. */
  update?: boolean;
}

export interface Download {
  symbol: string;
  bars: number;
  isWhole: boolean;
}

export interface Checked extends Download {
  /** The reason for each bar that is set aside, by its day. */
  faults: Record<string, string>;
}

export async function downloadOhlcv({ symbol, update }: Wanted, context: TaskContext): Promise<Download> {
  const stored = await withDatabase(context, (database) => storedRange(database, symbol));
  const recent = update && stored ? await recentBars(symbol, stored.newest, context) : undefined;

  const start = new Date(context.ds);
  start.setUTCFullYear(start.getUTCFullYear() - Number(context.params.years_back));
  // Never later than the oldest stored bar, or a split would leave older bars at the old scale. That day may
  // begin before UTC's does.
  const isOlder = stored && (update || new Date(stored.oldest) < start);
  const chart = recent ?? (await chartSince(symbol, daysBefore(isOlder ? stored.oldest : start, 1), context));
  const first = isOlder ? stored.oldest : start.toISOString().slice(0, 10);
  const bars = chart.bars.filter(({ day }) => day >= first);

  await keepDownload({ ...chart, bars }, context);
  return { symbol, bars: bars.length, isWhole: !recent };
}

/** Undefined after a split or a dividend, when the whole history must be loaded again. */
async function recentBars(symbol: string, newest: string, context: TaskContext): Promise<Chart | undefined> {
  const chart = await chartSince(symbol, daysBefore(newest, OVERLAP_DAYS), context);
  const overlap = await withDatabase(context, (database) => storedBars(database, symbol, chart.bars[0]?.day));
  const isOutdated = chart.eventDays.some((day) => day > newest) || isRestated(overlap, chart.bars);
  if (isOutdated) console.log(`Yahoo has restated the prices of ${symbol}, so all of them are loaded again`);
  return isOutdated ? undefined : chart;
}

export async function validateOhlcv(
  { download }: { download: Download },
  context: TaskContext,
): Promise<Checked> {
  const { bars, openDay } = await readDownload(context);
  const faults: Checked["faults"] = {};
  for (const bar of bars) {
    const fault = bar.day === openDay ? "the trading day had not ended" : faultOf(bar);
    if (fault) faults[bar.day] = fault;
  }
  return { ...download, faults };
}

export async function insertOhlcv({ checked }: { checked: Checked }, context: TaskContext) {
  const { symbol, faults, isWhole } = checked;
  const { bars } = await readDownload(context);
  const good = bars.filter(({ day }) => !faults[day]);
  const bad = bars.flatMap((bar): BadBar[] => {
    const reason = faults[bar.day];
    return reason ? [{ ...bar, reason }] : [];
  });
  const changed = await withDatabase(context, (database) =>
    storeBars(database, { symbol, good, bad, isWhole }),
  );
  return { bars: good.length, changed, setAside: bad.length };
}
