import { readFileSync } from "node:fs";
import { DateTime } from "luxon";
import { describe, expect, onTestFinished, test } from "vitest";
import { runDag } from "../../../src/testing/index.js";
import { querySqlite, startMarket } from "../../examples/market-server.js";
import { installedProject } from "../../examples/project.js";
import { startPostgres } from "../../support/services.js";

const read = (file) => readFileSync(`../shared/public/market/${file}`, "utf8");
const INDEX = JSON.parse(read("yahoo/index.json"));
const LISTS = {
  sp500: read("lists/wikipedia-sp500-2024-10.html"),
  // The S&P 500 fund's file, which has the layout of the Russell 3000 fund's.
  russell3000: read("lists/ishares-IVV-holdings-2022-12-30.csv"),
  nasdaq: read("lists/nasdaqlisted.txt"),
  other_listed: read("lists/otherlisted.txt"),
};
/** Before the last bar of every recording, so that each ticker has recent bars. */
const LOGICAL_DATE = "2017-07-14";

function recording(name) {
  const { status, date } = INDEX[`${name}.json`] ?? {};
  return { status, date, body: JSON.parse(read(`yahoo/${name}.json`)) };
}
const chart = (name) => recording(`chart-${name}`);

function barsOf({ body }) {
  const [{ meta, timestamp, indicators }] = body.chart.result;
  const [{ open, high, low, close, volume }] = indicators.quote;
  const days = timestamp.map((time) =>
    DateTime.fromSeconds(time, { zone: meta.exchangeTimezoneName }).toISODate(),
  );
  return days
    .map((day, n) => [day, open[n], high[n], low[n], close[n], indicators.adjclose[0].adjclose[n], volume[n]])
    .filter((bar) => bar[4] !== null);
}

/** The real command, with its real retries, rate limit and pauses, only shorter. */
async function setUp(kind, served) {
  const market = await startMarket(served);
  const postgres = kind === "PostgreSQL" ? await startPostgres() : undefined;
  onTestFinished(() => postgres?.stop());
  const variables = Object.entries({ ...market.variables, request_seconds: "10" });
  const project = installedProject("market-data").withEnv({
    ...Object.fromEntries(variables.map(([name, value]) => [`AIRFLOW_VAR_${name.toUpperCase()}`, value])),
    ...(postgres && { AIRFLOW_CONN_MARKET_DB: postgres.url }),
    MARKET_DELAY_SCALE: "0.02",
  });
  const query = async (sql) =>
    (postgres ? await postgres.query(sql) : querySqlite(project.path("market.db"), sql)).map(Object.values);
  const columns = "cast(day as text), open, high, low, close, adj_close, cast(volume as double precision)";
  const stored = (symbol) => query(`select ${columns} from bars where symbol = '${symbol}' order by 1`);
  const run = async (...args) =>
    (await project.run("run", ...args, "--logical-date", LOGICAL_DATE, "--json")).json;
  return { project, market, query, stored, run };
}

const resultsOf = (run, id) =>
  run.tasks.filter(({ task_id }) => task_id.endsWith(id)).map((task) => task.return_value);

test("the whole lists give every real ticker in Yahoo's spelling, and nothing else", async () => {
  const { variables } = await startMarket({ lists: LISTS });
  const run = await runDag(installedProject("market-data").path("dags"), "market_history", {
    variables,
    conf: { ticker_source: "all" },
    replace: { merge_lists: [] },
  });
  const [sp500, ishares, nasdaq] = ["sp500", "russell3000", "nasdaq"].map(
    (name) => run.task(`get_${name}`).result,
  );
  expect(sp500).toHaveLength(503);
  expect(sp500).toEqual(expect.arrayContaining(["MMM", "BRK-B", "BF-B"]));
  expect(ishares).toHaveLength(LISTS.russell3000.match(/^"[A-Z].*,"Equity",/gm).length);
  expect(ishares).toEqual(expect.arrayContaining(["BRK-B", "BF-B", "FOXA", "LYB"]));
  expect(nasdaq).toHaveLength(LISTS.nasdaq.match(/^[^|]+\|[^|]*\|\w\|N\|/gm).length);
  expect(nasdaq).toEqual(expect.arrayContaining(["NA", "CASH", "LUCYW"]));
  const strangers = /^(BRKB|USD|XTSLA|ZVZZT|FILE.*|.*[^A-Z-].*)$/;
  expect([...sp500, ...ishares, ...nasdaq].filter((symbol) => strangers.test(symbol))).toEqual([]);
});

describe.for(["SQLite", "PostgreSQL"])("on %s", (kind) => {
  test("history equals the recordings in spite of faults, repeats as no change, and follows a split", async () => {
    const good = {
      AAPL: chart("AAPL-split-dividend-recorded-2021"),
      AMZN: chart("AMZN-before-split"),
      TSLA: chart("TSLA-2010-2023"),
      NVDA: chart("NVDA-split"),
      MSFT: chart("MSFT-dividends"),
      // These four have no recording of their own, and borrow one.
      "BRK-B": chart("MSFT-dividends"),
      NA: chart("NVDA-split"),
      CASH: chart("SIX-before-delisting"),
      QQQ: chart("WSU.DE-null-bar"),
    };
    // Served under tickers that the lists have.
    const invalid = {
      ADBE: chart("SIX-404-delisted"),
      AMD: chart("BEKE-400-before-listing"),
      CSCO: chart("APS.AX-empty"),
    };
    const kept = ["BRK.B", "BRKB", "INTC", "PEP", ...Object.keys({ ...good, ...invalid })];
    const only = (text, rows) => text.replace(rows, (row, symbol) => (kept.includes(symbol) ? row : ""));
    const { market, query, stored, run } = await setUp(kind, {
      lists: {
        ...LISTS,
        sp500: only(LISTS.sp500, /<tr>\s*<td><a[^>]*>([A-Z.]+)<\/a>.*?<\/tr>/gs),
        russell3000: only(LISTS.russell3000, /^"([A-Z]+)",.*,"Equity",.*\n/gm),
        nasdaq: only(LISTS.nasdaq, /^([A-Z.]+)\|.*\n/gm),
      },
      charts: { ...good, ...invalid, INTC: good.MSFT, PEP: good.CASH },
      profiles: { AAPL: recording("quoteSummary-AAPL"), QQQ: recording("quoteSummary-QQQ-etf") },
      faults: {
        "chart TSLA": [429, 429, 429, null, 429],
        "chart NVDA": [null, "hang"],
        "chart INTC": [500, 502, 503],
        "profile AAPL": ["expire", 429],
        "profile MSFT": ["expire"],
        "profile PEP": [500, 500, 500, 500],
      },
    });
    const history = () => run("market_history", "--conf", '{"ticker_source": "all"}');

    const first = await history();
    for (const [symbol, served] of Object.entries(good)) expect(await stored(symbol)).toEqual(barsOf(served));
    expect(Object.values(market.faults).flat()).toEqual([]);
    const [report] = resultsOf(first, "generate_report");
    const bySymbol = (tickers, pick) => Object.fromEntries(tickers.map((each) => [each.symbol, pick(each)]));
    const counts = Object.entries(good).map(([symbol, served]) => [symbol, barsOf(served).length]);
    expect(bySymbol(report.loaded, ({ bars }) => bars)).toEqual(Object.fromEntries(counts));
    expect(bySymbol(report.invalid, ({ reason }) => reason)).toEqual({
      ADBE: expect.stringContaining("may be delisted"),
      AMD: expect.stringContaining("Data doesn't exist"),
      CSCO: expect.stringContaining("no bars"),
    });
    expect(bySymbol(report.failed, ({ task, reason, bars }) => [task, reason, bars])).toEqual({
      INTC: ["ticker.validate_ticker", expect.stringContaining("503"), 0],
      PEP: ["ticker.download_metadata", expect.stringContaining("500"), 1],
    });
    const bars = counts.reduce((sum, [, count]) => sum + count, 1);
    expect(report.totals).toEqual({ tickers: 14, loaded: 9, invalid: 3, failed: 2, bars, setAside: 1 });
    expect(await query("select cast(count(*) as integer) from bars")).toEqual([[bars]]);
    expect(first.state).toBe("failed");
    expect(await query("select symbol, sector, market_cap from profiles order by 1")).toEqual([
      ["AAPL", "Technology", 3688676720640],
      ["QQQ", null, null],
    ]);

    delete market.charts.INTC;
    const second = await history();
    expect(second.state).toBe("success");
    const changes = [...resultsOf(second, "insert_ohlcv"), ...resultsOf(second, "insert_metadata")];
    expect(changes.flatMap((result) => result?.changed ?? [])).toEqual(Array(20).fill(0));

    const later = {
      AMZN: chart("AMZN-after-split"),
      AAPL: chart("AAPL-split-dividend"),
      QQQ: chart("WSU.DE-null-bar-filled"),
    };
    Object.assign(market.charts, later, { CASH: chart("SIX-404-delisted") });
    market.requests.length = 0;
    const update = await run("market_update");
    for (const [symbol, served] of Object.entries({ ...good, ...later }))
      expect(await stored(symbol)).toEqual(barsOf(served));
    expect((await stored("AMZN"))[0][4]).toBeCloseTo(94.9, 2);
    expect(resultsOf(update, "generate_report")[0].totals).toMatchObject({
      invalid: 1,
      failed: 0,
      setAside: 0,
    });
    expect(market.requests.filter(({ symbol }) => symbol === "TSLA").map(({ from }) => from)).toEqual([
      Date.parse("2023-08-01") / 1000,
    ]);
  });

  test("the fleet dates bars at their exchanges, and sets aside the empty and the unfinished", async () => {
    const charts = {
      "INR=X": chart("INR=X-null-bar"),
      "OCDO.L": chart("OCDO.L-pence"),
      "WSKT.JK": chart("WSKT.JK"),
      AAPL: { ...chart("AAPL-live-last-bar"), date: "Tue, 28 Oct 2025 16:48:30 GMT" },
    };
    const { project, query, stored, run } = await setUp(kind, { charts });
    project.write({ "dags/tickers.csv": ["symbol", ...Object.keys(charts)].join("\n") });
    expect((await run("ticker_*")).map(({ state }) => state)).toEqual(Array(4).fill("success"));
    for (const [symbol, served] of Object.entries(charts))
      expect(await stored(symbol)).toEqual(barsOf(served).filter(([day]) => day !== "2025-10-28"));
    expect((await stored("INR=X"))[0][0]).toBe("2017-07-10");
    expect(await query("select symbol, reason from set_aside_bars order by 1")).toEqual([
      ["AAPL", "the trading day had not ended"],
      ["INR=X", "a price is missing"],
    ]);
    expect(await query("select currency from securities where symbol = 'OCDO.L'")).toEqual([["GBp"]]);
  });
});
