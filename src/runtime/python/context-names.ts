const AIRFLOW =
  `conn dag dag_run data_interval_end data_interval_start ds ds_nodash inlet_events inlets logical_date
  macros map_index_template outlet_events outlets params prev_data_interval_end_success
  prev_data_interval_start_success prev_end_date_success prev_start_date_success run_id task task_instance
  task_instance_key_str task_reschedule_count templates_dict ti triggering_asset_events ts ts_nodash
  ts_nodash_with_tz var`.split(/\s+/);

const AIRFLOW_2 =
  `execution_date next_ds next_ds_nodash next_execution_date prev_ds prev_ds_nodash prev_execution_date
  prev_execution_date_success test_mode tomorrow_ds tomorrow_ds_nodash yesterday_ds yesterday_ds_nodash`.split(
    /\s+/,
  );

/**
 * The parameters of a Python function that the context fills. `rowNames` are the `as` names of the
 * `for_each` blocks around the task, a fleet's included.
 */
export function contextNames(airflow2Names: boolean, rowNames: readonly string[] = []): ReadonlySet<string> {
  const ours = ["key", "idempotency_key", ...(rowNames.length > 0 ? ["row", ...rowNames] : [])];
  return new Set([...AIRFLOW, ...(airflow2Names ? AIRFLOW_2 : []), ...ours]);
}
