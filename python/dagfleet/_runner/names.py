"""The names that the context supplies. `src/runtime/python/context-names.ts` lists the same."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .turn import Turn

_AIRFLOW = """conn dag dag_run data_interval_end data_interval_start ds ds_nodash inlet_events inlets
    logical_date macros map_index_template outlet_events outlets params prev_data_interval_end_success
    prev_data_interval_start_success prev_end_date_success prev_start_date_success run_id task task_instance
    task_instance_key_str task_reschedule_count templates_dict ti triggering_asset_events ts ts_nodash
    ts_nodash_with_tz var"""

_AIRFLOW_2 = """execution_date next_ds next_ds_nodash next_execution_date prev_ds prev_ds_nodash
    prev_execution_date prev_execution_date_success test_mode tomorrow_ds tomorrow_ds_nodash yesterday_ds
    yesterday_ds_nodash"""

AIRFLOW_3 = dict.fromkeys(_AIRFLOW.split())
AIRFLOW_2 = {**AIRFLOW_3, **dict.fromkeys(_AIRFLOW_2.split())}


def airflow_names(turn: Turn) -> dict[str, None]:
    run = turn.task.get("run")
    if run is None:
        return {}
    return AIRFLOW_2 if run["airflow2Names"] else AIRFLOW_3


def own_names(turn: Turn) -> list[str]:
    if "run" not in turn.task:
        return []
    rows = turn.job["instance"].get("rows")
    return ["key", "idempotency_key", "row", *rows] if rows else ["key", "idempotency_key"]
