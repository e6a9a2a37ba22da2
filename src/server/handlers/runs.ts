import { z } from "zod";
import { type TaskVertex, tasksIn } from "../../core/graph.js";
import { FAILURES, type Selection } from "../../engine/clearing.js";
import { findRun } from "../../engine/stored-runs.js";
import { isoTime } from "../../model/time.js";
import type { RunReport } from "../../project/run-report.js";
import { selectDags } from "../../service/select.js";
import type { Service } from "../../service/service.js";
import type { ListedRun, RunFilter } from "../../store/history.js";
import { pacer } from "../../store/pace.js";
import type { Store } from "../../store/store.js";
import type { Page } from "../contract/common.js";
import { TASK_LETTERS } from "../contract/letters.js";
import type { Cleared, runRoutes, Timeline } from "../contract/runs.js";
import { exact } from "../http/exact-json.js";
import type { Audited, Handlers } from "../http/handler.js";
import { pageFrom, readCursor } from "../http/paging.js";
import { timeOf } from "../http/times.js";
import { graphJson } from "../views/graph.js";
import { laneGroupOf, matrixLanes, stagesOf } from "../views/matrix.js";
import { runJson } from "../views/runs.js";
import { abridged } from "./audit-details.js";

const FAILURE_GROUPS = 200;
const KEYS_PER_FAILURE = 20;
const TIMELINE_BARS = 100_000;

export const runHandlers: Handlers<typeof runRoutes> = {
  async listRuns({ query }, { service, dags }) {
    const { dag_id: ids, fleet, state: states, type: types } = query;
    const dagIds =
      fleet === undefined
        ? ids
        : selectDags(dags.lists.all, { fleet })
            .map(({ dagId }) => dagId)
            .filter((id) => ids?.includes(id) ?? true);
    const filter = { dagIds, states, types, from: timeOf(query.from), to: timeOf(query.to, "end") };
    const page = await pageOfRuns(service.store, filter, query);
    return { ...page, items: page.items.map(runJson) };
  },

  async getRun({ params }, { runs }) {
    const report = await runs.open(params.run_id);
    return { ...runJson(report.run), conf: exact(report.run.conf), ...(await runs.counts(report)) };
  },

  getRunGraph: async ({ params }, { runs }) => graphJson((await runs.open(params.run_id)).dag),

  async getMatrix({ params, query }, { service, runs }) {
    const report = await runs.open(params.run_id);
    const group = laneGroupOf(report, params.group_id);
    const span = { after: readCursor(query.cursor, z.int32()), count: query.limit + 1 };
    const lanes = await matrixLanes(service.store, report, group, query, span);
    return { stages: stagesOf(group), ...pageFrom(lanes, query.limit, ({ index }) => index) };
  },

  async getTimeline({ params, query }, { service, runs }) {
    const report = await runs.open(params.run_id);
    const tasks = tasksNamed(report, query.task_id);
    const limit = Math.min(query.limit, Math.ceil(TIMELINE_BARS / tasks.length));
    // Not the run's start, which moves on when the run is retried.
    const origin = report.run.createdAt;
    const tracks: Timeline["tracks"] = [];
    const pace = pacer();
    for (const { id } of tasks) {
      const bars: Timeline["tracks"][number]["bars"] = [];
      for await (const page of service.store.instances.tasks(report.run.serial, id)) {
        for (const { mapIndex, key, state, startedAt, endedAt } of page) {
          if (startedAt === null) continue;
          bars.push([
            mapIndex,
            key,
            TASK_LETTERS[state],
            startedAt - origin,
            endedAt === null ? null : endedAt - origin,
          ]);
        }
        if (bars.length > limit) break;
      }
      tracks.push({ task_id: id, truncated: bars.length > limit, bars: bars.slice(0, limit) });
      await pace();
    }
    return { origin: isoTime(origin), now: isoTime(service.clock.now()), tracks };
  },

  async listRunFailures({ params }, { runs }) {
    const groups = await (await runs.open(params.run_id)).failures(KEYS_PER_FAILURE);
    const largest = groups.sort((a, b) => b.count - a.count).slice(0, FAILURE_GROUPS);
    return {
      items: largest.map(({ id, error, count, where, example }) => {
        return { task_id: id, error, count, keys: where, map_index: example?.mapIndex ?? null };
      }),
      total: groups.length,
    };
  },

  clearRun({ params, body }, { service }) {
    const { tasks, keys, map_indexes: mapIndexes, states, downstream } = body;
    return change(service, "clear", params.run_id, { tasks, keys, mapIndexes, states, downstream }, body);
  },

  markRun({ params, body }, { service }) {
    const { tasks, keys, map_indexes: mapIndexes, states, as: markAs } = body;
    return change(
      service,
      "mark",
      params.run_id,
      { tasks, keys, mapIndexes, states, markAs, downstream: false },
      body,
    );
  },

  retryRun: ({ params }, { service }) => change(service, "retry", params.run_id, FAILURES, {}),

  async cancelRun({ params }, { service }) {
    const { id, dagId } = await findRun(service.store, params.run_id);
    const cancelled = (await service.control.cancel([id])).length > 0;
    return {
      answer: { cancelled },
      audit: cancelled ? { action: "cancel", target: id, details: { dag_id: dagId } } : null,
    };
  },
};

export async function pageOfRuns(
  store: Store,
  filter: RunFilter,
  { limit, cursor }: { readonly limit: number; readonly cursor?: string },
): Promise<Page<ListedRun>> {
  const after = readCursor(cursor, z.object({ runAfter: z.int(), serial: z.int() }));
  const found = await store.history.runs(filter, limit + 1, after);
  return pageFrom(found, limit, ({ runAfter, serial }) => ({ runAfter, serial }));
}

/** Upstream tasks come first. With no names, all of them. */
export function tasksNamed({ graph }: RunReport, names: readonly string[] | undefined): TaskVertex[] {
  const wanted = names && new Set(names.flatMap((name) => graph.tasksNamed(name)));
  return tasksIn(graph.root).filter(({ task }) => wanted?.has(task) ?? true);
}

async function change(
  { store, control }: Service,
  action: string,
  runId: string,
  selection: Selection,
  asked: object,
): Promise<Audited<Cleared>> {
  const { id, dagId } = await findRun(store, runId);
  const { tasks, anything } = await control.clear(id, selection);
  const details = { dag_id: dagId, ...abridged(asked), changed: tasks };
  return { answer: { tasks, reopened: anything }, audit: anything ? { action, target: id, details } : null };
}
