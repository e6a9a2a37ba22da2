import { TRIGGER_RULES } from "../../model/states.js";
import { callbackKeys, type KeyTable, unusedKeys } from "./table.js";

export const TASK_DEFAULTS = {
  triggerRule: "all_success",
  owner: "airflow",
  retryDelaySeconds: 300,
  priority: 1,
  poolSlots: 1,
  queue: "default",
  keepsOutput: true,
} as const;

export const WEIGHT_RULES = ["downstream", "upstream", "absolute"] as const;

/** What a task does and where it stands, which no task inherits. */
export const STRUCTURE_KEYS: KeyTable = {
  task_id: { type: "text", about: "The task's name, when `tasks` is a list." },
  run: { type: "text", about: "A shell command.", ours: true },
  call: { type: "function", about: "A TypeScript, JavaScript or Python function.", ours: true },
  args: { type: "mapping", about: "The function's arguments.", ours: true },
  stream: {
    type: "texts",
    about: "Arguments that get a task's results one by one, not as a list.",
    ours: true,
  },
  operator: { type: "text", about: "A short name such as `branch`, or an Airflow operator's import path." },
  decorator: {
    type: "text",
    about: "A TaskFlow decorator. Keys that a task does not have go to the function.",
  },
  python_callable: { type: "function", about: "The function of an `operator` or a `decorator`." },
  python_callable_name: { type: "text", about: "The same, as a function's name in a Python file." },
  python_callable_file: { type: "text", about: "That file." },
  dependencies: { type: "texts", about: "Tasks and groups that come first." },
  task_group_name: { type: "text", about: "The group that the task is in. Its id becomes `group.task`." },
  for_each: { type: "lanes", about: "Runs the task in one lane a row.", ours: true },
  expand: { type: "mapping", about: "Lists to map the task over. Several give their cross product." },
  expand_kwargs: { type: "list", about: "A list of mappings of arguments, one for each item.", ours: true },
  partial: { type: "mapping", about: "Arguments that every item shares." },
  variables_as_arguments: {
    type: "list",
    about: "`{variable, attribute}` pairs: arguments taken from variables.",
  },
};

/** Keys that `default_args` can give as well. */
export const SETTING_KEYS: KeyTable = {
  trigger_rule: {
    type: "text",
    about: "How the tasks before it must have ended.",
    default: TASK_DEFAULTS.triggerRule,
    choices: TRIGGER_RULES,
  },
  retries: {
    type: "integer",
    about: "Further tries after a failure. An explicit 0 also forbids one after a crash.",
  },
  retry_delay: {
    type: "duration",
    about: "The wait before a retry.",
    default: TASK_DEFAULTS.retryDelaySeconds,
  },
  retry_exponential_backoff: { type: "boolean", about: "The wait doubles with each retry.", default: false },
  max_retry_delay: { type: "duration", about: "The longest such wait." },
  execution_timeout: { type: "duration", about: "A try that takes longer fails." },
  pool: { type: "text", about: "The pool whose slots the task takes." },
  pool_slots: { type: "integer", about: "How many it takes.", default: TASK_DEFAULTS.poolSlots },
  rate_limit: { type: "text", about: "The name of a shared limit, or a rate such as `5/s`.", ours: true },
  priority_weight: { type: "integer", about: "Higher starts first.", default: TASK_DEFAULTS.priority },
  weight_rule: { type: "text", about: "Which other tasks' weights add to it.", choices: WEIGHT_RULES },
  queue: { type: "text", about: "The queue of the workers that run it.", default: TASK_DEFAULTS.queue },
  max_active_tis_per_dag: { type: "integer", about: "Instances at a time, over all runs." },
  max_active_tis_per_dagrun: { type: "integer", about: "Instances at a time, in one run." },
  reuse_process: {
    type: "boolean",
    about: "Python tasks may share a process: faster, but globals stay.",
    default: false,
    ours: true,
  },
  depends_on_past: { type: "boolean", about: "Wait for this task in the run before.", default: false },
  wait_for_downstream: {
    type: "boolean",
    about: "Wait for the tasks right after it there too.",
    default: false,
  },
  start_date: {
    type: "date",
    about: "The task's first date. In `default_args`, also the DAG's if it has none.",
  },
  end_date: {
    type: "date",
    about: "The task's last date. In `default_args`, also the DAG's if it has none.",
  },
  timezone: {
    type: "text",
    about: "The zone of those dates. In `default_args`, also the DAG's if it has none.",
  },
  do_xcom_push: { type: "boolean", about: "Keep the task's result.", default: true },
  multiple_outputs: { type: "boolean", about: "Each key of the result is an output of its own." },
  map_index_template: { type: "text", about: "A template for the label of a mapped item." },
  params: { type: "mapping", about: "Laid over the DAG's `params`." },
  owner: { type: "text", about: "Who answers for the task.", default: TASK_DEFAULTS.owner },
  doc_md: { type: "text", about: "The task's documentation, in Markdown." },
  inlets: { type: "assets", about: "Assets that it reads." },
  outlets: { type: "assets", about: "Assets that it updates when it succeeds." },
  ...callbackKeys({
    success: "when the task succeeds",
    failure: "when it fails for good",
    retry: "when a try fails and another will follow",
    execute: "before each try",
    skipped: "when it skips itself",
  }),
  ...unusedKeys(
    "warn",
    "email",
    "executor",
    "executor_config",
    "ignore_first_depends_on_past",
    "post_execute",
    "pre_execute",
    "resources",
    "run_as_user",
    "sla",
    "wait_for_past_depends_before_skipping",
  ),
  // The two `email_on` keys do nothing in Airflow either without `email`, which gets the warning.
  ...unusedKeys(
    "cosmetic",
    "allow_nested_operators",
    "doc",
    "doc_json",
    "doc_rst",
    "doc_yaml",
    "email_on_failure",
    "email_on_retry",
    "logger_name",
    "task_display_name",
  ),
};

export const TASK_KEYS: KeyTable = { ...STRUCTURE_KEYS, ...SETTING_KEYS };
