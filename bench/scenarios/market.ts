// The market-data example as it is shipped, but for its rate limit, against a local server of made-up prices.
import { once } from "node:events";
import { symlink, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import Database from "better-sqlite3";
import { inRepo } from "../harness/paths.js";
import { run } from "../harness/processes.js";
import { count, type Measurement, type Scenario, type Size, type Target } from "../harness/scenario.js";
import { atScopeEnd } from "../harness/scope.js";
import { sampleOf, timeCommand, wholeSeconds } from "../harness/usage.js";
import { dagfleet } from "../sides/dagfleet.js";

const BARS = 2520;
const RECENT_BARS = 20;
const DAY_SECONDS = 86_400;
const MOST_SECONDS = 60;
const MOST_MEMORY_GROWTH = 1.25;

/** With as many digits as Yahoo's 32-bit floats print. */
const priceOf = (bar: number): number => Math.fround(100 + 20 * Math.sin(bar));

/** The newest `bars` weekdays before today. */
function chartBody(bars: number): string {
  const today = Math.floor(Date.now() / 1000 / DAY_SECONDS);
  const timestamp = Array.from({ length: bars * 2 }, (_, n) => (today - bars * 2 + n + 0.6) * DAY_SECONDS)
    .map(Math.round)
    .filter((time) => new Date(time * 1000).getUTCDay() % 6 !== 0)
    .slice(-bars);
  const prices = (step: number) => timestamp.map((_, n) => priceOf(n) + step);
  const volume = timestamp.map((_, n) => 1_000_000 + n);
  const quote = [{ open: prices(0.5), high: prices(1), low: prices(-1), close: prices(0), volume }];
  const meta = { instrumentType: "EQUITY", exchangeName: "NMS", exchangeTimezoneName: "America/New_York" };
  const indicators = { quote, adjclose: [{ adjclose: prices(-2) }] };
  return JSON.stringify({ chart: { result: [{ meta, timestamp, indicators }] } });
}

async function serveMarket(tickers: number): Promise<string> {
  const [whole, recent] = [chartBody(BARS), chartBody(RECENT_BARS)];
  const bodies: Record<string, string> = {
    list: ["Symbol|Test Issue", ...Array.from({ length: tickers }, (_, n) => `T${n}|N`)].join("\n"),
    v1: "crumb",
    v10: JSON.stringify({ quoteSummary: { result: [{ assetProfile: { sector: "Technology" } }] } }),
  };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://127.0.0.1");
    const days = (Date.now() / 1000 - Number(searchParams.get("period1"))) / DAY_SECONDS;
    response.writeHead(200, { "content-type": "application/json", "set-cookie": "A3=cookie" });
    response.end(bodies[pathname.split("/")[1] ?? ""] ?? (days > 365 ? whole : recent));
  });
  // A connection that the server closed just as it was used again would cost a retry, and so a minute.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  atScopeEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function checkStored(folder: string, tickers: number): void {
  const sum = Array.from({ length: BARS }, (_, n) => priceOf(n)).reduce((all, price) => all + price);
  const database = new Database(path.join(folder, "market.db"), { fileMustExist: true });
  const right = database
    .prepare(
      `select count(*) from profiles join
         (select symbol from bars group by symbol having count(*) = ? and abs(sum(close) - ?) < 1e-6) using (symbol)`,
    )
    .pluck()
    .get(BARS, sum);
  database.close();
  if (right !== tickers) throw new Error(`Only ${right} of ${tickers} tickers have their bars and profile`);
}

function history(size: Size): Measurement {
  return {
    side: "dagfleet",
    size,
    describe: (size) => `${count(size)} tickers, ${count(size * BARS)} bars, into SQLite`,
    async measure({ folder, size }) {
      await run(...dagfleet(folder, "init", "--template", "market-data"));
      await symlink(inRepo("node_modules"), path.join(folder, "node_modules"));
      await writeFile(path.join(folder, "dagfleet.config.yml"), "rate_limits: { yahoo: 1000000/s }\n");
      const url = await serveMarket(size);
      const [command, options] = dagfleet(
        folder,
        "run",
        "market_history",
        "--conf",
        '{"ticker_source": "nasdaq"}',
      );
      const env = {
        ...options.env,
        AIRFLOW_VAR_YAHOO_URL: url,
        AIRFLOW_VAR_YAHOO_COOKIE_URL: `${url}/v1`,
        AIRFLOW_VAR_NASDAQ_URL: `${url}/list`,
      };
      const timed = await timeCommand(command, { ...options, env });
      checkStored(folder, size);
      return sampleOf(timed, wholeSeconds, size);
    },
  };
}

const sp500 = history([500, 25]);
const wholeMarket = { ...history([6000, 100]), repeats: 1 };

const inTime: Target = {
  on: sp500,
  judge: ({ median }) => ({ target: `under ${MOST_SECONDS} s`, met: median < MOST_SECONDS }),
};

const flatMemory: Target = {
  on: wholeMarket,
  judge({ totalMb }, summaryOf) {
    const base = summaryOf(sp500)?.totalMb;
    if (base === undefined || totalMb === undefined) return undefined;
    const growth = totalMb / base;
    const target = `${growth.toFixed(2)}× the smaller's memory, at most ${MOST_MEMORY_GROWTH}×`;
    return { target, met: growth <= MOST_MEMORY_GROWTH };
  },
};

export default [
  {
    name: "market",
    title: "Ten years of prices for each ticker",
    unit: "s",
    measurements: [sp500, wholeMarket],
    targets: [inTime, flatMemory],
  },
] satisfies Scenario[];
