import { TASK_DEFAULTS } from "../compile/keys/task.js";
import { isArgLeaf } from "../model/arg.js";
import type { Task } from "../model/dag.js";
import type { Operator } from "../operators/operator.js";
import { jinjaReads } from "../template/index.js";
import { argument, isDecorated } from "./arguments.js";
import type { DagFile } from "./dag-file.js";
import { type Convert, converted, expanded, mappedArguments } from "./expansion.js";
import { foreignTask } from "./foreign.js";
import { builtIn, classOf, defaultsOf, operatorArgument } from "./operators.js";
import { bool, call, duration, type Keywords, list, type Py, record, str } from "./python.js";
import { asset, moment } from "./schedule.js";
import { airflowOnly, callbacksOf, docOf, type Fields, keywordsOf, paramsOf, ruleOf } from "./settings.js";

const FIELDS: Fields<Task> = {
  id: "graph.ts",
  group: "graph.ts",
  inLanes: "graph.ts",
  upstream: "graph.ts",
  operator: "taskOf",
  callable: "taskOf",
  args: "taskOf",
  defaultArgs: "foreignTask",
  decorator: "foreignTask",
  taskflow: "functionOf",
  reuseProcess: "It only saves time: Airflow starts a process for every task",
  triggerRule: (_, file, task) => ruleOf(file, task, { task: task.id }),
  expansion: ({ label }, file) => ({ map_index_template: label && labelOf(file, label) }),
  owner: (owner) => (owner === TASK_DEFAULTS.owner ? {} : { owner: str(owner) }),
  retries: (retries) => ({ retries: String(retries) }),
  retryDelaySeconds: (seconds, file) =>
    seconds === TASK_DEFAULTS.retryDelaySeconds ? {} : { retry_delay: duration(seconds, file.use) },
  exponentialBackoff: () => ({ retry_exponential_backoff: "True" }),
  maxRetryDelaySeconds: (seconds, file) => ({ max_retry_delay: duration(seconds, file.use) }),
  timeoutSeconds: (seconds, file) => ({ execution_timeout: duration(seconds, file.use) }),
  priority: (weight) => (weight === TASK_DEFAULTS.priority ? {} : { priority_weight: String(weight) }),
  weightRule: (rule) => ({ weight_rule: str(rule) }),
  pool: (pool) => ({ pool: str(pool) }),
  poolSlots: (slots) => (slots === TASK_DEFAULTS.poolSlots ? {} : { pool_slots: String(slots) }),
  queue: (queue) => (queue === TASK_DEFAULTS.queue ? {} : { queue: str(queue) }),
  maxActivePerDag: (most) => ({ max_active_tis_per_dag: String(most) }),
  maxActivePerRun: (most) => ({ max_active_tis_per_dagrun: String(most) }),
  dependsOnPast: () => ({ depends_on_past: "True" }),
  waitForDownstream: () => ({ wait_for_downstream: "True" }),
  startDate: (date, file) => ({ start_date: moment(file, date) }),
  endDate: (date, file) => ({ end_date: moment(file, date) }),
  keepsOutput: (keeps) => (keeps ? {} : { do_xcom_push: "False" }),
  multipleOutputs: (several, _, task) =>
    task.callable && builtIn(task) ? {} : { multiple_outputs: bool(several) },
  inlets: (uris, file, { id }) => ({
    inlets: list(uris.map((uri) => asset(file, uri, { task: id, key: "inlets" }))),
  }),
  outlets: (uris, file, { id }) => ({
    outlets: list(uris.map((uri) => asset(file, uri, { task: id, key: "outlets" }))),
  }),
  params: (params, file, task) => ({ params: paramsOf(file, params, task) }),
  doc: (doc, file, { id }) => ({ doc_md: docOf(file, doc, { task: id, key: "doc_md" }) }),
  callbacks: "taskOf",
  airflowOnly: (args, file, task) => airflowOnly(file, args, task),
  rateLimit: (_, file, { id }) =>
    void file.drop(
      "rate-limits",
      { task: id, key: "rate_limit" },
      "Airflow has no rate limits.",
      "A pool limits how many tasks run at once.",
    ),
  laneSettings: (settings, file, { id }) => {
    for (const name of Object.keys(settings)) {
      const key = LANE_SETTING_KEYS[name] ?? name;
      const what = name === "rateLimit" ? "rate-limits" : "lane-settings";
      file.drop(
        what,
        { task: id, key },
        `In Airflow every lane has the same "${key}", so a row cannot give it.`,
        "Or make a fleet of the rows.",
      );
    }
    return {};
  },
};

const LANE_SETTING_KEYS: Readonly<Record<string, string>> = {
  retryDelaySeconds: "retry_delay",
  maxRetryDelaySeconds: "max_retry_delay",
  timeoutSeconds: "execution_timeout",
  priority: "priority_weight",
  poolSlots: "pool_slots",
  rateLimit: "rate_limit",
};

/** The expression that makes the task. `place` gives its id and its group. */
export function taskOf(file: DagFile, task: Task, place: Keywords): Py {
  const settings = { ...keywordsOf(FIELDS, task, file), ...callbacksOf(file, task.callbacks ?? {}, task) };
  const operator = builtIn(task);
  if (!operator) return foreignTask(file, task, place, settings);
  const convert: Convert = (name, arg) => operatorArgument(file, task, name, arg);
  const args = converted(task.args, convert);
  if (task.operator === "s3_download") return download(file, task, { ...place, ...settings }, args);

  const { on_execute_callback: before, ...others } = settings;
  const spread = task.callable ? [functionOf(file, task, before)] : [];
  const defaults = defaultsOf(file, task, (name) => name in task.args || isMapped(task, name));
  const keywords = { ...place, ...args, ...defaults, ...(task.callable ? others : settings) };
  if (isDecorated(task)) return decoratedTask(file, task, operator, keywords, spread);
  const name = file.use(classOf(operator) as string);
  if (!task.expansion) return call(name, [], keywords, ...spread);
  return expanded(
    call(`${name}.partial`, [], keywords, ...spread),
    mappedArguments(file, task, convert, `${name}.template_fields`),
  );
}

/** Airflow renders a label itself, and has no name for the fleet's row. */
function labelOf({ dag: { fleet } }: DagFile, source: string): Py {
  const readsRow = fleet && jinjaReads({ $: "template", source }).some(({ name }) => name === fleet.as);
  return str(readsRow ? `{% set ${fleet.as} = fleet_rows.${fleet.as} %}${source}` : source);
}

function isMapped({ expansion }: Task, name: string): boolean {
  return expansion?.kind === "product" && expansion.inputs.some(([input]) => input === name);
}

function functionOf(
  file: DagFile,
  { id, callable, taskflow, multipleOutputs }: Task,
  before: Py | undefined,
): Py {
  const reference = callable ? [file.reference(callable, { task: id, key: "callable" })] : [];
  return call(file.support("calling"), reference, {
    taskflow: taskflow && callable?.runtime === "python" ? "True" : undefined,
    multiple_outputs: multipleOutputs === undefined ? undefined : bool(multipleOutputs),
    before,
  });
}

function forFunction(file: DagFile, task: Task): Convert {
  return (key, arg) => [key, argument(file, arg, { where: { task: task.id, key }, task, isRendered: true })];
}

function decoratedTask(
  file: DagFile,
  task: Task,
  { decorator }: Operator,
  keywords: Keywords,
  spread: Py[],
): Py {
  const name = file.use("airflow.sdk.task") + (decorator === "task" ? "" : `.${decorator}`);
  const { op_args: args, op_kwargs: kwargs, ...others } = keywords;
  if (isArgLeaf(task.args.op_kwargs ?? null) || isArgLeaf(task.args.op_args ?? null)) {
    const message = "Airflow needs the names of this function's arguments when it parses the DAG.";
    file.refuse({ task: task.id, key: "args" }, message, "Give the result as one named argument.");
  }
  if (task.expansion)
    return expanded(
      call(name, [], keywords, ...spread),
      mappedArguments(file, task, forFunction(file, task)),
    );
  return call(call(name, [], others, ...spread), args ? [["*", args]] : [], {}, ...(kwargs ? [kwargs] : []));
}

function download(file: DagFile, task: Task, keywords: Keywords, args: Keywords): Py {
  if (task.expansion)
    file.refuse(
      { task: task.id, key: "expand" },
      "Airflow has no s3_download to map.",
      "Use for_each on the task.",
    );
  const name = file.use(classOf(builtIn(task) as Operator) as string);
  return call(name, [], {
    ...keywords,
    python_callable: file.support("download_from_s3"),
    op_kwargs: record(args),
  });
}
