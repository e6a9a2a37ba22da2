/** Airflow's `task` and `dag`, as far as a Python function can read them. */
import { graphOf, taskIdsOf, type Vertex } from "../core/graph.js";
import type { Attempt } from "../model/attempt.js";
import type { Dag, Task } from "../model/dag.js";
import type { Value } from "../model/value.js";

export function taskAttributes(dag: Dag, task: Task, attempt: Attempt): Value {
  const vertex = graphOf(dag).vertices.get(task.id) as Vertex;
  return {
    owner: task.owner,
    retries: task.retries ?? 0,
    retry_delay: duration(task.retryDelaySeconds),
    max_retry_delay: duration(task.maxRetryDelaySeconds),
    retry_exponential_backoff: task.exponentialBackoff === true,
    execution_timeout: duration(attempt.timeoutSeconds),
    trigger_rule: task.triggerRule,
    priority_weight: task.priority,
    pool: task.pool ?? "default_pool",
    pool_slots: task.poolSlots,
    queue: task.queue,
    depends_on_past: task.dependsOnPast === true,
    do_xcom_push: task.keepsOutput,
    doc_md: typeof task.doc === "string" ? task.doc : null,
    inlets: task.inlets ?? [],
    outlets: task.outlets ?? [],
    upstream_task_ids: { $: "set", v: vertex.upstream.flatMap(taskIdsOf) },
    downstream_task_ids: { $: "set", v: vertex.downstream.flatMap(taskIdsOf) },
  };
}

export function dagAttributes(dag: Dag): Value {
  return {
    dag_display_name: dag.displayName ?? dag.id,
    description: dag.description ?? null,
    doc_md: typeof dag.doc === "string" ? dag.doc : null,
    tags: { $: "set", v: dag.tags },
    owner: [...new Set(dag.tasks.map(({ owner }) => owner))].join(", "),
    catchup: dag.catchup,
    max_active_runs: dag.maxActiveRuns,
    max_active_tasks: dag.maxActiveTasks,
    dagrun_timeout: duration(dag.runTimeoutSeconds),
    task_ids: dag.tasks.map(({ id }) => id),
  };
}

/** Nearest first. */
export function ancestorsOf(dag: Dag, task: Task): string[] {
  const before = (vertex: Vertex): Vertex[] => [
    ...vertex.upstream,
    ...(vertex.scope.group ? before(vertex.scope.group) : []),
  ];
  const found = new Set(before(graphOf(dag).vertices.get(task.id) as Vertex));
  for (const vertex of found) for (const earlier of vertex.upstream) found.add(earlier);
  return [...found].flatMap(taskIdsOf);
}

function duration(seconds: number | undefined): Value {
  if (seconds === undefined) return null;
  const whole = Math.floor(seconds);
  return {
    $: "timedelta",
    v: [Math.floor(whole / 86_400), whole % 86_400, Math.round((seconds - whole) * 1e6)],
  };
}
