import type { TaskContext } from "dagfleet";
import { get } from "../http.ts";
import { type Setting, setting } from "../settings.ts";
import { barRows, columnsOf, csvRows, htmlRows } from "./tables.ts";

export const SOURCES = { sp500, russell3000, nasdaq };

export type Source = keyof typeof SOURCES;

async function sp500(context: TaskContext): Promise<string[]> {
  const rows = await fetchTable("sp500_url", (html) => htmlRows(html, "constituents"), ["Symbol"], context);
  return forYahoo(rows.map((row) => row.Symbol));
}

async function nasdaq(context: TaskContext): Promise<string[]> {
  return forYahoo(await listed("nasdaq_url", "Symbol", context));
}

/** The holdings of iShares' fund. It writes BRK.B as BRKB, which only the exchanges' lists can tell from BRKR. */
async function russell3000(context: TaskContext): Promise<string[]> {
  const holdings = await fetchTable("russell3000_url", csvRows, ["Ticker", "Asset Class"], context);
  const symbols = new Set([
    ...(await listed("nasdaq_url", "Symbol", context)),
    ...(await listed("other_listed_url", "ACT Symbol", context)),
  ]);
  const withClass = (ticker: string) => {
    const dotted = `${ticker.slice(0, -1)}.${ticker.slice(-1)}`;
    return !symbols.has(ticker) && symbols.has(dotted) ? dotted : ticker;
  };
  const shares = holdings.filter((row) => row["Asset Class"].toLowerCase() === "equity");
  return forYahoo(shares.map((row) => withClass(row.Ticker)));
}

async function listed(
  file: Setting,
  column: "Symbol" | "ACT Symbol",
  context: TaskContext,
): Promise<string[]> {
  const rows = await fetchTable(file, barRows, [column, "Test Issue"], context);
  return rows.filter((row) => row["Test Issue"] === "N").map((row) => row[column]);
}

/** Yahoo writes a US share class after a dash. A holding with no ticker has "-". */
function forYahoo(symbols: readonly string[]): string[] {
  return symbols
    .map((symbol) => symbol.toUpperCase().replace(/[. /]/, "-"))
    .filter((symbol) => /^[A-Z]/.test(symbol));
}

async function fetchTable<Name extends string>(
  address: Setting,
  rowsOf: (text: string) => string[][],
  columns: readonly Name[],
  context: TaskContext,
): Promise<Record<Name, string>[]> {
  const { status, body } = await get(new URL(await setting(address, context)), context);
  if (status !== 200) throw new Error(`The address in ${address} answered ${status}`);
  const rows = columnsOf(rowsOf(body), columns);
  if (!rows) throw new Error(`The address in ${address} gave no table with ${columns.join(" and ")}`);
  return rows;
}
