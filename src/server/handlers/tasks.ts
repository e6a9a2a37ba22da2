import { z } from "zod";
import { outputBytes, readOutput } from "../../execute/stored-outputs.js";
import { isStored, RETURN_VALUE } from "../../model/attempt.js";
import { printJson } from "../../model/json.js";
import type { RunReport } from "../../project/run-report.js";
import { BEFORE_ALL, type ListedTask } from "../../store/instances.js";
import { pacer } from "../../store/pace.js";
import type { Store } from "../../store/store.js";
import type { ParamsOf, QueryOf } from "../contract/route.js";
import type { taskRoutes } from "../contract/tasks.js";
import { ApiError } from "../http/errors.js";
import { exact } from "../http/exact-json.js";
import type { Handlers, Parts } from "../http/handler.js";
import { pageFrom, readCursor } from "../http/paging.js";
import { streamed } from "../http/streaming.js";
import { offThread } from "../off-thread/index.js";
import {
  type FoundInstance,
  findInstance,
  instanceJson,
  instancesLikelyIn,
  outcomeJson,
} from "../views/instances.js";
import { TryLog } from "../views/logs.js";
import { lanesAround, outputOf, sizeOf } from "../views/stored-inputs.js";
import { whyWaiting } from "../views/waiting.js";
import { tasksNamed } from "./runs.js";

type TaskRoutes = typeof taskRoutes;

/** A larger output is turned into plain JSON on another thread. */
const QUICK_OUTPUT_BYTES = 256 * 1024;
const Place = z.object({ taskId: z.string(), lane: z.int32(), mapIndex: z.int32() });

export const taskHandlers: Handlers<TaskRoutes> = {
  async listTasks({ params, query }, { service, runs }) {
    const found = await matchingTasks(service.store, await runs.open(params.run_id), query);
    const page = pageFrom(found, query.limit, ({ taskId, lane, mapIndex }) => ({ taskId, lane, mapIndex }));
    return { ...page, items: page.items.map(instanceJson) };
  },

  async getTask({ params }, parts) {
    const { service } = parts;
    const found = await instanceAt(params, parts);
    const { report, record } = found;
    const [lane] = (await lanesAround(service, found)).values();
    const earlier = await service.store.tasks.earlierTries(report.run.serial, record.taskId, record.mapIndex);
    // A cleared instance still counts the try that has gone to its history.
    const latest = record.tries > (earlier.at(-1)?.tries ?? 0) ? [record] : [];
    return {
      ...instanceJson(record),
      run_id: report.run.id,
      dag_id: report.run.dagId,
      row: exact(lane?.row ?? null),
      history: [...earlier, ...latest].map((each) => ({ try: each.tries, ...outcomeJson(each) })),
      waiting: await whyWaiting(service, found),
      outputs: Object.entries(record.outputs ?? {}).map(([key, output]) => ({ key, bytes: sizeOf(output) })),
    };
  },

  async getLog({ params, query, http }, parts) {
    const log = new TryLog(parts.service, await instanceAt(params, parts), query.try);
    const size = await log.size();
    const start = query.offset < 0 ? Math.max(0, size + query.offset) : Math.min(size, query.offset);
    const end = Math.min(start + (query.length ?? Infinity), query.follow ? Infinity : size);
    const headers = {
      "Content-Type": "text/plain; charset=utf-8",
      "Log-Offset": String(start),
      "Log-Size": String(size),
      "Log-Complete": String(log.isComplete),
    };
    return streamed(http, parts, headers, (signal) => log.read(start, end, signal));
  },

  async getOutput({ params, query: { key }, http }, parts) {
    const { record } = await instanceAt(params, parts);
    const { files } = parts.service.store;
    // A result of `None` is not kept.
    const output =
      outputOf(record.outputs, key) ??
      (key === RETURN_VALUE && record.state === "success" ? null : undefined);
    if (output === undefined) throw new ApiError("not_found", `${record.taskId} has no output "${key}"`);
    const headers = { "Content-Type": "application/json" };
    if (isStored(output) && output.bytes > QUICK_OUTPUT_BYTES) {
      const bytes = await outputBytes(files, output);
      return http.body(await offThread("output", { output, bytes }, http.req.raw.signal), 200, headers);
    }
    return http.body(printJson(await readOutput(files, output)), 200, headers);
  },

  async getArguments({ params }, parts) {
    const { argumentsJson } = await import("../views/arguments.js");
    return { items: await argumentsJson(parts.service, await instanceAt(params, parts)) };
  },
};

async function instanceAt(
  params: ParamsOf<TaskRoutes["getTask"]>,
  { service, runs }: Parts,
): Promise<FoundInstance> {
  return findInstance(service.store, await runs.open(params.run_id), params.task_id, params.map_index);
}

/** One more than the limit, if there are so many. Removed instances are listed only when they are asked for. */
async function matchingTasks(
  store: Store,
  report: RunReport,
  query: QueryOf<TaskRoutes["listTasks"]>,
): Promise<ListedTask[]> {
  const { lane, state: states, limit } = query;
  const part = query.q?.trim().toLowerCase();
  const cursor = readCursor(query.cursor, Place);
  const tasks = tasksNamed(report, query.task_id).filter(({ scope }) => lane === undefined || scope.group);
  const start = lane === undefined ? BEFORE_ALL : { lane: lane - 1, mapIndex: 2 ** 31 - 1 };
  const found: ListedTask[] = [];
  const pace = pacer();
  for (const vertex of tasks.slice(
    Math.max(
      0,
      tasks.findIndex(({ id }) => id === cursor?.taskId),
    ),
  )) {
    const after = vertex.id === cursor?.taskId ? cursor : start;
    for await (const task of instancesLikelyIn(store, report, vertex, after, states)) {
      if (lane !== undefined && task.lane !== lane) break;
      const isWanted = states?.includes(task.state) ?? task.state !== "removed";
      if (isWanted && (!part || task.key?.toLowerCase().includes(part)) && found.push(task) > limit)
        return found;
    }
    await pace();
  }
  return found;
}
