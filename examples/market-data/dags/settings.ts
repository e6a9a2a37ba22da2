import { fileURLToPath } from "node:url";
import type { TaskContext } from "dagfleet";

export const inProject = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

const DEFAULTS = {
  yahoo_url: "https://query2.finance.yahoo.com",
  yahoo_cookie_url: "https://fc.yahoo.com",
  sp500_url: "https://en.wikipedia.org/wiki/List_of_S%26P_500_companies",
  russell3000_url: "https://www.ishares.com/us/products/239714/ishares-russell-3000-etf/latest-holdings.csv",
  nasdaq_url: "https://www.nasdaqtrader.com/dynamic/SymDir/nasdaqlisted.txt",
  other_listed_url: "https://www.nasdaqtrader.com/dynamic/SymDir/otherlisted.txt",
  user_agent: "dagfleet-market-data/0.1 (a daily price loader)",
  request_seconds: "30",
  downloads_folder: inProject("downloads"),
};

export type Setting = keyof typeof DEFAULTS;

/** The dagfleet variable of that name, or else the default. */
export async function setting(name: Setting, context: TaskContext): Promise<string> {
  return (await context.variables.get(name)) ?? DEFAULTS[name];
}

/** A wait, in seconds. Retry delays are compiled into the DAGs, so their scale comes from the environment. */
export function minutes(count: number): number {
  const scale = Number(process.env.MARKET_DELAY_SCALE || 1);
  if (!Number.isFinite(scale) || scale < 0)
    throw new Error("MARKET_DELAY_SCALE must be a number, such as 0.1");
  return count * 60 * scale;
}
