import { once } from "node:events";
import { createServer } from "node:http";
import Sqlite from "better-sqlite3";
import { onTestFinished } from "vitest";

const LISTS = ["sp500", "russell3000", "nasdaq", "other_listed"];
const NOT_FOUND = { result: null, error: { code: "Not Found", description: "No data found" } };

/**
 * Stands in for Yahoo and the ticker lists. `charts` and `profiles` hold `{status, body, date}` by symbol, and may
 * be changed between runs. `faults` holds, by "chart AAPL" or "profile AAPL", what its next requests meet: a
 * status, "hang" or "expire" (every crumb so far stops working). The 429 and the 401 are made up.
 */
export async function startMarket({ lists = {}, charts = {}, profiles = {}, faults = {} }) {
  const requests = [];
  let crumb = 1;
  const server = createServer((request, response) => {
    const url = new URL(request.url, "http://127.0.0.1");
    const last = decodeURIComponent(url.pathname.split("/").at(-1));
    const text = (status, body, headers) => response.writeHead(status, headers).end(body);
    const json = ({ status = 200, body, date }) =>
      text(status, JSON.stringify(body), { "content-type": "application/json", ...(date && { date }) });
    if (last === "cookie") return text(404, "", { "set-cookie": "A3=made-up; Path=/; HttpOnly" });
    if (last === "getcrumb") return text(200, `made/up${crumb}`);
    if (url.pathname.startsWith("/lists/")) return text(last in lists ? 200 : 404, lists[last]);

    const kind = url.pathname.includes("/chart/") ? "chart" : "profile";
    const from = Number(url.searchParams.get("period1"));
    requests.push({ kind, symbol: last, from });
    const fault = faults[`${kind} ${last}`]?.shift();
    if (fault === "hang") return;
    if (fault === "expire") crumb++;
    else if (fault) return text(fault, fault === 429 ? "Edge: Too Many Requests" : "<html>Sorry</html>");
    if (kind === "chart")
      return json(since(from, charts[last] ?? { status: 404, body: { chart: NOT_FOUND } }));
    if (request.headers.cookie !== "A3=made-up" || url.searchParams.get("crumb") !== `made/up${crumb}`)
      return json({ status: 401, body: { finance: { result: null, error: { code: "Unauthorized" } } } });
    json(profiles[last] ?? { status: 404, body: { quoteSummary: NOT_FOUND } });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}`;
  const variables = {
    yahoo_url: base,
    yahoo_cookie_url: `${base}/cookie`,
    ...Object.fromEntries(LISTS.map((name) => [`${name}_url`, `${base}/lists/${name}`])),
  };
  return { variables, requests, charts, faults };
}

/** Without the bars and events before a time. */
function since(from, answer) {
  const copy = JSON.parse(JSON.stringify(answer));
  const [result] = copy.body.chart.result ?? [];
  const early = result?.timestamp?.filter((time) => time < from).length;
  if (!early) return copy;
  const { quote, adjclose } = result.indicators;
  for (const series of [result.timestamp, ...Object.values(quote[0]), adjclose[0].adjclose])
    series.splice(0, early);
  for (const events of Object.values(result.events ?? {}))
    for (const time of Object.keys(events)) if (time < from) delete events[time];
  return copy;
}

export function querySqlite(file, sql) {
  const database = new Sqlite(file, { fileMustExist: true });
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}
