import { LRUCache } from "lru-cache";
import { tasksIn } from "../../core/graph.js";
import { findRun } from "../../engine/stored-runs.js";
import type { Dag } from "../../model/dag.js";
import type { RunRecord } from "../../model/records.js";
import { isFinal, type TaskState } from "../../model/states.js";
import { isoTime } from "../../model/time.js";
import { RunReport, type StateCounts } from "../../project/run-report.js";
import type { Service } from "../../service/service.js";
import type { StateSummary } from "../../store/instances.js";
import type * as api from "../contract/index.js";
import { moreUrgent } from "./runs.js";

export type RunCounts = Pick<api.RunDetail, "counts" | "stages" | "lane_groups">;

const CACHED_DEFINITIONS = 16;
const CACHED_STAGES = 20_000;

/** Opens runs for views, and remembers what cannot change: old definitions, and the counts of ended runs. */
export class RunReader {
  private readonly definitions = new LRUCache<string, Dag>({ max: CACHED_DEFINITIONS });
  private readonly counted = new LRUCache<string, RunCounts>({
    maxSize: CACHED_STAGES,
    sizeCalculation: ({ stages }) => stages.length + 1,
  });

  constructor(private readonly service: Service) {}

  async open(runId: string): Promise<RunReport> {
    return this.reportOf(await findRun(this.service.store, runId));
  }

  async reportOf(run: RunRecord): Promise<RunReport> {
    return new RunReport(this.service.store, run, await this.definition(run.dagId, run.version));
  }

  async definition(dagId: string, version: string): Promise<Dag> {
    const deployed = this.service.catalog.dags.get(dagId);
    if (deployed?.version === version) return deployed.dag;
    const dag = this.definitions.get(version) ?? (await this.service.store.runs.definition(version));
    this.definitions.set(version, dag);
    return dag;
  }

  async counts(report: RunReport): Promise<RunCounts> {
    const { id, endedAt } = report.run;
    if (endedAt === null) return this.count(report);
    // A run that is cleared or marked gets a new end.
    const key = `${id} ${endedAt}`;
    const counts = this.counted.get(key) ?? (await this.count(report));
    this.counted.set(key, counts);
    return counts;
  }

  private async count(report: RunReport): Promise<RunCounts> {
    const { instances } = this.service.store;
    const { run, dag, graph } = report;
    const summaries = await instances.summaries(run.serial);
    const groupIds = dag.laneGroups.map(({ id }) => id);
    const { tasks, lanes } = await report.counts({
      tasks: summaries,
      lanes: await instances.laneCounts(run.serial, groupIds),
    });
    const byTask = new Map<string, StateSummary[]>(dag.tasks.map(({ id }) => [id, []]));
    for (const summary of summaries) if (summary.state !== "removed") byTask.get(summary.id)?.push(summary);
    const counts: StateCounts = {};
    for (const each of tasks.values())
      for (const state of statesOf(each)) counts[state] = (counts[state] ?? 0) + (each[state] ?? 0);
    return {
      counts,
      stages: tasksIn(graph.root).map(({ id }) => stageJson(id, tasks.get(id) ?? {}, byTask.get(id) ?? [])),
      lane_groups: [...lanes].map(([id, ofLanes]) => ({ id, counts: ofLanes })),
    };
  }
}

function stageJson(id: string, counts: StateCounts, summaries: readonly StateSummary[]): api.Stage {
  const states = statesOf(counts);
  const starts = summaries.flatMap(({ firstStart }) => firstStart ?? []);
  const ends = summaries.flatMap(({ lastEnd }) => lastEnd ?? []);
  const ended = summaries.filter(({ state }) => isFinal(state));
  const timed = ended.reduce((sum, each) => sum + each.timed, 0);
  return {
    task_id: id,
    state: states.reduce(moreUrgent, "removed"),
    counts,
    started_at: isoTime(starts.length > 0 ? Math.min(...starts) : null),
    ended_at: isoTime(ends.length > 0 && states.every(isFinal) ? Math.max(...ends) : null),
    mean_duration_ms:
      timed > 0 ? Math.round(ended.reduce((sum, each) => sum + each.milliseconds, 0) / timed) : null,
  };
}

function statesOf(counts: StateCounts): TaskState[] {
  return Object.keys(counts) as TaskState[];
}
