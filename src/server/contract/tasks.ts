import { z } from "zod";
import {
  Count,
  ExactJson,
  Flag,
  orNull,
  pageOf,
  paging,
  repeatable,
  TaskState,
  Time,
  wholeNumber,
} from "./common.js";
import type { Routes } from "./route.js";
import { runParams } from "./runs.js";

const outcome = {
  state: TaskState,
  started_at: Time.nullable(),
  ended_at: Time.nullable(),
  error: z.string().nullable(),
};

export const TaskInstance = z
  .object({
    task_id: z.string(),
    map_index: z
      .int()
      .describe("-1 when not mapped. Lower for a mapped task in a lane, while it has no items."),
    lane: z.int().nullable(),
    key: z.string().nullable(),
    tries: Count,
    ...outcome,
  })
  .meta({ id: "TaskInstance" });
export type TaskInstance = z.infer<typeof TaskInstance>;

export const Waiting = z
  .object({
    reason: z.enum(["run_queued", "upstream", "retry", "reschedule", "past", "lane", "capacity"]),
    message: z.string().describe("A whole sentence."),
    until: Time.optional(),
    upstream: z.array(z.string()).optional().describe("The tasks and lane groups that have not ended."),
    run_id: z.string().optional().describe("The run before, for `depends_on_past`."),
  })
  .meta({ id: "Waiting" });
export type Waiting = z.infer<typeof Waiting>;

export const TaskDetail = TaskInstance.extend({
  run_id: z.string(),
  dag_id: z.string(),
  row: ExactJson.describe("The row of its lane, or null."),
  history: z.array(z.object({ try: Count, ...outcome })).describe("Every try, oldest first."),
  waiting: orNull(Waiting),
  outputs: z.array(z.object({ key: z.string(), bytes: Count })),
}).meta({ id: "TaskDetail" });
export type TaskDetail = z.infer<typeof TaskDetail>;

export const TaskArgument = z
  .object({
    name: z.string(),
    value: ExactJson,
    note: z.string().optional().describe("Why part of it is shown as it is written."),
  })
  .meta({ id: "TaskArgument" });
export type TaskArgument = z.infer<typeof TaskArgument>;

const params = runParams.extend({
  task_id: z.string(),
  map_index: wholeNumber(),
});

export const taskRoutes = {
  listTasks: {
    method: "get",
    path: "/runs/{run_id}/tasks",
    role: "viewer",
    summary: "List a run's task instances",
    params: runParams,
    query: z.strictObject({
      task_id: repeatable(z.string()).describe("A task or a group."),
      state: repeatable(TaskState),
      lane: wholeNumber(0).optional(),
      q: z.string().optional().describe("Part of the key, in any letter case."),
      ...paging(200, 10_000),
    }),
    response: pageOf(TaskInstance),
  },
  getTask: {
    method: "get",
    path: "/runs/{run_id}/tasks/{task_id}/{map_index}",
    role: "viewer",
    summary: "A task instance: its tries, and why it waits",
    params,
    response: TaskDetail,
  },
  getLog: {
    method: "get",
    path: "/runs/{run_id}/tasks/{task_id}/{map_index}/log",
    role: "viewer",
    summary: "A try's log",
    description:
      "The header `Log-Offset` says where the bytes start, `Log-Size` how many the log had, and " +
      "`Log-Complete` whether the try had ended.",
    params,
    query: z.strictObject({
      try: wholeNumber(1).optional().describe("By default, the latest."),
      offset: wholeNumber(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER)
        .default(0)
        .describe("In bytes. Below zero, it counts from the end."),
      length: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional().describe("The most bytes to send."),
      follow: Flag.default(false).describe("Keep sending until the try ends."),
    }),
    response: z.string(),
    contentType: "text/plain",
  },
  getOutput: {
    method: "get",
    path: "/runs/{run_id}/tasks/{task_id}/{map_index}/output",
    role: "viewer",
    summary: "One output. The body is the value itself",
    params,
    query: z.strictObject({ key: z.string().default("return_value") }),
    response: ExactJson,
  },
  getArguments: {
    method: "get",
    path: "/runs/{run_id}/tasks/{task_id}/{map_index}/arguments",
    role: "viewer",
    summary: "An instance's arguments, rendered now from what is stored",
    description: "Environment variables and variables are never filled in.",
    params,
    response: z.object({ items: z.array(TaskArgument) }),
  },
} as const satisfies Routes;
