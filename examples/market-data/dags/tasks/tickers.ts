import { SkipTask, type TaskContext } from "dagfleet";
import { withDatabase } from "../database/open.ts";
import { SOURCES, type Source } from "../lists/sources.ts";

export async function getList({ source }: { source: Source }, context: TaskContext): Promise<string[]> {
  const chosen = context.params.ticker_source;
  if (chosen !== source && chosen !== "all") throw new SkipTask(`ticker_source is ${chosen}`);
  const symbols = await SOURCES[source](context);
  if (symbols.length === 0) throw new Error(`The ${source} list has no tickers`);
  return symbols;
}

/** A list that was not chosen is null. */
export function mergeLists({ lists }: { lists: (string[] | null)[] }, context: TaskContext): string[] {
  const symbols = [...new Set(lists.flatMap((list) => list ?? []))];
  const limit = Number(context.params.ticker_limit);
  return limit === 0 ? symbols : symbols.slice(0, limit);
}

export async function registeredTickers(_: unknown, context: TaskContext): Promise<string[]> {
  const rows = await withDatabase(context, (database) =>
    database.query<{ symbol: string }>("select symbol from securities order by symbol"),
  );
  return rows.map(({ symbol }) => symbol);
}
