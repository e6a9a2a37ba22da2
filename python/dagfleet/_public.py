"""The parts of Airflow's task API that a function reaches by import."""

from __future__ import annotations

import json

from dagfleet._runner import turn

NOT_GIVEN = object()


def get_current_context() -> dict[str, object]:
    return turn.current().context()


class VariableNotFound(KeyError):
    def __str__(self) -> str:
        return f"Variable {self.args[0]} does not exist"


class Variable:
    """Takes the arguments of both Airflow 2 and Airflow 3."""

    @staticmethod
    def get(
        key: str, default: object = NOT_GIVEN, deserialize_json: bool = False, default_var: object = NOT_GIVEN
    ) -> object:
        text = turn.current().ask({"about": "variable", "name": str(key)})
        if isinstance(text, str):
            return json.loads(text) if deserialize_json else text
        fallback = default_var if default is NOT_GIVEN else default
        if fallback is NOT_GIVEN:
            raise VariableNotFound(key)
        return fallback

    @staticmethod
    def set(key: str, value: object, description: str | None = None, serialize_json: bool = False) -> None:
        text = json.dumps(value, indent=2) if serialize_json else str(value)
        turn.current().ask({"about": "setVariable", "name": str(key), "value": text})

    @staticmethod
    def update(key: str, value: object, serialize_json: bool = False) -> None:
        Variable.get(key)
        Variable.set(key, value, serialize_json=serialize_json)

    @staticmethod
    def setdefault(
        key: str, default: object, description: str | None = None, deserialize_json: bool = False
    ) -> object:
        try:
            return Variable.get(key, deserialize_json=deserialize_json)
        except VariableNotFound:
            Variable.set(key, default, serialize_json=deserialize_json)
            return default

    @staticmethod
    def delete(key: str) -> None:
        turn.current().ask({"about": "setVariable", "name": str(key)})


class PokeReturnValue:
    """What a sensor's function returns to give an output as well as its answer."""

    def __init__(self, is_done: bool, xcom_value: object = None) -> None:
        self.is_done = is_done
        self.xcom_value = xcom_value

    def __bool__(self) -> bool:
        return bool(self.is_done)
