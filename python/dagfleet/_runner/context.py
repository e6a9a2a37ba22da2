"""The values of Airflow's context, each built when it is first wanted."""

from __future__ import annotations

import time
from types import SimpleNamespace

from .._connections import Connections
from .._public import NOT_GIVEN, Variable
from .task_instance import Described, TaskInstance
from .values import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .turn import Turn

DAY_MS = 86_400_000


def build(name: str, turn: Turn) -> object:
    builder = BUILDERS.get(name)
    if builder is not None:
        return builder(turn)
    rows = turn.job["instance"].get("rows", {})
    # The rest are about earlier runs and assets, of which a task is told nothing.
    return decode(rows.get(turn.task["run"]["rowName"] if name == "row" else name))


def _moment(ms: float) -> object:
    from .dates import moment

    return moment(ms)


def _text(ms: float, pattern: str) -> str:
    return time.strftime(pattern, time.gmtime(ms // 1000))


def _logical(turn: Turn) -> int:
    return turn.task["run"]["logicalDate"]


def _ts(turn: Turn) -> str:
    ms = _logical(turn)
    return _text(ms, "%Y-%m-%dT%H:%M:%S") + (f".{ms % 1000:03}000" if ms % 1000 else "") + "+00:00"


def _dag_run(turn: Turn) -> object:
    run = turn.task["run"]
    return SimpleNamespace(
        dag_id=run["dagId"],
        run_id=run["runId"],
        run_type=run["runType"],
        state="running",
        conf=decode(run["conf"]),
        logical_date=turn.context_value("logical_date"),
        data_interval_start=turn.context_value("data_interval_start"),
        data_interval_end=turn.context_value("data_interval_end"),
        run_after=_moment(run["runAfter"]),
        start_date=_moment(run["startedAt"]),
        end_date=None,
        external_trigger=run["runType"] == "manual",
        **({"execution_date": turn.context_value("logical_date")} if run["airflow2Names"] else {}),
    )


def _macros(_: Turn) -> object:
    from . import macros

    return macros


def _idempotency_key(turn: Turn) -> str:
    run = turn.task["run"]
    return f"{run['runId']}:{run['taskId']}:{turn.job['instance']['mapIndex']}"


class Variables:
    def __init__(self, is_json: bool) -> None:
        self._is_json = is_json

    def __getattr__(self, key: str) -> object:
        if key.startswith("_"):
            raise AttributeError(key)
        return self.get(key)

    def get(self, key: str, default: object = NOT_GIVEN) -> object:
        return Variable.get(key, default, deserialize_json=self._is_json)


class Unavailable:
    def __init__(self, what: str) -> None:
        self._what = what

    def __getattr__(self, key: str) -> object:
        if key.startswith("_"):
            raise AttributeError(key)
        return self[key]

    def __getitem__(self, _: object) -> object:
        raise NotImplementedError(f"dagfleet gives a task no {self._what}")


BUILDERS: dict[str, Callable[[Turn], object]] = {
    "conn": lambda _: Connections(),
    "dag": lambda turn: Described(turn, "dag", dag_id=turn.task["run"]["dagId"]),
    "dag_run": _dag_run,
    "data_interval_end": lambda turn: _moment(turn.task["run"]["dataIntervalEnd"]),
    "data_interval_start": lambda turn: _moment(turn.task["run"]["dataIntervalStart"]),
    "ds": lambda turn: _text(_logical(turn), "%Y-%m-%d"),
    "ds_nodash": lambda turn: _text(_logical(turn), "%Y%m%d"),
    "idempotency_key": _idempotency_key,
    "inlet_events": lambda _: Unavailable("asset events"),
    "inlets": lambda turn: list(turn.task["run"].get("inlets", ())),
    "key": lambda turn: turn.job["instance"].get("key"),
    "logical_date": lambda turn: _moment(_logical(turn)),
    "macros": _macros,
    "map_index_template": lambda turn: turn.task["run"].get("label"),
    "outlet_events": lambda _: Unavailable("asset events"),
    "outlets": lambda turn: list(turn.task["run"].get("outlets", ())),
    "params": lambda turn: decode(turn.task["run"]["params"]),
    "run_id": lambda turn: turn.task["run"]["runId"],
    "task": lambda turn: Described(
        turn, "task", task_id=turn.task["run"]["taskId"], dag_id=turn.task["run"]["dagId"]
    ),
    "task_instance_key_str": lambda turn: "__".join(
        (turn.task["run"]["dagId"], turn.task["run"]["taskId"], _text(_logical(turn), "%Y%m%d"))
    ),
    "task_reschedule_count": lambda turn: turn.job["instance"].get("reschedules", 0),
    "templates_dict": lambda turn: decode(turn.job.get("templatesDict")),
    "ti": TaskInstance,
    "triggering_asset_events": lambda _: {},
    "ts": _ts,
    "ts_nodash": lambda turn: _text(_logical(turn), "%Y%m%dT%H%M%S"),
    "ts_nodash_with_tz": lambda turn: _ts(turn).replace("-", "").replace(":", ""),
    "var": lambda _: {"json": Variables(is_json=True), "value": Variables(is_json=False)},
    # Airflow 2's.
    "execution_date": lambda turn: turn.context_value("logical_date"),
    "next_ds": lambda turn: _text(turn.task["run"]["nextDate"], "%Y-%m-%d"),
    "next_ds_nodash": lambda turn: _text(turn.task["run"]["nextDate"], "%Y%m%d"),
    "next_execution_date": lambda turn: _moment(turn.task["run"]["nextDate"]),
    "prev_ds": lambda turn: _text(turn.task["run"]["previousDate"], "%Y-%m-%d"),
    "prev_ds_nodash": lambda turn: _text(turn.task["run"]["previousDate"], "%Y%m%d"),
    "prev_execution_date": lambda turn: _moment(turn.task["run"]["previousDate"]),
    "test_mode": lambda _: False,
    "tomorrow_ds": lambda turn: _text(_logical(turn) + DAY_MS, "%Y-%m-%d"),
    "tomorrow_ds_nodash": lambda turn: _text(_logical(turn) + DAY_MS, "%Y%m%d"),
    "yesterday_ds": lambda turn: _text(_logical(turn) - DAY_MS, "%Y-%m-%d"),
    "yesterday_ds_nodash": lambda turn: _text(_logical(turn) - DAY_MS, "%Y%m%d"),
}
