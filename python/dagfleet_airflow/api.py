"""What task code gets from `import dagfleet`, on top of Airflow."""

from __future__ import annotations

import json

from .compat import Loose, connection, from_airflow, variable

NOT_GIVEN = object()


class SkipTask(Exception):
    """Ends the task as skipped."""


class SkipLane(SkipTask):
    """Ends the task as skipped, and its lane with it."""


class FailTask(Exception):
    """Fails the task with no retry."""


class SlowDown(Exception):
    """Calls the function again after `seconds`, in the same try."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = float(seconds)


class Variable:
    """Takes the arguments of both Airflow 2 and Airflow 3."""

    @staticmethod
    def get(
        key: str, default: object = NOT_GIVEN, deserialize_json: bool = False, default_var: object = NOT_GIVEN
    ) -> object:
        text = variable(key)
        if text is not None:
            return json.loads(text) if deserialize_json else text
        for fallback in (default, default_var):
            if fallback is not NOT_GIVEN:
                return fallback
        raise KeyError(f"Variable {key} does not exist")

    @staticmethod
    def set(key: str, value: object, description: str | None = None, serialize_json: bool = False) -> None:
        text = json.dumps(value, indent=2) if serialize_json else str(value)
        from_airflow("Variable").set(key, text, description=description)

    @staticmethod
    def update(key: str, value: object, serialize_json: bool = False) -> None:
        Variable.get(key)
        Variable.set(key, value, serialize_json=serialize_json)

    @staticmethod
    def setdefault(
        key: str, default: object, description: str | None = None, deserialize_json: bool = False
    ) -> object:
        if variable(key) is not None:
            return Variable.get(key, deserialize_json=deserialize_json)
        Variable.set(key, default, description, deserialize_json)
        return default

    @staticmethod
    def delete(key: str) -> None:
        from_airflow("Variable").delete(key)


class Connection:
    get = get_connection_from_secrets = staticmethod(connection)


def get_current_context() -> Loose:
    """Airflow's own, so that a name added to it reaches `map_index_template`."""
    return from_airflow("get_current_context")()


def __getattr__(name: str) -> Loose:
    if name in ("BaseHook", "PokeReturnValue"):
        return from_airflow(name)
    if name == "TaskStopped":
        return from_airflow("AirflowTaskTimeout")
    raise AttributeError(f"module 'dagfleet' has no attribute {name!r}")
