import { dag, forEach, type Output, pythonObject, task } from "dagfleet";
import { minutes } from "./settings.ts";
import { discardDownload } from "./tasks/downloads.ts";
import { type Download, downloadOhlcv, insertOhlcv, validateOhlcv } from "./tasks/prices.ts";
import { generateReport } from "./tasks/report.ts";
import {
  createTables,
  downloadMetadata,
  insertMetadata,
  registerSecurity,
  validateTicker,
} from "./tasks/securities.ts";
import { getList, mergeLists, registeredTickers } from "./tasks/tickers.ts";

const SOURCES = ["sp500", "russell3000", "nasdaq"] as const;
const LANES = { maxActive: 20, tolerateFailures: "5%" } as const;
const SHARED = {
  tags: ["market"],
  maxActiveRuns: 1,
  defaultArgs: { retryExponentialBackoff: true, executionTimeout: "10m" },
};

const retry = (retries: number, firstDelay: number) => ({ retries, retryDelay: minutes(firstDelay) });
const yahoo = (retries: number, firstDelay: number) => ({
  ...retry(retries, firstDelay),
  rateLimit: "yahoo",
});
const rules = (schema: Record<string, unknown>) => pythonObject("airflow.sdk.Param", schema);

function checkAndInsert(download: Output<Download>) {
  const checked = task("validate_ohlcv", validateOhlcv, { args: { download }, ...retry(1, 1) });
  return task("insert_ohlcv", insertOhlcv, {
    args: { checked },
    onSuccessCallback: discardDownload,
    ...retry(3, 1),
  });
}

export const history = dag(
  "market_history",
  {
    ...SHARED,
    description: "Loads the price history of every ticker in a list",
    params: {
      years_back: rules({ default: 10, type: "integer", minimum: 1, maximum: 10 }),
      ticker_source: rules({ default: "sp500", enum: [...SOURCES, "all"] }),
      ticker_limit: rules({ default: 0, type: "integer", minimum: 0, maximum: 5000 }),
    },
  },
  () => {
    const tables = task("create_tables", createTables, retry(2, 1));
    const lists = SOURCES.map((source) =>
      task(`get_${source}`, getList, { args: { source }, after: tables, ...retry(2, 1) }),
    );
    const rows = task("merge_lists", mergeLists, {
      args: { lists },
      triggerRule: "none_failed_min_one_success",
    });

    const { lanes } = forEach("ticker", { rows, ...LANES }, (row) => {
      const security = task("validate_ticker", validateTicker, { args: { symbol: row }, ...yahoo(2, 1) });
      const symbol = task("register_security", registerSecurity, { args: { security }, ...retry(2, 1) });
      const download = task("download_ohlcv", downloadOhlcv, { args: { symbol }, ...yahoo(3, 2) });
      const after = checkAndInsert(download);
      const profile = task("download_metadata", downloadMetadata, {
        args: { symbol },
        after,
        ...yahoo(3, 2),
      });
      task("insert_metadata", insertMetadata, { args: { profile }, ...retry(3, 1) });
    });
    task("generate_report", generateReport, {
      args: { tickers: rows, lanes },
      triggerRule: "all_done",
      ...retry(2, 1),
    });
  },
);

export const update = dag(
  "market_update",
  {
    ...SHARED,
    description: "Adds the newest bars of every ticker in the database",
    schedule: "30 18 * * 1-5",
    timezone: "America/New_York",
    // For a ticker that has no bars yet.
    params: { years_back: 10 },
  },
  () => {
    const tables = task("create_tables", createTables, retry(2, 1));
    const rows = task("get_registered", registeredTickers, { after: tables, ...retry(2, 1) });
    const { lanes } = forEach("ticker", { rows, ...LANES }, (symbol) => {
      const args = { symbol, update: true };
      checkAndInsert(task("download_ohlcv", downloadOhlcv, { args, ...yahoo(3, 2) }));
    });
    task("generate_report", generateReport, {
      args: { tickers: rows, lanes },
      triggerRule: "all_done",
      ...retry(2, 1),
    });
  },
);
