/** Where an exported DAG may end otherwise in Airflow than its source does here. */
import { DateTime } from "luxon";
import { isArgLeaf, leavesOf } from "../model/arg.js";
import type { GraphNode, LaneGroup, Task } from "../model/dag.js";
import { COMMAND_NAME, SQL_NAME, shellScriptIn } from "../operators/foreign/languages.js";
import type { DagFile } from "./dag-file.js";
import { builtIn } from "./operators.js";

const READS_OUTSIDE = /\$\{\{|\{\{[^}]*\b(conf|params|xcom_pull|var|conn|row)\b/;

const OF_OPERATORS: Readonly<Record<string, string>> = {
  bash_function: "In Airflow, only plain words and dates can be put into a command that a function returns.",
  file_sensor:
    "In Airflow, this sensor needs a connection of type fs, named fs_default unless fs_conn_id says otherwise.",
  http: "Airflow does not wait as a server's Retry-After asks: the try fails.",
  http_sensor: "Airflow does not wait as a server's Retry-After asks: the try fails.",
};

export function warnOfDifferences(file: DagFile): void {
  warnOfClockChanges(file);
  const skippable = skippableIn(file);
  for (const task of file.dag.tasks) warnOfTask(file, task, skippable);
  for (const lanes of file.dag.laneGroups) warnOfLanes(file, lanes);
  const { dag, sources } = file;
  if (
    sources.mentions(/\bSkipLane\b/) &&
    dag.laneGroups.length === 0 &&
    dag.tasks.some(({ callable }) => callable) &&
    !isChain(file, dag.tasks)
  )
    file.warn(
      {},
      "In Airflow, SkipLane skips only its task and what trigger rules skip after it, not the rest of the run.",
    );
  if (file.airflow === 2 && dag.maxActiveRuns > 1 && dag.maxActiveTasks !== 16)
    file.warn(
      { key: "max_active_tasks" },
      "Airflow 2 counts max_active_tasks over all of a DAG's runs, not in each.",
    );
}

function warnOfTask(file: DagFile, task: Task, skippable: ReadonlySet<string>): void {
  const { id, expansion, upstream, operator, pool } = task;
  const before = upstream.flatMap((one) => file.tasks.get(one) ?? []);
  if (Object.hasOwn(OF_OPERATORS, operator)) file.warn({ task: id }, OF_OPERATORS[operator] as string);
  for (const [key, arg] of builtIn(task) ? [] : Object.entries(task.args)) {
    const isPasted = leavesOf(arg).some(
      (leaf) => leaf.$ === "template" && READS_OUTSIDE.test(leaf.source) && leaf !== shellScriptIn(task.args),
    );
    if (
      isPasted &&
      !COMMAND_NAME.test(key) &&
      !SQL_NAME.test(key) &&
      !/^(env|env_vars|parameters|op_kwargs|op_args)$/.test(key)
    )
      file.warn(
        { task: id, key },
        `If ${operator} runs "${key}" as a command or as SQL, Airflow pastes this outside value in as code.`,
      );
  }
  if (pool)
    file.warn(
      { task: id, key: "pool" },
      `The pool "${pool}" must exist in Airflow too.`,
      `Run: airflow pools set ${pool} SLOTS ""`,
    );

  const isOverLiteral =
    expansion?.kind === "product"
      ? !expansion.inputs.some(([, items]) => isArgLeaf(items))
      : expansion && !isArgLeaf(expansion.items);
  if (isOverLiteral && before.some((one) => one.operator === "branch"))
    file.warn(
      { task: id },
      "Airflow may run this mapped task even when the branch does not choose it.",
      "Put an empty task between them.",
    );
  if (
    task.triggerRule === "all_success" &&
    upstream.length > 1 &&
    upstream.some((one) => skippable.has(one))
  ) {
    const message =
      "If one task before this is skipped and another fails, Airflow goes by whichever ends first, and may skip it.";
    file.warn({ task: id }, message, "In dagfleet the failure always wins.");
  }
  if (
    task.callable?.runtime === "python" &&
    before.some((one) => one.expansion) &&
    file.sources.mentions(/\bxcom_pull\b/)
  ) {
    const message =
      "If this function pulls the results of a mapped task that has one item, Airflow gives that result, not a list.";
    file.warn({ task: id }, message, "Take the results as an argument, with +task.");
  }
}

/** The tasks that can be seen to skip, and all after them. */
function skippableIn(file: DagFile): Set<string> {
  const skipsInCode = file.sources.mentions(/\b(SkipTask|SkipLane|AirflowSkipException)\b/);
  const found = new Set<string>();
  for (const { id, operator, args, callable, expansion } of file.dag.tasks) {
    if (operator === "branch" || operator === "short_circuit")
      for (const child of file.childrenOf(id)) found.add(child.id);
    const isOverResult =
      expansion?.kind === "product" && expansion.inputs.some(([, items]) => isArgLeaf(items));
    if (
      (callable && skipsInCode) ||
      isOverResult ||
      /exit 99|"(skip_on_exit_code|skipped_states)"|_fail":true/.test(JSON.stringify(args))
    )
      found.add(id);
  }
  for (const id of found) for (const child of file.childrenOf(id)) found.add(child.id);
  return found;
}

function warnOfLanes(file: DagFile, lanes: LaneGroup): void {
  const { id, maxActive } = lanes;
  const tasks = file.dag.tasks.filter(({ inLanes }) => inLanes === id);
  if (tasks.length > 1 && maxActive < file.dag.maxActiveTasks) {
    const message = `Airflow runs at most ${maxActive} of each task in these lanes at once, so more than ${maxActive} lanes may be active.`;
    file.warn(
      { group: id, key: "max_active" },
      message,
      "To bound them all together, set max_active_tasks or a pool.",
    );
  }
  for (const task of tasks.filter(
    ({ dependsOnPast, waitForDownstream }) => dependsOnPast || waitForDownstream,
  ))
    file.warn(
      { task: task.id, key: task.waitForDownstream ? "wait_for_downstream" : "depends_on_past" },
      "In Airflow, each lane waits for this task in every lane of the run before, not only in the one with its key.",
      "To keep the rows apart, make a fleet of them.",
    );
  if (!isSteered(file, lanes)) return;
  const hasOwnCheck = ({ airflowOnly, triggerRule }: Task): boolean =>
    airflowOnly?.pre_execute !== undefined ||
    (file.airflow === 2 && triggerRule === "all_done_min_one_success");
  for (const task of tasks.filter(hasOwnCheck))
    file.warn(
      { task: task.id },
      "In Airflow, this task may run though a branch, a short circuit or SkipLane has skipped it.",
    );
}

/** Whether a task may skip others of its lane in a way that trigger rules do not carry out. */
export function isSteered(file: DagFile, { id }: LaneGroup): boolean {
  const tasks = file.dag.tasks.filter(({ inLanes }) => inLanes === id);
  const steers = tasks.some(({ operator }) => /branch|short_?circuit|latest_?only/i.test(operator));
  return steers || (!isChain(file, tasks) && file.sources.mentions(/\bSkipLane\b/));
}

/** Whether a skip anywhere reaches every task that has not run. */
function isChain(file: DagFile, nodes: readonly GraphNode[]): boolean {
  const firsts = nodes.filter(({ upstream }) => upstream.length === 0);
  return (
    firsts.length <= 1 &&
    nodes.every(({ id, triggerRule }) => triggerRule === "all_success" && file.childrenOf(id).length <= 1)
  );
}

function warnOfClockChanges(file: DagFile): void {
  const { schedule } = file.dag;
  const times = schedule.kind === "assets" ? schedule.time : schedule;
  if (times?.kind !== "cron") return;
  const [winter = 0, summer = 0] = [1, 7].map(
    (month) => DateTime.fromObject({ year: 2026, month }, { zone: times.timezone }).offset,
  );
  const isHalfHour = (summer - winter) % 60 !== 0;
  const isAffected = times.expressions.some((cron) => {
    const [, hour = "", ...days] = cron.toLowerCase().replace("@hourly", "0 * * * *").split(/\s+/);
    return hour.startsWith("*") && (isHalfHour || days.slice(0, 3).some((field) => field !== "*"));
  });
  if (winter !== summer && isAffected)
    file.warn(
      { key: "schedule" },
      `When the clocks change in ${times.timezone}, Airflow may miss a run of this schedule, or add one.`,
    );
}
