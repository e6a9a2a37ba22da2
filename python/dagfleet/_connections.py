"""Connections, under the names that Airflow gives them."""

from __future__ import annotations

from dagfleet._runner import turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class ConnectionNotFound(LookupError):
    pass


def find(conn_id: str) -> Mapping[str, object]:
    fields = turn.current().ask({"about": "connection", "id": str(conn_id)})
    if isinstance(fields, dict):
        return fields
    import sys

    # Code that has imported Airflow's exception expects to catch that one.
    exceptions = sys.modules.get("airflow.exceptions") or sys.modules.get("airflow.sdk.exceptions")
    error: type[Exception] = getattr(exceptions, "AirflowNotFoundException", ConnectionNotFound)
    raise error(f"The conn_id `{conn_id}` isn't defined")


def airflow_fields(fields: Mapping[str, object]) -> dict[str, object]:
    """The arguments of Airflow's own class."""
    import json

    return {
        "conn_id": fields["id"],
        "conn_type": fields["type"],
        **{name: fields.get(name) for name in ("host", "port", "login", "password", "schema")},
        "extra": json.dumps(fields["extra"]) if fields["extra"] else None,
    }


class Connection:
    conn_id: str
    conn_type: str
    host: str | None
    port: int | None
    login: str | None
    password: str | None
    schema: str | None
    extra: str | None

    def __init__(self, fields: Mapping[str, object]) -> None:
        vars(self).update(airflow_fields(fields))
        self.extra_dejson = fields["extra"]
        self._uri = str(fields["uri"])

    @staticmethod
    def get(conn_id: str) -> Connection:
        return Connection(find(conn_id))

    get_connection_from_secrets = get

    def get_uri(self) -> str:
        return self._uri

    def __repr__(self) -> str:
        return self.conn_id


class BaseHook:
    @classmethod
    def get_connection(cls, conn_id: str) -> Connection:
        return Connection.get(conn_id)


class Connections:
    """The context's `conn`."""

    def __getattr__(self, conn_id: str) -> Connection:
        if conn_id.startswith("_"):
            raise AttributeError(conn_id)
        return Connection.get(conn_id)

    def get(self, conn_id: str, default_conn: object = None) -> object:
        fields = turn.current().ask({"about": "connection", "id": str(conn_id)})
        return Connection(fields) if isinstance(fields, dict) else default_conn
