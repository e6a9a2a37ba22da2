"""Airflow's context, with what dagfleet adds to it: rows, keys, and dates for a run that has none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

import pendulum

from .compat import IS_AIRFLOW_2, Context, Loose

if TYPE_CHECKING:
    from .lanes import Lanes


@dataclass(frozen=True)
class Facts:
    rows: Mapping[str, Loose]
    key: str | None
    airflow2_names: bool


_FACTS: dict[str, Facts] = {}
LANES: dict[tuple[str, str], Lanes] = {}


def describe(
    dag: Loose, *, rows: Mapping[str, Loose] = {}, key: str | None = None, airflow2_names: bool = False
) -> None:
    """Notes the row that a DAG was made from, and whether its tasks read names such as `execution_date`."""
    _FACTS[dag.dag_id] = Facts(rows, key, airflow2_names)
    # For the labels of mapped tasks, which Airflow renders itself.
    dag.user_defined_macros = {**(dag.user_defined_macros or {}), "fleet_rows": rows}


def lanes_of(dag: Loose, task_id: str) -> Lanes | None:
    task = dag.task_dict.get(task_id)
    group = task.get_closest_mapped_task_group() if task else None
    return LANES.get((dag.dag_id, group.group_id)) if group else None


def idempotency_key(ti: Loose) -> str:
    return f"{ti.dag_id}:{ti.run_id}:{ti.task_id}:{ti.map_index}"


def pull(context: Context, task_id: str, key: str = "return_value") -> Loose:
    """In a lane, that lane's result. From outside, the results of the lanes that succeeded."""
    ti, dag = context["ti"], context["dag"]
    lanes = lanes_of(dag, task_id)
    if lanes and lanes is not lanes_of(dag, ti.task_id):
        return lanes.results(context, task_id, key)
    if task_id in dag.task_dict and hasattr(dag.task_dict[task_id], "expand_input"):
        return plain(dag.task_dict[task_id].output[key].resolve(context))
    return ti.xcom_pull(task_ids=task_id, key=key, map_indexes=ti.map_index if lanes else -1)


def plain(value: Loose) -> Loose:
    """The results of a mapped task arrive as a lazy sequence, and functions expect a list."""
    if type(value) is dict:
        return {key: plain(part) for key, part in value.items()}
    is_lazy = isinstance(value, Sequence) and type(value).__name__.startswith("Lazy")
    return [plain(item) for item in value] if is_lazy or type(value) is list else value


class LaneInstance:
    """A task instance whose `xcom_pull` knows about lanes."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Loose:
        return getattr(self._context["ti"], name)

    def xcom_pull(self, task_ids: Loose = None, *more: Loose, **options: Loose) -> Loose:
        ti, dag = self._context["ti"], self._context["dag"]
        ids = [task_ids] if isinstance(task_ids, str) else list(task_ids or ())
        if more or options.keys() - {"key", "default"} or not any(lanes_of(dag, one) for one in ids):
            return ti.xcom_pull(task_ids, *more, **options)
        results = [pull(self._context, one, options.get("key") or "return_value") for one in ids]
        return results[0] if isinstance(task_ids, str) else results


@dataclass(frozen=True)
class Scope:
    """What one task instance can read."""

    names: Context
    rows: dict[str, Loose]
    key: str | None

    @property
    def row(self) -> Loose:
        return next(reversed(self.rows.values()), None)

    def own_names(self) -> Context:
        """What a Python function can ask for beside Airflow's names."""
        names: Context = {"idempotency_key": idempotency_key(self.names["ti"])}
        if self.key is not None:
            names["key"] = self.key
        return {**names, "row": self.row, **self.rows} if self.rows else names


def scope_of(context: Context) -> Scope:
    names = dict(context.items())
    ti, dag = names["ti"], names["dag"]
    facts = _FACTS.get(dag.dag_id, Facts({}, None, False))
    rows, key = dict(facts.rows), facts.key
    if lanes := lanes_of(dag, ti.task_id):
        lane = lanes.lane_at(context, ti.map_index)
        rows[lanes.name], key = lane["row"], lane["key"]
    if any(dag_id == dag.dag_id for dag_id, _ in LANES):
        names["ti"] = names["task_instance"] = LaneInstance(dict(names))
    if not IS_AIRFLOW_2:
        _add_dates(names)
    # Airflow 2 has these names itself, but leaves some empty in a DAG with no schedule.
    if facts.airflow2_names and (not IS_AIRFLOW_2 or names["dag_run"].run_type == "manual"):
        _add_airflow2_names(names)
    return Scope(names, rows, key)


def _add_dates(names: Context) -> None:
    """Airflow 3 gives no dates to a run that an asset or a bare trigger starts."""
    if names.get("logical_date") is None:
        date = names["logical_date"] = pendulum.instance(names["dag_run"].run_after).in_timezone("UTC")
        names.update(ds=date.to_date_string(), ds_nodash=date.strftime("%Y%m%d"), ts=date.isoformat())
        names["ts_nodash"] = date.strftime("%Y%m%dT%H%M%S")
        names["ts_nodash_with_tz"] = names["ts"].replace("-", "").replace(":", "")
    for bound in ("data_interval_start", "data_interval_end"):
        names[bound] = names.get(bound) or names["logical_date"]


def _add_airflow2_names(names: Context) -> None:
    date = names["logical_date"]
    previous = following = date
    step_back = getattr(names["dag"].timetable, "_get_prev", None)
    if step_back and names["dag_run"].run_type != "manual":
        previous, following = step_back(date), names["data_interval_end"]
    names.update(execution_date=date, prev_execution_date=previous, next_execution_date=following)
    names.update(prev_execution_date_success=names.get("prev_data_interval_start_success"), test_mode=False)
    day = timedelta(days=1)
    days = {"prev": previous, "next": following, "yesterday": date - day, "tomorrow": date + day}
    for name, moment in days.items():
        names[f"{name}_ds"] = moment.strftime("%Y-%m-%d")
        names[f"{name}_ds_nodash"] = moment.strftime("%Y%m%d")
