import { FailTask, type Lane, type TaskContext } from "dagfleet";
import { withDatabase } from "../database/open.ts";

interface Ticker {
  symbol: string;
  /** Rows in the database. A lane that failed late, on its metadata, has them too. */
  bars: number;
  setAside: number;
}

export interface Report {
  totals: Record<"tickers" | "loaded" | "invalid" | "failed" | "bars" | "setAside", number>;
  loaded: Ticker[];
  invalid: (Ticker & { reason: string | null })[];
  failed: (Ticker & { reason: string | null; task: string | null })[];
}

/** It starts from the lanes, not from their results, so a ticker that failed cannot go missing. */
export async function generateReport(
  { tickers, lanes }: { tickers: string[] | null; lanes: Lane[] },
  context: TaskContext,
): Promise<Report> {
  // A list that failed gives no lanes, as an empty one does, and "0 failed" would then be untrue.
  if (!tickers) throw new FailTask("Nothing was loaded, because a task before the tickers failed");
  const bars = await rowCounts("bars", context);
  const setAside = await rowCounts("set_aside_bars", context);
  const ticker = ({ key }: Lane) => ({
    symbol: key,
    bars: bars.get(key) ?? 0,
    setAside: setAside.get(key) ?? 0,
  });
  const ended = (state: Lane["state"]) => lanes.filter((lane) => lane.state === state);
  const sum = (counts: Map<string, number>) =>
    lanes.reduce((all, { key }) => all + (counts.get(key) ?? 0), 0);

  const loaded = ended("success").map(ticker);
  const invalid = ended("skipped").map((lane) => ({ ...ticker(lane), reason: lane.error }));
  const failed = ended("failed").map((lane) => ({ ...ticker(lane), reason: lane.error, task: lane.task }));
  const totals = {
    tickers: lanes.length,
    loaded: loaded.length,
    invalid: invalid.length,
    failed: failed.length,
    bars: sum(bars),
    setAside: sum(setAside),
  };
  const report = { totals, loaded, invalid, failed };
  console.log(linesOf(report).join("\n"));
  return report;
}

async function rowCounts(
  table: "bars" | "set_aside_bars",
  context: TaskContext,
): Promise<Map<string, number>> {
  const rows = await withDatabase(context, (database) =>
    database.query<{ symbol: string; n: number }>(
      `select symbol, count(*) as n from ${table} group by symbol`,
    ),
  );
  return new Map(rows.map(({ symbol, n }) => [symbol, n]));
}

function linesOf({ totals, loaded, invalid, failed }: Report): string[] {
  const rows = ({ bars, setAside }: Omit<Ticker, "symbol">) => `${bars} bars stored, ${setAside} set aside`;
  return [
    ...loaded.map((each) => `loaded  ${each.symbol}: ${rows(each)}`),
    ...invalid.map((each) => `invalid ${each.symbol}: ${each.reason}`),
    ...failed.map((each) => `failed  ${each.symbol} in ${each.task}: ${each.reason} (${rows(each)})`),
    `${totals.tickers} tickers: ${totals.loaded} loaded, ${totals.invalid} invalid, ${totals.failed} failed`,
    rows(totals),
  ];
}
