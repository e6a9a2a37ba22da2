export const TICKERS = "ticker_${{ row.symbol | lower }}";

export const fleetPath = (id = TICKERS) => `/fleets/${encodeURIComponent(id)}`;

/** A row fails while its note is `bad`, until a file `mended` is made. */
export function tickerFiles(table, settings = "schedule: '@daily'") {
  return {
    "dagfleet.config.yml": "settle_time: 0.3s\npools: { warehouse: 2 }\nrate_limits: { quotes: 5/s }\n",
    "dags/tickers.csv": table,
    "dags/tasks.ts": `import { existsSync } from "node:fs";
export function load({ symbol, note }) {
  if (note.startsWith("bad") && !existsSync("mended")) throw new Error(symbol + " is " + note);
}`,
    "dags/tickers.yml": `${TICKERS}:
  for_each:
    rows: tickers.csv
    key: symbol
    columns:
      symbol: { pattern: "^[A-Z0-9]+$" }
      region: { enum: [eu, us] }
      retries: { type: number, default: 0 }
      note: { default: fine }
  is_paused_upon_creation: false
  start_date: 2024-01-01
  ${settings}
  tasks:
    load:
      call: ./tasks.ts#load
      args: { symbol: "\${{ row.symbol }}", note: "\${{ row.note }}" }
`,
  };
}

export async function tokenFor(server, role) {
  return (await server.project.run("token", "create", `a-${role}`, "--role", role)).stdout.trim();
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });

export const shownKeys = (page) => page.getByRole("rowheader").getByRole("link").allTextContents();
