import path from "node:path";
import type { CompiledDag } from "../../compile/index.js";
import { graphOf, type Vertex } from "../../core/graph.js";
import { describeSchedule } from "../../core/timetable/describe.js";
import { describeCallable } from "../../model/arg.js";
import { partId } from "./outline.js";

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
      upstream: tasksBefore(vertices.get(task.id)),
      trigger_rule: task.triggerRule,
      retries: task.retries ?? 0,
      retry_delay_s: task.retryDelaySeconds,
      execution_timeout_s: task.timeoutSeconds,
      owner: task.owner,
      pool: task.pool,
      mapped: task.expansion !== undefined || task.inLanes !== undefined,
    })),
    lanes: dag.laneGroups.map((lanes) => ({
      id: partId(lanes.id),
      upstream: tasksBefore(vertices.get(lanes.id)),
      trigger_rule: lanes.triggerRule,
      key: lanes.key,
      max_active: lanes.maxActive,
      tolerate_failures: lanes.tolerateFailures,
    })),
  };
}

/** Only tasks are named: as with any group, an edge reaches the roots of lanes and leaves from their leaves. */
function tasksBefore(vertex: Vertex | undefined): string[] {
  if (!vertex) return [];
  return vertex.upstream.length === 0 ? tasksBefore(vertex.scope.group) : vertex.upstream.flatMap(lastTasks);
}

function lastTasks(vertex: Vertex): string[] {
  if ("task" in vertex) return [vertex.id];
  return vertex.inner.vertices.filter(({ downstream }) => downstream.length === 0).flatMap(lastTasks);
}
