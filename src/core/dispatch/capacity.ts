import type { TaskSettings } from "../../model/dag.js";
import { parseRate, type Rate } from "../../model/rate.js";
import { didYouMean } from "../../model/suggest.js";

/** The limits that all runs share. */
export interface Capacity {
  readonly parallelism: number;
  readonly pools: ReadonlyMap<string, number>;
  readonly rateLimits: ReadonlyMap<string, Rate>;
}

/** Airflow's pool for tasks that name none. It has no limit unless one is set. */
export const DEFAULT_POOL = "default_pool";

/** Why a task with these settings could never get a turn, if that is so. */
export function whyNeverStarts({ pools, rateLimits }: Capacity, settings: TaskSettings): string | undefined {
  const { pool = DEFAULT_POOL, poolSlots, rateLimit } = settings;
  const slots = pools.get(pool);
  if (slots === undefined && pool !== DEFAULT_POOL) {
    return `there is no pool "${pool}": give its slots under "pools" in dagfleet.config.yml.${didYouMean(pool, pools.keys())}`;
  }
  if (slots !== undefined && poolSlots > slots) {
    return `the task needs ${poolSlots} slots of the pool "${pool}", which has ${slots}`;
  }
  if (rateLimit !== undefined && !rateLimits.has(rateLimit) && !parseRate(rateLimit)) {
    const suggestion = didYouMean(rateLimit, rateLimits.keys());
    return `there is no rate limit "${rateLimit}": give its rate under "rate_limits" in dagfleet.config.yml.${suggestion}`;
  }
  return undefined;
}
