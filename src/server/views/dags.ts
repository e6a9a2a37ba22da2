import { describeSchedule, nextRun, type ScheduledRun } from "../../core/timetable/index.js";
import { leavesOf } from "../../model/arg.js";
import type { Dag, Param } from "../../model/dag.js";
import { isoTime } from "../../model/time.js";
import type { Value } from "../../model/value.js";
import type { DeployedDag } from "../../service/catalog.js";
import type { Service } from "../../service/service.js";
import { pacer } from "../../store/pace.js";
import type * as api from "../contract/index.js";
import { exact } from "../http/exact-json.js";
import { docText, graphJson } from "./graph.js";
import { runJson } from "./runs.js";

const RECENT_RUNS = 20;
const NEXT_RUNS = 5;

export function fleetName(template: string): string {
  return template.replace(/\$\{\{.*?\}\}/gs, "*");
}

export async function dagsJson({ store, clock }: Service, dags: readonly DeployedDag[]): Promise<api.Dag[]> {
  const ids = dags.map(({ dagId }) => dagId);
  const recent = await store.history.recentStates(ids, RECENT_RUNS);
  const latest = await store.history.latestRuns(ids);
  // The catalog does not follow how far a schedule has got.
  const scheduled = await store.history.lastScheduled(ids);
  const pace = pacer();
  const listed: api.Dag[] = [];
  for (const { dag, file, version, paused, retiredAt } of dags) {
    const { id, fleet } = dag;
    const last = latest.get(id);
    const [next] = paused || retiredAt !== null ? [] : upcoming(dag, scheduled.get(id), clock.now(), 1);
    listed.push({
      dag_id: id,
      display_name: dag.displayName ?? null,
      description: dag.description ?? null,
      tags: [...dag.tags],
      file,
      version,
      schedule: describeSchedule(dag.schedule),
      paused,
      retired_at: isoTime(retiredAt),
      fleet: fleet
        ? { id: fleet.template, name: fleetName(fleet.template), key: fleet.key, row: exact(fleet.row) }
        : null,
      recent_runs: recent.get(id) ?? "",
      last_run: last ? runJson(last) : null,
      next_run_at: isoTime(next?.runAfter ?? null),
    });
    await pace();
  }
  return listed;
}

export async function dagDetailJson(service: Service, deployed: DeployedDag): Promise<api.DagDetail> {
  const { dag, retiredAt } = deployed;
  const [listed] = await dagsJson(service, [deployed]);
  const last = (await service.store.history.lastScheduled([dag.id])).get(dag.id);
  const params = [...dag.params, ...dag.tasks.flatMap((task) => task.params ?? [])];
  return {
    ...(listed as api.Dag),
    doc: docText(dag.doc),
    timezone: dag.timezone,
    catchup: dag.catchup,
    max_active_runs: dag.maxActiveRuns,
    max_active_tasks: dag.maxActiveTasks,
    params: [...new Set(params.map(({ name }) => name))].map((name) =>
      paramJson(params.find((param) => param.name === name) as Param),
    ),
    graph: graphJson(dag),
    next_runs: upcoming(dag, last, service.clock.now(), retiredAt === null ? NEXT_RUNS : 0).map((run) => ({
      logical_date: isoTime(run.logicalDate),
      data_interval_start: isoTime(run.dataIntervalStart),
      data_interval_end: isoTime(run.dataIntervalEnd),
      run_after: isoTime(run.runAfter),
    })),
  };
}

/** A continuous DAG runs when its last run ends, which no one can foretell. */
function upcoming(dag: Dag, after: ScheduledRun | undefined, now: number, count: number): ScheduledRun[] {
  const runs: ScheduledRun[] = [];
  while (runs.length < count && dag.schedule.kind !== "continuous") {
    const next = nextRun(dag, { last: runs.at(-1) ?? after, now });
    if (!next) break;
    runs.push(next);
  }
  return runs;
}

function paramJson({ name, description, default: usual, schema = {} }: Param): api.Param {
  return {
    name,
    description: description ?? null,
    required: usual === undefined && ![schema.type].flat().includes("null"),
    default: usual === undefined || leavesOf(usual).length > 0 ? undefined : exact(usual as Value),
    schema: Object.fromEntries(Object.entries(schema).map(([keyword, value]) => [keyword, exact(value)])),
  };
}
