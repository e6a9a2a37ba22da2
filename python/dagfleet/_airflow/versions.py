"""The parts of Airflow that versions 2 and 3 keep in different places."""

from __future__ import annotations

import airflow

IS_AIRFLOW_2 = airflow.__version__.startswith("2.")

if IS_AIRFLOW_2:
    from airflow.decorators import task
    from airflow.exceptions import AirflowException, AirflowSkipException, TaskDeferred
    from airflow.models import DAG, Connection
    from airflow.models.baseoperator import BaseOperator
else:
    from airflow.sdk import DAG, BaseOperator, Connection, task

    try:
        from airflow.sdk.exceptions import AirflowException, AirflowSkipException, TaskDeferred
    except ImportError:
        from airflow.exceptions import AirflowException, AirflowSkipException, TaskDeferred

__all__ = [
    "DAG",
    "IS_AIRFLOW_2",
    "AirflowException",
    "AirflowSkipException",
    "BaseOperator",
    "Connection",
    "TaskDeferred",
    "task",
]

STANDARD = "airflow.providers.standard."


def path_here(path: str) -> str:
    """Compiled tasks name what Airflow 2 has built in by its place in Airflow 3's standard provider."""
    if IS_AIRFLOW_2:
        return path.replace(f"{STANDARD}sensors.time.", "airflow.sensors.time_sensor.").replace(
            STANDARD, "airflow."
        )
    is_moved = path.startswith("airflow.decorators.") and path.count(".") == 3
    return path.replace("airflow.", STANDARD, 1) if is_moved else path
