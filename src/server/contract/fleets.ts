import { z } from "zod";
import { Count, GivenTime, listOf, NextCursor, paging, repeatable, Time, wholeNumber } from "./common.js";
import { Dag, RecentRuns } from "./dags.js";
import type { Routes } from "./route.js";

export const Health = z
  .object({ queued: Count, running: Count, success: Count, failed: Count, none: Count })
  .meta({ id: "Health", description: "DAGs by the state of their latest run." });
export type Health = z.infer<typeof Health>;

export const Fleet = z
  .object({
    id: z.string().describe("The template of its DAG ids, as written. Percent-encode it in a path."),
    name: z.string().describe("The same, with `*` for each expression."),
    file: z.string(),
    schedule: z.string().nullable().describe("Null when its DAGs differ, or it has none."),
    dags: Count,
    paused: Count,
    health: Health,
  })
  .meta({ id: "Fleet" });
export type Fleet = z.infer<typeof Fleet>;

export const FleetRow = z
  .object({
    dag_id: z.string(),
    key: z.string(),
    paused: z.boolean(),
    cells: z.array(z.string()).describe("As text, one for each of `columns`."),
    recent_runs: RecentRuns,
  })
  .meta({ id: "FleetRow" });
export type FleetRow = z.infer<typeof FleetRow>;

export const FleetRows = z
  .object({ columns: z.array(z.string()), total: Count, items: z.array(FleetRow), next_cursor: NextCursor })
  .meta({ id: "FleetRows" });
export type FleetRows = z.infer<typeof FleetRows>;

export const RecentFailure = z
  .object({
    fleet: z.string().nullable(),
    task_id: z.string().nullable().describe("Null when the run itself was cut short."),
    error: z.string().describe("Where errors differ only by their own key, `<key>` stands for it."),
    count: Count,
    dags: Count,
    last_at: Time,
    examples: z
      .array(
        z.object({
          dag_id: z.string(),
          run_id: z.string(),
          map_index: z.int().nullable().describe("Null when no task instance is meant."),
          key: z.string().nullable().describe("Of the lane or item, or else of the fleet's row."),
        }),
      )
      .describe("The latest few. Unless `fleet` is set, all are of one DAG."),
  })
  .meta({ id: "RecentFailure" });
export type RecentFailure = z.infer<typeof RecentFailure>;

export const Overview = z
  .object({
    trouble: z.string().nullable().describe("Why no new work can start."),
    failures: z.array(RecentFailure).describe("Latest first."),
    failures_truncated: z.boolean(),
    fleets: z.array(Fleet),
    dags: z
      .array(Dag)
      .describe("The first 200 in no fleet, failed ones first. `/dags?in_fleet=false` has all."),
    lone_dags: Count,
    health: Health,
  })
  .meta({ id: "Overview" });
export type Overview = z.infer<typeof Overview>;

const params = z.object({ fleet_id: z.string() });

export const fleetRoutes = {
  getOverview: {
    method: "get",
    path: "/overview",
    role: "viewer",
    summary: "Recent failures by error, fleets, and the DAGs in none",
    query: z.strictObject({ since: GivenTime.optional().describe("For failures. By default, a day ago.") }),
    response: Overview,
  },
  listFleets: {
    method: "get",
    path: "/fleets",
    role: "viewer",
    summary: "List fleets",
    response: listOf(Fleet),
  },
  getFleet: {
    method: "get",
    path: "/fleets/{fleet_id}",
    role: "viewer",
    summary: "A fleet",
    params,
    response: Fleet,
  },
  listFleetRows: {
    method: "get",
    path: "/fleets/{fleet_id}/rows",
    role: "viewer",
    summary: "A fleet's rows with their recent runs, by DAG id",
    params,
    query: z.strictObject({
      runs: wholeNumber(1, 100).default(20),
      dag_id: repeatable(z.string()).describe("Only these, as when an event has named them."),
      row: repeatable(z.string()).describe("As in `region=eu`."),
      ...paging(1000, 10_000),
    }),
    response: FleetRows,
  },
} as const satisfies Routes;
