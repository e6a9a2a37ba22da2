"""The little of Airflow that task code usually imports."""

from __future__ import annotations

import logging
from collections.abc import Callable
from datetime import datetime
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

from .._connections import BaseHook, Connection
from .._public import PokeReturnValue, Variable, get_current_context
from .._runner.task_instance import Described, TaskInstance
from .._signals import TaskStopped


class PassThrough:
    """`@task` in all its forms. The DAG file says how a function runs, so the function stays as it is."""

    def __call__(self, function: Callable[..., object] | None = None, **_: object) -> object:
        return function if callable(function) else self

    def __getattr__(self, name: str) -> PassThrough:
        if name.startswith("_"):
            raise AttributeError(name)
        return self


class LoggingMixin:
    @property
    def log(self) -> logging.Logger:
        return logging.getLogger(f"{type(self).__module__}.{type(self).__name__}")


def _exception(name: str, base: type[BaseException], **members: object) -> type[BaseException]:
    return type(name, (base,), {"__module__": "airflow.exceptions", **members})


def _keep_date(error: Exception, reschedule_date: datetime) -> None:
    vars(error)["reschedule_date"] = reschedule_date


BASE = _exception("AirflowException", Exception)
KINDS = ("Skip", "Fail", "NotFound", "Config")
EXCEPTIONS: dict[str, object] = {
    "AirflowException": BASE,
    **{f"Airflow{kind}Exception": _exception(f"Airflow{kind}Exception", BASE) for kind in KINDS},
    "AirflowBadRequest": _exception("AirflowBadRequest", BASE),
    "AirflowSensorTimeout": _exception("AirflowSensorTimeout", BASE),
    "AirflowRescheduleException": _exception("AirflowRescheduleException", BASE, __init__=_keep_date),
    "AirflowTaskTimeout": TaskStopped,
}
TASK: dict[str, object] = {"task": PassThrough()}
CONTEXT: dict[str, object] = {"Context": dict, "get_current_context": get_current_context}
VARIABLE: dict[str, object] = {"Variable": Variable}
CONNECTION: dict[str, object] = {"Connection": Connection}
HOOK: dict[str, object] = {"BaseHook": type("BaseHook", (BaseHook, LoggingMixin), {})}
POKE: dict[str, object] = {"PokeReturnValue": PokeReturnValue}
# For annotations.
TYPES: dict[str, object] = {"TaskInstance": TaskInstance, "DagRun": Described, "DAG": Described}

MODULES: dict[str, dict[str, object]] = {
    "airflow": {"AirflowException": BASE, **TYPES},
    "airflow.decorators": TASK,
    "airflow.exceptions": EXCEPTIONS,
    "airflow.hooks.base": HOOK,
    "airflow.hooks.base_hook": HOOK,
    "airflow.models": {**VARIABLE, **CONNECTION, **TYPES},
    "airflow.models.connection": CONNECTION,
    "airflow.models.dag": TYPES,
    "airflow.models.dagrun": TYPES,
    "airflow.models.taskinstance": {**TYPES, **CONTEXT},
    "airflow.models.variable": VARIABLE,
    "airflow.operators.python": CONTEXT,
    "airflow.providers.common.compat.sdk": {
        **EXCEPTIONS,
        **TASK,
        **CONTEXT,
        **VARIABLE,
        **POKE,
        **CONNECTION,
        **HOOK,
    },
    "airflow.providers.standard.operators.python": CONTEXT,
    "airflow.sdk": {**TASK, **CONTEXT, **VARIABLE, **POKE, **TYPES, **CONNECTION, **HOOK},
    "airflow.sdk.bases.hook": HOOK,
    "airflow.sdk.bases.sensor": POKE,
    "airflow.sdk.definitions.connection": CONNECTION,
    "airflow.sdk.definitions.context": CONTEXT,
    "airflow.sdk.definitions.decorators": TASK,
    "airflow.sdk.definitions.variable": VARIABLE,
    "airflow.sdk.exceptions": EXCEPTIONS,
    "airflow.sdk.types": {"RuntimeTaskInstanceProtocol": TaskInstance, "DagRunProtocol": Described},
    "airflow.sensors.base": POKE,
    "airflow.utils.context": CONTEXT,
    "airflow.utils.log.logging_mixin": {"LoggingMixin": LoggingMixin},
}


def _exists(name: str) -> bool:
    return any(f"{known}.".startswith(f"{name}.") for known in MODULES)


def _lacking(name: str) -> str:
    advice = "Install it, or point the python setting at an interpreter that has it"
    return f"{name} needs Airflow, which is not installed. {advice}"


class StandInLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        def missing(attribute: str) -> object:
            name = f"{module.__name__}.{attribute}"
            if _exists(name):
                return __import__(name, fromlist=["__name__"])
            if attribute.startswith("_"):
                raise AttributeError(attribute)
            raise ImportError(_lacking(name))

        vars(module).update(MODULES.get(module.__name__, {}), __getattr__=missing)


def spec_of(name: str) -> ModuleSpec:
    if not _exists(name):
        raise ModuleNotFoundError(_lacking(name), name=name)
    return ModuleSpec(name, StandInLoader(), origin=__file__, is_package=True)
