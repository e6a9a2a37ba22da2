"""Imported in the parent of operators' forks, to do once what each of them would otherwise do."""

from importlib import import_module

from .._runner import context, macros, rare_values
from . import entry, execution
from .versions import DAG, IS_AIRFLOW_2, BaseOperator, Connection, task

__all__ = ["context", "entry", "execution", "macros", "rare_values"]

import_module("airflow.sensors.base" if IS_AIRFLOW_2 else "airflow.sdk.bases.sensor")
# Each of these has Airflow load more of itself: its providers' list, its ORM's classes, and Jinja.
hasattr(task, "of_no_provider")
if IS_AIRFLOW_2:
    import_module("airflow.models").import_all_models()
Connection(conn_id="preload", conn_type="generic")
BaseOperator(task_id="preload", dag=DAG("preload", schedule=None)).get_template_env()
