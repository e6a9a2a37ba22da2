import path from "node:path";
import type { CompiledDag } from "../../compile/index.js";
import { graphOf, type Vertex } from "../../core/graph.js";
import { describeSchedule } from "../../core/timetable/describe.js";
import { describeCallable } from "../../model/arg.js";
import { partId } from "../../model/dag.js";
import type { TriggerRule } from "../../model/states.js";

export function dagJson({ dag, file, version }: CompiledDag, folder: string): object {
  const { vertices } = graphOf(dag);
  return {
    dag_id: dag.id,
    file: path.relative(folder, file),
    version,
    description: dag.description,
    fleet: dag.fleet?.template,
    key: dag.fleet?.key,
    schedule: describeSchedule(dag.schedule),
    timezone: dag.timezone,
    tags: dag.tags,
    catchup: dag.catchup,
    max_active_runs: dag.maxActiveRuns,
    max_active_tasks: dag.maxActiveTasks,
    dagrun_timeout_s: dag.runTimeoutSeconds,
    tasks: dag.tasks.map((task) => ({
      task_id: task.id,
      operator: task.operator,
      callable: task.callable && describeCallable(task.callable),
      group: task.group,
      lanes: task.inLanes && partId(task.inLanes),
      ...waitOf(vertices.get(task.id) as Vertex),
      retries: task.retries ?? 0,
      retry_delay_s: task.retryDelaySeconds,
      execution_timeout_s: task.timeoutSeconds,
      owner: task.owner,
      pool: task.pool,
      mapped: task.expansion !== undefined || task.inLanes !== undefined,
    })),
    lanes: dag.laneGroups.map((lanes) => ({
      id: partId(lanes.id),
      ...waitOf(vertices.get(lanes.id) as Vertex),
      key: lanes.key,
      max_active: lanes.maxActive,
      tolerate_failures: lanes.tolerateFailures,
    })),
  };
}

/** Only tasks are named: as with any group, an edge reaches the roots of lanes and leaves from their leaves. */
function waitOf(vertex: Vertex): { upstream: string[]; trigger_rule: TriggerRule } {
  if (vertex.upstream.length === 0 && vertex.scope.group) return waitOf(vertex.scope.group);
  const { triggerRule } = "task" in vertex ? vertex.task : vertex.lanes;
  return { upstream: vertex.upstream.flatMap(lastTasks), trigger_rule: triggerRule };
}

function lastTasks(vertex: Vertex): string[] {
  if ("task" in vertex) return [vertex.id];
  return vertex.inner.vertices.filter(({ downstream }) => downstream.length === 0).flatMap(lastTasks);
}
