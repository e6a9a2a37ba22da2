import { z } from "zod";
import { Count, ExactJson, Flag, GivenTime, orNull, pageOf, paging, repeatable, Time } from "./common.js";
import { Graph } from "./graph.js";
import { legend, RUN_LETTERS } from "./letters.js";
import type { Routes } from "./route.js";
import { Run, Stage } from "./runs.js";

export const RecentRuns = z
  .string()
  .describe(`One letter a run, oldest first, as \`/runs?dag_id=\` orders them: ${legend(RUN_LETTERS)}.`);

export const LastState = z.enum(["queued", "running", "success", "failed", "none"]);

export const Dag = z
  .object({
    dag_id: z.string(),
    display_name: z.string().nullable(),
    description: z.string().nullable(),
    tags: z.array(z.string()),
    file: z.string().describe("Relative to the DAG folder."),
    version: z.string(),
    schedule: z.string(),
    paused: z.boolean(),
    retired_at: Time.nullable(),
    fleet: z.object({ id: z.string(), name: z.string(), key: z.string(), row: ExactJson }).nullable(),
    recent_runs: RecentRuns,
    last_run: orNull(Run),
    next_run_at: Time.nullable().describe("Null while it is paused."),
  })
  .meta({ id: "Dag" });
export type Dag = z.infer<typeof Dag>;

export const Param = z
  .object({
    name: z.string(),
    description: z.string().nullable(),
    required: z.boolean(),
    default: ExactJson.optional().describe(
      "Absent when there is none, or it is filled in when a task starts.",
    ),
    schema: z.record(z.string(), ExactJson).describe("JSON Schema keywords that a value must meet."),
  })
  .meta({ id: "Param" });
export type Param = z.infer<typeof Param>;

export const ScheduledRun = z
  .object({ logical_date: Time, data_interval_start: Time, data_interval_end: Time, run_after: Time })
  .meta({ id: "ScheduledRun" });
export type ScheduledRun = z.infer<typeof ScheduledRun>;

export const DagDetail = Dag.extend({
  doc: z.string().nullable().describe("Markdown."),
  timezone: z.string(),
  catchup: z.boolean(),
  max_active_runs: Count,
  max_active_tasks: Count,
  params: z.array(Param),
  graph: Graph,
  next_runs: z.array(ScheduledRun).describe("The next five, as if it were not paused."),
}).meta({ id: "DagDetail" });
export type DagDetail = z.infer<typeof DagDetail>;

export const Version = z
  .object({ version: z.string(), created_at: Time, is_current: z.boolean() })
  .meta({ id: "Version" });
export type Version = z.infer<typeof Version>;

export const VersionDetail = Version.extend({
  definition: z.record(z.string(), z.unknown()).describe("The compiled DAG, in dagfleet's own form."),
}).meta({ id: "VersionDetail" });
export type VersionDetail = z.infer<typeof VersionDetail>;

const Place = z.object({ file: z.string(), line: Count });

export const Source = z
  .object({
    is_deployed: z.boolean().describe("False when the files, as they are now, give another version or none."),
    line: Count.nullable().describe("Where the DAG starts in the first file."),
    files: z.array(
      z.object({
        file: z.string(),
        kind: z.enum(["dag", "defaults"]),
        text: z.string(),
        first_line: Count.describe("Of a very long file, only the part from the DAG on is given."),
        truncated: z.boolean(),
      }),
    ),
    resolved: z
      .array(
        z.object({
          path: z.array(z.union([z.string(), z.int()])),
          value: ExactJson.describe("As written."),
          origin: Place,
          from_row: z.object({ value: ExactJson, origin: Place }).optional(),
        }),
      )
      .describe("Every value, once the defaults are merged in."),
  })
  .meta({ id: "Source" });
export type Source = z.infer<typeof Source>;

export const GridRun = Run.extend({ stages: z.array(Stage) }).meta({ id: "GridRun" });
export type GridRun = z.infer<typeof GridRun>;

export const Conf = z
  .record(z.string(), ExactJson)
  .optional()
  .describe("Overrides params, and is checked by them.");

const params = z.object({ dag_id: z.string() });

export const dagRoutes = {
  listDags: {
    method: "get",
    path: "/dags",
    role: "viewer",
    summary: "List or search DAGs",
    description: "By id. With `q`, the closest matches come first.",
    query: z.strictObject({
      q: z.string().optional().describe("Words that are each part of the id, a tag or a row's value."),
      glob: repeatable(z.string().max(1000)),
      tag: repeatable(z.string()),
      fleet: z.string().optional(),
      row: repeatable(z.string()).describe("As in `region=eu`."),
      in_fleet: Flag.optional(),
      paused: Flag.optional(),
      retired: Flag.default(false),
      last_state: repeatable(LastState),
      ...paging(100, 1000),
    }),
    response: pageOf(Dag).extend({ total: Count }),
  },
  getDag: {
    method: "get",
    path: "/dags/{dag_id}",
    role: "viewer",
    summary: "A DAG, with its graph, params and next runs",
    params,
    response: DagDetail,
  },
  getGrid: {
    method: "get",
    path: "/dags/{dag_id}/grid",
    role: "viewer",
    summary: "A DAG's tasks by its runs, newest first",
    params,
    query: z.strictObject(paging(25, 100)),
    response: pageOf(GridRun),
  },
  listVersions: {
    method: "get",
    path: "/dags/{dag_id}/versions",
    role: "viewer",
    summary: "List a DAG's versions, newest first",
    params,
    query: z.strictObject(paging(50, 1000)),
    response: pageOf(Version),
  },
  getVersion: {
    method: "get",
    path: "/dags/{dag_id}/versions/{version}",
    role: "viewer",
    summary: "One version's definition",
    params: params.extend({ version: z.string() }),
    response: VersionDetail,
  },
  getSource: {
    method: "get",
    path: "/dags/{dag_id}/source",
    role: "viewer",
    summary: "A DAG's files as they are now, and its resolved config",
    description:
      "A `*.dag.ts` file is not run for this, so it has no `resolved`, and is taken to be deployed.",
    params,
    response: Source,
  },
  triggerDag: {
    method: "post",
    path: "/dags/{dag_id}/runs",
    role: "operator",
    summary: "Start a run, paused or not",
    params,
    body: z.strictObject({ conf: Conf, logical_date: GivenTime.optional() }),
    response: Run,
    status: 201,
  },
} as const satisfies Routes;
