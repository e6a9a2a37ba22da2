import type { TaskContext } from "dagfleet";
import { askWithCrumb, partOf, unexpected } from "./client.ts";

export type Profile = {
  symbol: string;
  sector: string | null;
  industry: string | null;
  country: string | null;
  website: string | null;
  employees: number | null;
  shares: number | null;
  market_cap: number | null;
  revenue: number | null;
};

/** A fund lacks most of these modules. */
interface Summary {
  assetProfile?: Partial<
    Record<"sector" | "industry" | "country" | "website" | "fullTimeEmployees", unknown>
  >;
  defaultKeyStatistics?: { sharesOutstanding?: unknown };
  summaryDetail?: { marketCap?: unknown };
  financialData?: { totalRevenue?: unknown };
}

interface Body {
  result: Summary[] | null;
  error: { code: string } | null;
}

const MODULES = "assetProfile,quoteType,summaryDetail,defaultKeyStatistics,financialData";

/** Null when Yahoo has none, which is so for many a valid ticker. */
export async function fetchProfile(symbol: string, context: TaskContext): Promise<Profile | null> {
  const path = `/v10/finance/quoteSummary/${encodeURIComponent(symbol)}`;
  const answer = await askWithCrumb(path, { modules: MODULES, formatted: "false" }, context);
  const { result, error } = partOf<Body>(answer, "quoteSummary");
  if (error?.code === "Not Found") return null;
  if (!result?.[0]) throw unexpected(answer);
  const { assetProfile, defaultKeyStatistics, summaryDetail, financialData } = result[0];
  return {
    symbol,
    sector: text(assetProfile?.sector),
    industry: text(assetProfile?.industry),
    country: text(assetProfile?.country),
    website: text(assetProfile?.website),
    employees: number(assetProfile?.fullTimeEmployees),
    shares: number(defaultKeyStatistics?.sharesOutstanding),
    market_cap: number(summaryDetail?.marketCap),
    revenue: number(financialData?.totalRevenue),
  };
}

const text = (value: unknown): string | null => (typeof value === "string" && value !== "" ? value : null);

/** Even with `formatted=false`, a number may come as text or as `{raw, fmt}`, and a missing one as `{}`. */
function number(value: unknown): number | null {
  const plain = (value as { raw?: unknown } | null | undefined)?.raw ?? value;
  const parsed = text(plain) === null ? plain : Number(plain);
  return typeof parsed === "number" && Number.isFinite(parsed) ? parsed : null;
}
