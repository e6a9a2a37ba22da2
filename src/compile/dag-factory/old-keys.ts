/** Keys of dag-factory 0.x and of older Airflows, each with today's spelling. */
export type OldKeys = Readonly<Record<string, string>>;

export const OLD_DAG_KEYS: OldKeys = {
  schedule_interval: "schedule",
  timetable: "schedule",
  dagrun_timeout_sec: "dagrun_timeout",
  concurrency: "max_active_tasks",
  fail_stop: "fail_fast",
};

export const OLD_TASK_KEYS: OldKeys = {
  retry_delay_sec: "retry_delay",
  execution_timeout_secs: "execution_timeout",
  execution_delta_secs: "execution_delta",
  sla_secs: "sla",
  task_concurrency: "max_active_tis_per_dag",
  xcom_push: "do_xcom_push",
};

/** Airflow 1 needed it to pass the context, which is now always passed. */
export const OBSOLETE_TASK_KEY = "provide_context";

export const OLD_TRIGGER_RULES: OldKeys = {
  dummy: "always",
  none_failed_or_skipped: "none_failed_min_one_success",
};

/** dag-factory lets this old key win over the new one beside it. Any other such pair is a mistake. */
export const OVERRIDING_OLD_KEY = "concurrency";

export function oldKeyHint(oldKey: string, key: string): string {
  if (oldKey !== "schedule_interval") return `Write "${key}".`;
  return 'It keeps the data intervals of Airflow 2. Under "schedule", ds is the day on which a run starts.';
}
