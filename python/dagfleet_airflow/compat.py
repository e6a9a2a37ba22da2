"""Where Airflow 2 and Airflow 3 differ."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

import airflow

# An object of Airflow's, whose class differs from one version to the next, or a user's own data.
Loose = Any
Context = dict[str, Loose]

IS_AIRFLOW_2: bool = airflow.__version__.startswith("2.")

# Airflow 3 resolves any argument that has a `resolve` method, and Airflow 2 only one of this class.
if IS_AIRFLOW_2 and not TYPE_CHECKING:
    from airflow.utils.mixins import ResolveMixin as Resolvable
else:

    class Resolvable:
        pass


_EXCEPTIONS = ("airflow.sdk.exceptions", "airflow.exceptions")
_MASKERS = ("airflow.sdk.execution_time.secrets_masker", "airflow.utils.log.secrets_masker")
_MODULES = {
    "AirflowFailException": _EXCEPTIONS,
    "AirflowNotFoundException": _EXCEPTIONS,
    "AirflowSkipException": _EXCEPTIONS,
    "AirflowTaskTimeout": _EXCEPTIONS,
    "XComNotFound": _EXCEPTIONS,
    "BaseHook": ("airflow.sdk", "airflow.hooks.base"),
    "EmptyOperator": ("airflow.providers.standard.operators.empty", "airflow.operators.empty"),
    "PokeReturnValue": ("airflow.sdk", "airflow.sensors.base"),
    "PythonOperator": ("airflow.providers.standard.operators.python", "airflow.operators.python"),
    "Variable": ("airflow.sdk", "airflow.models"),
    "get_current_context": ("airflow.sdk", "airflow.operators.python"),
    "mask_secret": ("airflow.sdk.log", *_MASKERS),
    "redact": ("airflow.sdk._shared.secrets_masker", *_MASKERS),
    "task_group": ("airflow.sdk", "airflow.decorators"),
}


def from_airflow(name: str) -> Loose:
    """From the newest module that has it. The last one listed is Airflow 2's."""
    *newer, oldest = _MODULES[name]
    for module in () if IS_AIRFLOW_2 else newer:
        try:
            return getattr(import_module(module), name)
        except (ImportError, AttributeError):
            continue
    return getattr(import_module(oldest), name)


def variable(name: str) -> str | None:
    text: str | None = from_airflow("Variable").get(name, None)
    return text


def connection(conn_id: str) -> Loose:
    return from_airflow("BaseHook").get_connection(conn_id)


def task_states(context: Context, task_ids: list[str]) -> dict[str, str | None]:
    """By task id, or by `id_index` for an instance of a mapped task."""
    ti = context["ti"]
    if IS_AIRFLOW_2:
        return {
            one.task_id if one.map_index < 0 else f"{one.task_id}_{one.map_index}": one.state
            for one in context["dag_run"].get_task_instances()
            if one.task_id in task_ids
        }
    runs = ti.get_task_states(dag_id=ti.dag_id, task_ids=task_ids, run_ids=[ti.run_id])
    return dict(runs.get(ti.run_id, {}))
