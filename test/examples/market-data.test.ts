// Every response here is made up, in the shape of the real ones.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { loadDags, runDag } from "../../src/testing/index.js";
import { querySqlite, startMarket } from "./market-server.js";
import { installedProject } from "./project.js";

const at = (day, time = "14:30") => Date.parse(`${day}T${time}Z`) / 1000;

/** `closes` is by day. The other prices lie around the close. */
function chart(closes, { zone = "America/New_York", time, events } = {}) {
  const close = Object.values(closes);
  const around = (step) => close.map((price) => price && price + step);
  const quote = { open: close, high: around(1), low: around(-1), close, volume: around(100) };
  const result = {
    meta: { instrumentType: "EQUITY", exchangeName: "NMS", currency: "USD", exchangeTimezoneName: zone },
    timestamp: Object.keys(closes).map((day) => at(day, time)),
    events,
    indicators: { quote: [quote], adjclose: [{ adjclose: close }] },
  };
  return { body: { chart: { result: [result], error: null } } };
}

const nasdaqList = (...symbols) =>
  ["Symbol|Test Issue", ...symbols.map((symbol) => `${symbol}|N`), "ZVZZT|Y", "File Creation Time: 1|"].join(
    "\r\n",
  );

/** A spell of 429s that began long ago. */
const refusals = (until) => JSON.stringify({ since: 0, until });

async function setUp(served) {
  const [project, market] = [installedProject("market-data"), await startMarket(served)];
  const { variables } = market;
  const run = (dagId, options) =>
    runDag(project.path("dags"), dagId, {
      variables,
      logicalDate: "2025-03-14",
      callbacks: true,
      ...options,
    });
  const query = (sql) => querySqlite(project.path("market.db"), sql).map(Object.values);
  return { project, market, run, query };
}

test("the lane's tasks have the retries, delays and rate limit that they should", async () => {
  const { project } = await setUp({});
  const { dags } = await loadDags(project.path("dags"));
  const lane = dags
    .find(({ id }) => id === "market_history")
    .tasks.filter(({ id }) => id.startsWith("ticker."));
  expect(lane.map((task) => [task.id, task.retries, task.retryDelaySeconds, "rateLimit" in task])).toEqual([
    ["ticker.validate_ticker", 2, 60, true],
    ["ticker.register_security", 2, 60, false],
    ["ticker.download_ohlcv", 3, 120, true],
    ["ticker.validate_ohlcv", 1, 60, false],
    ["ticker.insert_ohlcv", 3, 60, false],
    ["ticker.download_metadata", 3, 120, true],
    ["ticker.insert_metadata", 3, 60, false],
  ]);
  expect(lane.every((task) => task.exponentialBackoff)).toBe(true);
});

test("history stores the good bars and accounts for every ticker, and an update follows a split", async () => {
  const old = { "2024-06-03": 80, "2024-06-04": 84, "2025-03-12": 88 };
  const { project, market, run, query } = await setUp({
    lists: { nasdaq: nasdaqList("NA", "CASH", "GONE", "DOWN") },
    charts: { NA: chart({ ...old, "2025-03-13": null }), CASH: chart(old), DOWN: chart(old) },
    profiles: {
      NA: {
        body: {
          quoteSummary: {
            result: [
              {
                assetProfile: { sector: "Bob's", fullTimeEmployees: "12" },
                summaryDetail: { marketCap: { raw: 5, fmt: "5" } },
                financialData: { totalRevenue: {} },
              },
            ],
          },
        },
      },
    },
    faults: { "chart NA": [429, 429, 429, 429], "profile NA": ["expire"], "chart DOWN": [404, 404, 404] },
  });
  const history = await run("market_history", { conf: { ticker_source: "nasdaq" } });
  expect(history.task("generate_report").result).toEqual({
    totals: { tickers: 4, loaded: 2, invalid: 1, failed: 1, bars: 6, setAside: 1 },
    loaded: [
      { symbol: "NA", bars: 3, setAside: 1 },
      { symbol: "CASH", bars: 3, setAside: 0 },
    ],
    invalid: [{ symbol: "GONE", bars: 0, setAside: 0, reason: "No data found" }],
    failed: [expect.objectContaining({ symbol: "DOWN", reason: expect.stringContaining("answered 404") })],
  });
  expect(history.task("validate_ticker", "NA").tries).toBe(1);
  expect(query("select symbol, sector, employees, market_cap, revenue from profiles")).toEqual([
    ["NA", "Bob's", 12, 5, null],
  ]);
  expect(readdirSync(project.path("downloads"))).toEqual([]);

  const splits = { [at("2025-03-14")]: { date: at("2025-03-14"), numerator: 4, denominator: 1 } };
  market.charts.NA = chart({ ...old, "2025-03-13": 90 });
  market.charts.CASH = chart(
    { "2024-06-03": 20, "2025-03-12": 22, "2025-03-14": 23 },
    { events: { splits } },
  );
  const update = await run("market_update");
  expect(update.task("download_ohlcv", "NA").result).toMatchObject({ bars: 2, isWhole: false });
  expect(update.task("insert_ohlcv", "NA").result.changed).toBe(1);
  expect(query("select close from bars order by symbol, day").flat()).toEqual([20, 22, 23, 80, 84, 88, 90]);
  expect(query("select symbol, day, close from set_aside_bars")).toEqual([["CASH", "2024-06-04", 84]]);
});

test("the lists are merged in Yahoo's spelling, and cut to the limit", async () => {
  const holdings = ["BRKB,Equity", "BRKR,Equity", "BF B,Equity", "-,Equity", "USD,Cash", "CASH,Equity"];
  const { run } = await setUp({
    lists: {
      sp500: '<table id="constituents"><tr><th>Symbol\n</th></tr><tr><td><a>BRK.B</a>\n</td></tr></table>',
      russell3000: ["\uFEFFA fund", 'As of,"Mar 14, 2025"', "", "Ticker,Asset Class", ...holdings].join("\n"),
      nasdaq: nasdaqList("BRKR", "NA", "LAST"),
      other_listed: "ACT Symbol|Test Issue\nBRK.B|N\nBRK.R|N",
    },
  });
  const conf = { ticker_source: "all", ticker_limit: 5 };
  const history = await run("market_history", { conf, replace: { validate_ticker: new Error("not asked") } });
  expect(history.task("merge_lists").result).toEqual(["BRK-B", "BRKR", "BF-B", "CASH", "NA"]);
});

test("a web page in place of a list fails the run, and the report says so", async () => {
  const { run } = await setUp({ lists: { russell3000: "<html>Choose your region</html>" } });
  const history = await run("market_history", { conf: { ticker_source: "russell3000" } });
  expect(history.state).toBe("failed");
  expect(history.task("get_russell3000").error).toContain("no table with Ticker and Asset Class");
  expect(history.task("generate_report").error).toContain("Nothing was loaded");
  await expect(run("market_history", { conf: { years_back: 11 } })).rejects.toThrow("years_back");
});

test("a ticker's own DAG dates bars at the exchange, and fails when the 429s never end", async () => {
  const { market, run, query } = await setUp({
    charts: { NA: chart({ "2025-03-12": 5 }, { zone: "Australia/Sydney", time: "23:00" }) },
    faults: { "chart AAPL": Array(50).fill(429) },
  });
  expect((await run("ticker_na")).state).toBe("success");
  expect(query("select symbol, day from bars")).toEqual([["NA", "2025-03-13"]]);

  const variables = { ...market.variables, yahoo_refused_prices: refusals(Date.now()) };
  const refused = (await run("ticker_aapl", { variables })).task("validate_ticker");
  expect(refused).toMatchObject({ state: "failed", tries: 4, error: expect.stringContaining("429") });
});

test("prices do not excuse endless 429s for profiles, and an earlier run's 429s are forgotten", async () => {
  const { market, run } = await setUp({
    lists: { nasdaq: nasdaqList("NA") },
    charts: { NA: chart({ "2025-03-12": 5 }) },
    faults: { "chart NA": [429, 429, 429], "profile NA": Array(50).fill(429) },
  });
  const history = await run("market_history", {
    conf: { ticker_source: "nasdaq" },
    variables: {
      ...market.variables,
      yahoo_refused_prices: refusals(Date.now() - 86_400_000),
      yahoo_refused_profiles: refusals(Date.now()),
    },
  });
  expect(history.task("validate_ticker", "NA")).toMatchObject({ state: "success", tries: 1 });
  expect(history.task("generate_report").result.failed).toMatchObject([
    { symbol: "NA", bars: 1, task: "ticker.download_metadata", reason: expect.stringContaining("429") },
  ]);
});

test("a ticker's own DAG follows a longer `years`, into the file that the SQL operator would open", async () => {
  const { project, run } = await setUp({ charts: { NA: chart({ "2021-03-12": 4, "2025-03-12": 5 }) } });
  const file = project.path("other.db");
  const closes = async (years) => {
    project.write({ "dags/tickers.csv": `symbol,years\nNA,${years}` });
    await run("ticker_na", { connections: { market_db: `sqlite://${file}` } });
    return querySqlite(file, "select close from bars order by day").map(({ close }) => close);
  };
  expect([await closes(2), await closes(5), await closes(2)]).toEqual([[5], [4, 5], [4, 5]]);
});

test("prices that do not line up with their days are refused", async () => {
  const short = chart({ "2025-03-12": 5, "2025-03-13": 6 });
  short.body.chart.result[0].timestamp.pop();
  const { run } = await setUp({ charts: { NA: short } });
  const { tasks } = await run("ticker_na");
  expect(tasks.find(({ state }) => state === "failed").error).toMatch(/do not line up/);
});
