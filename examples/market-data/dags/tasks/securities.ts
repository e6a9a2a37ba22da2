import type { TaskContext } from "dagfleet";
import { withDatabase } from "../database/open.ts";
import { CREATE_TABLES, PROFILES, SECURITIES } from "../database/tables.ts";
import type { Security } from "../yahoo/chart.ts";
import { fetchProfile, type Profile } from "../yahoo/profile.ts";
import { chartSince, daysBefore } from "./charts.ts";

const RECENT_DAYS = 30;

export async function createTables(_: unknown, context: TaskContext): Promise<void> {
  await withDatabase(context, (database) =>
    database.transaction("tables", async () => {
      for (const sql of CREATE_TABLES) await database.query(sql);
    }),
  );
}

export async function validateTicker(
  { symbol }: { symbol: string },
  context: TaskContext,
): Promise<Security> {
  return (await chartSince(symbol, daysBefore(context.logicalDate, RECENT_DAYS), context)).security;
}

export async function registerSecurity({ security }: { security: Security }, context: TaskContext) {
  await withDatabase(context, (database) => database.upsert(SECURITIES, [security]));
  return security.symbol;
}

export function downloadMetadata({ symbol }: { symbol: string }, context: TaskContext) {
  return fetchProfile(symbol, context);
}

export async function insertMetadata({ profile }: { profile: Profile | null }, context: TaskContext) {
  return { changed: profile ? await withDatabase(context, (db) => db.upsert(PROFILES, [profile])) : 0 };
}
