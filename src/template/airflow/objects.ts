import type { Arg } from "../../model/arg.js";
import type { Dag, Task } from "../../model/dag.js";
import type { DateBound } from "../../model/schedule.js";
import { fromValue } from "../evaluate/convert.js";
import type { TaskInputs } from "../inputs.js";
import { spend } from "../python/budget.js";
import { Facade, members, PyFunction } from "../python/objects.js";
import { trace } from "../python/origins.js";
import type { Origin, Py } from "../python/types.js";
import { DAY, modulo, SECOND } from "../time/calendar.js";
import { runTime } from "../time/moment.js";
import { scaled, Timedelta } from "../time/timedelta.js";
import { zoneNamed } from "../time/zone.js";
import { type Outside, xcomPull } from "./outside.js";

/** What the objects of one render are made from. */
export interface Context extends Omit<TaskInputs, "env" | "limits"> {
  readonly dag: Dag;
  readonly task: Task;
  readonly outside: Outside;
  readArg(arg: Arg, origin: Origin | undefined): Py;
  readParams(): Py;
}

type Table = Readonly<Record<string, (context: Context) => Py>>;

export function own<Item>(
  record: Readonly<Record<string, Item>> | undefined,
  name: string,
): Item | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** In a DAG that a row made, any setting may have come from that row. */
export function settings(table: Table): Table {
  return Object.fromEntries(
    Object.entries(table).map(([name, read]) => [
      name,
      (context: Context) => trace(read(context), context.dag.fleet && "row"),
    ]),
  );
}

function duration(seconds: number | undefined): Py {
  return seconds === undefined ? null : new Timedelta(scaled(SECOND, seconds));
}

function bound(date: DateBound | undefined, now: number): Py {
  if (date === undefined) return null;
  if (typeof date === "string") return runTime(Date.parse(date));
  const started = runTime(now);
  return started.plus(-modulo(started.clock, DAY) - scaled(SECOND, date.secondsBeforeMidnight));
}

function tasksOf({ tasks }: Dag): readonly Task[] {
  spend(tasks.length / 4);
  return tasks;
}

const DAG = members<Context>(
  settings({
    dag_id: ({ dag }) => dag.id,
    dag_display_name: ({ dag }) => dag.displayName ?? dag.id,
    description: ({ dag }) => dag.description ?? null,
    tags: ({ dag }) => [...dag.tags],
    owner: ({ dag }) => [...new Set(tasksOf(dag).map(({ owner }) => owner))].join(", "),
    task_ids: ({ dag }) => tasksOf(dag).map(({ id }) => id),
    catchup: ({ dag }) => dag.catchup,
    max_active_runs: ({ dag }) => BigInt(dag.maxActiveRuns),
    max_active_tasks: ({ dag }) => BigInt(dag.maxActiveTasks),
    dagrun_timeout: ({ dag }) => duration(dag.runTimeoutSeconds),
    start_date: ({ dag, run }) => bound(dag.startDate, run.startedAt),
    end_date: ({ dag, run }) => bound(dag.endDate, run.startedAt),
    timezone: ({ dag }) => zoneNamed(dag.timezone),
  }),
);

export function dagObject(context: Context): Py {
  return new Facade("dag", DAG, context);
}

const IDS = settings({ task_id: ({ task }) => task.id, dag_id: ({ dag }) => dag.id });

const TASK = members<Context>({
  ...IDS,
  ...settings({
    owner: ({ task }) => task.owner,
    retries: ({ task }) => BigInt(task.retries ?? 0),
    retry_delay: ({ task }) => duration(task.retryDelaySeconds),
    max_retry_delay: ({ task }) => duration(task.maxRetryDelaySeconds),
    retry_exponential_backoff: ({ task }) => task.exponentialBackoff ?? false,
    execution_timeout: ({ attempt, task }) => duration(attempt.timeoutSeconds ?? task.timeoutSeconds),
    priority_weight: ({ task }) => fromValue(task.priority),
    queue: ({ task }) => task.queue,
    pool: ({ task }) => task.pool ?? "default_pool",
    pool_slots: ({ task }) => BigInt(task.poolSlots),
    trigger_rule: ({ task }) => task.triggerRule,
    depends_on_past: ({ task }) => task.dependsOnPast ?? false,
    wait_for_downstream: ({ task }) => task.waitForDownstream ?? false,
    do_xcom_push: ({ task }) => task.keepsOutput,
    max_active_tis_per_dag: ({ task }) => fromValue(task.maxActivePerDag ?? null),
    max_active_tis_per_dagrun: ({ task }) => fromValue(task.maxActivePerRun ?? null),
    start_date: ({ task, dag, run }) => bound(task.startDate ?? dag.startDate, run.startedAt),
    end_date: ({ task, dag, run }) => bound(task.endDate ?? dag.endDate, run.startedAt),
    upstream_task_ids: ({ task }) => [...task.upstream],
    downstream_task_ids: ({ dag, task }) =>
      tasksOf(dag).flatMap(({ id, upstream }) => (upstream.includes(task.id) ? id : [])),
  }),
  dag: dagObject,
  params: (context) => context.readParams(),
});

/** The task's settings, and its arguments under their own names. */
export class TaskObject extends Facade<Context> {
  constructor(context: Context) {
    super("task", TASK, context);
  }

  override attribute(name: string): Py | undefined {
    if (TASK.has(name)) return super.attribute(name);
    const { args, task, readArg } = this.source;
    const arg = Object.hasOwn(args, name) ? args[name] : own(task.airflowOnly, name);
    // An argument may hold a row or an output that has been filled in, so none counts as the author's.
    return arg === undefined ? undefined : readArg(arg, "task");
  }

  override attributeNames(): Iterable<string> {
    return [...TASK.keys(), ...Object.keys(this.source.args)];
  }

  override repr(): string {
    return `<Task(${this.source.task.operator}): ${this.source.task.id}>`;
  }
}

/** A task in lanes that the puller is outside of gives a list, as a mapped one does. */
function isMany({ dag, task }: Context, id: string): boolean {
  const groups = task.id.split(".").slice(0, -1);
  const fullIds = [
    id,
    ...groups.map((_, outwards) => [...groups.slice(0, groups.length - outwards), id].join(".")),
  ];
  const other = fullIds.flatMap((fullId) => tasksOf(dag).find((one) => one.id === fullId) ?? [])[0];
  if (!other) return false;
  let lanes = task.inLanes;
  while (lanes !== undefined && lanes !== other.inLanes)
    lanes = dag.laneGroups.find((group) => group.id === lanes)?.inLanes;
  return other.expansion !== undefined || lanes !== other.inLanes;
}

/** Both names of the context and attributes of `dag_run`. */
export const RUN_NAMES = {
  run_id: ({ run }) => trace(run.id, "task"),
  logical_date: ({ run }) => runTime(run.logicalDate),
  data_interval_start: ({ run }) => runTime(run.dataIntervalStart),
  data_interval_end: ({ run }) => runTime(run.dataIntervalEnd),
} satisfies Table;

/** An object that has more attributes where a DAG keeps Airflow 2's names. */
function objectOf(typeName: string, table: Table, older: Table): (context: Context) => Py {
  const [current, old] = [members(table), members({ ...table, ...older })];
  return (context) => new Facade(typeName, context.dag.templates.airflow2Names ? old : current, context);
}

export const taskInstanceObject = objectOf(
  "ti",
  {
    ...IDS,
    run_id: RUN_NAMES.run_id,
    try_number: ({ attempt }) => BigInt(attempt.tryNumber),
    max_tries: ({ attempt }) => BigInt(attempt.maxTries),
    map_index: ({ attempt }) => BigInt(attempt.mapIndex),
    rendered_map_index: ({ attempt }) => trace(attempt.key ?? null, "row"),
    state: () => "running",
    task: (context) => new TaskObject(context),
    xcom_pull: (context) => {
      const { dag, run, task, outside } = context;
      const puller = {
        dagId: dag.id,
        runId: run.id,
        taskId: task.id,
        isMany: (id: string) => isMany(context, id),
      };
      return new PyFunction("xcom_pull", xcomPull(outside, puller));
    },
  },
  { execution_date: RUN_NAMES.logical_date },
);

export const dagRunObject = objectOf(
  "dag_run",
  {
    ...RUN_NAMES,
    ...settings({ dag_id: ({ dag }) => dag.id }),
    run_type: ({ run }) => run.type,
    conf: ({ run, outside }) => outside.conf(run.conf),
    run_after: ({ run }) => runTime(run.runAfter),
    start_date: ({ run }) => runTime(run.startedAt),
    end_date: () => null,
    state: () => "running",
  },
  { execution_date: RUN_NAMES.logical_date, external_trigger: ({ run }) => run.type === "manual" },
);
