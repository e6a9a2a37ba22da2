import { z } from "zod";
import { Count, GivenTime, Time } from "./common.js";
import { Conf } from "./dags.js";
import type { Routes } from "./route.js";

export const Selector = z
  .strictObject({
    dag_ids: z.array(z.string()).optional(),
    globs: z.array(z.string().max(1000)).max(100).optional().describe("These add to `dag_ids`."),
    tags: z.array(z.string()).optional().describe("All of these."),
    fleet: z.string().optional(),
    row: z.record(z.string(), z.string()).optional().describe("Columns, and the text that each must have."),
    all: z.literal(true).optional().describe("Needed when nothing else is given."),
  })
  .meta({ id: "Selector", description: "A DAG must meet every part that is given." });
export type Selector = z.input<typeof Selector>;

const refused = z
  .array(z.object({ dag_id: z.string(), message: z.string() }))
  .describe("The DAGs that cannot run so. The others still do.");
const runs = z.array(z.object({ dag_id: z.string(), run_id: z.string() }));

export const BackfillResult = z
  .object({
    dry_run: z.boolean(),
    selected: Count,
    runs: Count.describe("Those created, or that would be."),
    already_run: Count.describe("Dates that are left alone."),
    sample: z.array(z.object({ dag_id: z.string(), logical_date: Time })).describe("The first 100 runs."),
    refused,
  })
  .meta({ id: "BackfillResult" });
export type BackfillResult = z.infer<typeof BackfillResult>;

const bySelection = { method: "post", role: "operator", body: z.strictObject({ select: Selector }) } as const;
const changed = z.object({ selected: Count, changed: Count });

export const bulkRoutes = {
  pauseDags: {
    ...bySelection,
    path: "/dags/pause",
    summary: "Stop the schedules of DAGs",
    response: changed,
  },
  unpauseDags: {
    ...bySelection,
    path: "/dags/unpause",
    summary: "Start the schedules of DAGs",
    response: changed,
  },
  triggerDags: {
    ...bySelection,
    path: "/dags/trigger",
    summary: "Start a run of each DAG",
    body: bySelection.body.extend({ conf: Conf, logical_date: GivenTime.optional() }),
    response: z.object({ selected: Count, runs, refused }),
  },
  backfillDags: {
    ...bySelection,
    path: "/dags/backfill",
    summary: "Create the scheduled runs of a range of logical dates",
    body: bySelection.body.extend({
      from: GivenTime.describe("With no offset, it is read in each DAG's own zone."),
      to: GivenTime.describe("Included, and read likewise. A date alone stands for its whole day."),
      rerun: z.enum(["none", "failed", "all"]).default("none").describe("Which dates to run a second time."),
      conf: Conf,
      dry_run: z.boolean().default(false),
    }),
    response: BackfillResult,
  },
  retryDags: {
    ...bySelection,
    path: "/dags/retry",
    summary: "Retry the latest run of each DAG, if it failed",
    body: bySelection.body.extend({
      since: GivenTime.optional().describe("Retry instead every run that has failed since then."),
    }),
    response: z.object({ selected: Count, runs }),
  },
  cancelDags: {
    ...bySelection,
    path: "/dags/cancel",
    summary: "Cancel every queued or running run of each DAG",
    response: z.object({ selected: Count, runs }),
  },
} as const satisfies Routes;
