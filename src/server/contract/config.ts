import { z } from "zod";
import { Count, Time } from "./common.js";
import type { Routes } from "./route.js";

const place = {
  file: z.string().describe("Relative to the DAG folder."),
  line: Count,
  column: Count,
};

export const ConfigDiagnostic = z
  .object({
    severity: z.enum(["error", "warning"]),
    message: z.string(),
    hint: z.string().nullable(),
    ...place,
    dag_id: z.string().nullable().describe("Or a fleet's id."),
    excerpt: z
      .object({ first_line: Count, lines: z.array(z.string()) })
      .nullable()
      .describe("The line, with two on either side. Null where there is no text, as in a workbook."),
    related: z.array(z.object({ ...place, message: z.string() })),
    kept: z
      .object({ count: Count, dag_ids: z.array(z.string()).describe("The first 100.") })
      .describe("The DAGs that stay at their last good version because of it."),
  })
  .meta({ id: "ConfigDiagnostic" });
export type ConfigDiagnostic = z.infer<typeof ConfigDiagnostic>;

export const HeldChange = z
  .object({
    id: z.string().describe("Names this exact change. A further edit of the fleet gives another."),
    fleet_id: z.string(),
    file: z.string(),
    since: Time,
    dags: Count.describe("The size of the fleet as it is deployed."),
    retires: z.array(z.string()),
    adds: z.array(z.string()).describe("These and `changes` wait with the retirements."),
    changes: z.array(z.string()),
  })
  .meta({ id: "HeldChange", description: "It would retire more than half of a fleet of ten or more." });
export type HeldChange = z.infer<typeof HeldChange>;

export const RowFunction = z
  .object({
    call: z.string(),
    ...place,
    refresh_s: z.number().nullable(),
    state: z.enum(["waiting", "ok", "failed"]).describe("`waiting` until its first call has ended."),
    fetched_at: Time.nullable().describe("The age of the rows in use."),
    next_at: Time.nullable(),
    error: z.string().nullable(),
  })
  .meta({ id: "RowFunction", description: "A function that gives rows." });
export type RowFunction = z.infer<typeof RowFunction>;

export const Config = z
  .object({
    errors: Count,
    warnings: Count,
    diagnostics: z.array(ConfigDiagnostic).describe("Errors first, and at most 1,000."),
    held: z.array(HeldChange),
    sources: z.array(RowFunction),
    settling: z
      .array(z.string())
      .describe("Files whose change removes something or looks cut short, and so waits a few seconds."),
  })
  .meta({ id: "Config" });
export type Config = z.infer<typeof Config>;

export const configRoutes = {
  getConfig: {
    method: "get",
    path: "/config",
    role: "viewer",
    summary: "Faults in the config, held changes, and the functions that give rows",
    description: "Read it again when a `change` event says `all`.",
    query: z.strictObject({
      dag_id: z.string().optional().describe("Only the diagnostics of this DAG, or that keep it back."),
    }),
    response: Config,
  },
  reloadConfig: {
    method: "post",
    path: "/config/reload",
    role: "operator",
    summary: "Look at the files now",
    description: "For file systems that do not announce changes, such as NFS.",
    response: Config,
  },
  confirmChange: {
    method: "post",
    path: "/config/held/{change_id}/confirm",
    role: "operator",
    summary: "Let a held change through",
    description: "Answers once it is deployed, or with 404 when that exact change is no longer held.",
    params: z.object({ change_id: z.string() }),
    response: z.object({ fleet_id: z.string(), retired: Count }),
  },
} as const satisfies Routes;
