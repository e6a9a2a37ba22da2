"""Stands in for Airflow where it is not installed, and redirects it where it is."""

from __future__ import annotations

import sys
from _frozen_importlib import ModuleSpec

from .._connections import airflow_fields, find
from .._public import Variable, get_current_context
from .._runner import sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

VARIABLE_MODULES = ("airflow.sdk.definitions.variable", "airflow.models.variable")
CONNECTION_MODULES = ("airflow.sdk.definitions.connection", "airflow.models.connection")
CONTEXT_MODULES = ("airflow.sdk.definitions.context", "airflow.operators.python")


class StandInFinder:
    def __init__(self) -> None:
        self._is_standing_in = False

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == "airflow":
            self._is_standing_in = not self._is_installed()
            if not self._is_standing_in:
                from .library import prepare

                prepare()
        if not self._is_standing_in or name.partition(".")[0] != "airflow":
            return None
        from .stand_ins import spec_of

        return spec_of(name)

    def _is_installed(self) -> bool:
        """A bare folder named `airflow`, such as an old AIRFLOW_HOME, does not count."""
        specs = (finder.find_spec("airflow", None) for finder in sys.meta_path if finder is not self)
        return any(spec is not None and spec.origin is not None for spec in specs)


def install() -> None:
    sys.meta_path.insert(0, StandInFinder())
    sources.after_import.update(dict.fromkeys(VARIABLE_MODULES, _redirect_variables))
    sources.after_import.update(dict.fromkeys(CONNECTION_MODULES, _redirect_connections))
    sources.after_import.update(dict.fromkeys(CONTEXT_MODULES, _redirect_context))


def _redirect_variables(module: ModuleType) -> None:
    for name in ("get", "set", "update", "setdefault", "delete"):
        setattr(module.Variable, name, vars(Variable)[name])


def _redirect_connections(module: ModuleType) -> None:
    """Every hook gets its connection through one of these, as an object of Airflow's own class."""

    def get(conn_id: str, **_: object) -> object:
        if module.__name__ == "airflow.models.connection":
            # The ORM builds no object until it knows every class that one refers to.
            sys.modules["airflow.models"].import_all_models()
        return module.Connection(**airflow_fields(find(conn_id)))

    async def async_get(conn_id: str, **_: object) -> object:
        return get(conn_id)

    for name, getter in {"get": get, "get_connection_from_secrets": get, "async_get": async_get}.items():
        if hasattr(module.Connection, name):
            setattr(module.Connection, name, staticmethod(getter))


def _redirect_context(module: ModuleType) -> None:
    vars(module)["get_current_context"] = get_current_context
