import { z } from "zod";
import {
  Count,
  ExactJson,
  GivenTime,
  LaneState,
  listOf,
  NextCursor,
  pageOf,
  paging,
  RunState,
  repeatable,
  StateCounts,
  TaskState,
  Time,
  wholeNumber,
} from "./common.js";
import { Graph } from "./graph.js";
import { legend, TASK_LETTERS } from "./letters.js";
import type { Routes } from "./route.js";

const RunType = z.enum(["manual", "scheduled", "backfill", "asset_triggered"]);

export const Run = z
  .object({
    run_id: z.string(),
    dag_id: z.string(),
    version: z.string(),
    type: RunType,
    state: RunState,
    logical_date: Time,
    data_interval_start: Time,
    data_interval_end: Time,
    run_after: Time,
    created_at: Time,
    started_at: Time.nullable(),
    ended_at: Time.nullable(),
    error: z.string().nullable().describe("Why the run was cut short."),
  })
  .meta({ id: "Run" });
export type Run = z.infer<typeof Run>;

export const Stage = z
  .object({
    task_id: z.string(),
    state: TaskState.describe("The one that most needs attention."),
    counts: StateCounts,
    started_at: Time.nullable(),
    ended_at: Time.nullable(),
    mean_duration_ms: z.number().nullable().describe("Of the instances that have run to an end."),
  })
  .meta({ id: "Stage", description: "All the instances of one task in one run." });
export type Stage = z.infer<typeof Stage>;

export const RunDetail = Run.extend({
  conf: ExactJson,
  counts: StateCounts,
  stages: z.array(Stage).describe("Upstream tasks come first."),
  lane_groups: z.array(z.object({ id: z.string(), counts: StateCounts.describe("Of its lanes.") })),
}).meta({ id: "RunDetail" });
export type RunDetail = z.infer<typeof RunDetail>;

export const Lane = z
  .object({
    index: z.int(),
    parent: z.int().optional().describe("The index of the lane around it."),
    key: z.string(),
    state: LaneState,
    cells: z.string().describe(`One letter for each of \`stages\`: ${legend(TASK_LETTERS)}.`),
    error: z.string().optional().describe("The start of why it did not succeed."),
  })
  .meta({ id: "Lane" });
export type Lane = z.infer<typeof Lane>;

export const Matrix = z
  .object({
    stages: z.array(z.object({ id: z.string(), kind: z.enum(["task", "mapped", "lanes"]) })),
    items: z.array(Lane),
    next_cursor: NextCursor,
  })
  .meta({ id: "Matrix", description: "Where a stage's kind is `task`, a lane's index is the `map_index`." });
export type Matrix = z.infer<typeof Matrix>;

export const TimelineTrack = z
  .object({
    task_id: z.string(),
    truncated: z.boolean(),
    bars: z
      .array(z.tuple([z.int(), z.string().nullable(), z.string(), z.int(), z.int().nullable()]))
      .describe("[map_index, key, state letter, start, end], in milliseconds after `origin`."),
  })
  .meta({ id: "TimelineTrack" });

export const Timeline = z
  .object({ origin: Time, now: Time, tracks: z.array(TimelineTrack) })
  .meta({ id: "Timeline" });
export type Timeline = z.infer<typeof Timeline>;

export const RunFailure = z
  .object({
    task_id: z.string().describe("A task, or a lane group."),
    error: z.string().describe("Where errors differ only by their own key, `<key>` stands for it."),
    count: Count,
    keys: z.array(z.string()).describe("The first few."),
    map_index: z.int().nullable().describe("One of the failed instances, if they are a task's."),
  })
  .meta({ id: "RunFailure" });
export type RunFailure = z.infer<typeof RunFailure>;

export const Cleared = z
  .object({ tasks: Count.describe("The task instances that changed."), reopened: z.boolean() })
  .meta({ id: "Cleared" });
export type Cleared = z.infer<typeof Cleared>;

const MOST_NAMED = 10_000;
const instances = {
  tasks: z.array(z.string()).max(MOST_NAMED).optional().describe("Tasks or groups."),
  keys: z.array(z.string()).max(MOST_NAMED).optional(),
  map_indexes: z.array(z.int32()).max(MOST_NAMED).optional(),
  states: z.array(TaskState).max(MOST_NAMED).optional(),
};

export const runParams = z.object({ run_id: z.string() });

export const runRoutes = {
  listRuns: {
    method: "get",
    path: "/runs",
    role: "viewer",
    summary: "List runs, newest first",
    description: "The runs of one DAG are ordered by `run_after`, and any others by when they were created.",
    query: z.strictObject({
      dag_id: repeatable(z.string()),
      fleet: z.string().optional(),
      state: repeatable(RunState),
      type: repeatable(RunType),
      from: GivenTime.optional().describe("The earliest logical date."),
      to: GivenTime.optional().describe("The latest logical date."),
      ...paging(50, 1000),
    }),
    response: pageOf(Run),
  },
  getRun: {
    method: "get",
    path: "/runs/{run_id}",
    role: "viewer",
    summary: "A run, with its counts",
    params: runParams,
    response: RunDetail,
  },
  getRunGraph: {
    method: "get",
    path: "/runs/{run_id}/graph",
    role: "viewer",
    summary: "The graph of the version that a run keeps",
    params: runParams,
    response: Graph,
  },
  getMatrix: {
    method: "get",
    path: "/runs/{run_id}/lanes/{group_id}",
    role: "viewer",
    summary: "A lane group's lanes by its stages",
    params: runParams.extend({ group_id: z.string() }),
    query: z.strictObject({
      q: z.string().optional().describe("Part of the key, in any letter case."),
      state: repeatable(LaneState),
      stage: z.string().optional().describe("Where `cell` is looked for. By default, in any stage."),
      cell: repeatable(TaskState),
      parent: wholeNumber().optional(),
      ...paging(1000, 10_000),
    }),
    response: Matrix,
  },
  getTimeline: {
    method: "get",
    path: "/runs/{run_id}/timeline",
    role: "viewer",
    summary: "When each instance's latest try ran",
    params: runParams,
    query: z.strictObject({
      task_id: repeatable(z.string()),
      limit: wholeNumber(1, 10_000).default(200).describe("The most bars for each task."),
    }),
    response: Timeline,
  },
  listRunFailures: {
    method: "get",
    path: "/runs/{run_id}/failures",
    role: "viewer",
    summary: "A run's failures, grouped by task and error, largest first",
    params: runParams,
    response: listOf(RunFailure).extend({ total: Count.describe("Groups, those left out included.") }),
  },
  clearRun: {
    method: "post",
    path: "/runs/{run_id}/clear",
    role: "operator",
    summary: "Run again the instances that meet every filter given",
    params: runParams,
    body: z.strictObject({ ...instances, downstream: z.boolean().default(false) }),
    response: Cleared,
  },
  markRun: {
    method: "post",
    path: "/runs/{run_id}/mark",
    role: "operator",
    summary: "Give a state by hand to the instances that meet every filter given",
    params: runParams,
    body: z.strictObject({ ...instances, as: z.enum(["success", "failed", "skipped"]) }),
    response: Cleared,
  },
  retryRun: {
    method: "post",
    path: "/runs/{run_id}/retry",
    role: "operator",
    summary: "Run again what failed, and what depends on it",
    params: runParams,
    response: Cleared,
  },
  cancelRun: {
    method: "post",
    path: "/runs/{run_id}/cancel",
    role: "operator",
    summary: "Fail a run, and kill its tasks",
    params: runParams,
    response: z.object({ cancelled: z.boolean().describe("False if it had already ended.") }),
  },
} as const satisfies Routes;
