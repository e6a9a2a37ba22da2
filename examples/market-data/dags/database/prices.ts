import { type Bar, isRestated } from "../bars.ts";
import type { Database } from "./sql.ts";
import { BARS, SET_ASIDE } from "./tables.ts";

export type BadBar = Bar & { reason: string };

export interface Batch {
  symbol: string;
  good: readonly Bar[];
  bad: readonly BadBar[];
  /** It was asked for from the first stored day or before. */
  isWhole: boolean;
}

export async function storedRange(database: Database, symbol: string) {
  const sql = "select min(day) as oldest, max(day) as newest from bars where symbol = ? having count(*) > 0";
  return (await database.query<{ oldest: string; newest: string }>(sql, symbol))[0];
}

export function storedBars(database: Database, symbol: string, since = "0001-01-01"): Promise<Bar[]> {
  return database.query("select * from bars where symbol = ? and day >= ? order by day", symbol, since);
}

/** Gives the number of bars that were new or different. Readers never see a history that is half restated. */
export function storeBars(database: Database, { symbol, good, bad, isWhole }: Batch): Promise<number> {
  const own = <Item extends Bar>(bars: readonly Item[]) => bars.map((bar) => ({ symbol, ...bar }));
  return database.transaction(symbol, async () => {
    const outdated = isWhole ? leftBehind(await storedBars(database, symbol), good) : [];
    for (const { day } of outdated)
      await database.query("delete from bars where symbol = ? and day = ?", symbol, day);
    const changed = await database.upsert(BARS, own(good));
    await database.upsert(SET_ASIDE, own(bad));
    await database.upsert(SET_ASIDE, own(outdated));
    await database.query(
      `delete from set_aside_bars where symbol = ? and exists
         (select 1 from bars where bars.symbol = set_aside_bars.symbol and bars.day = set_aside_bars.day)`,
      symbol,
    );
    return changed;
  });
}

/** Stored bars that a restated history does not replace. They would stay at the old scale. */
function leftBehind(stored: readonly Bar[], fresh: readonly Bar[]): BadBar[] {
  if (!isRestated(stored, fresh)) return [];
  const replaced = new Set(fresh.map(({ day }) => day));
  const reason = "the history was restated without this day";
  return stored.filter(({ day }) => !replaced.has(day)).map((bar) => ({ ...bar, reason }));
}
