"""Lanes, as a mapped task group between a task that lists the rows and one that judges the lanes."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .api import get_current_context
from .compat import Context, Loose, from_airflow, task_states
from .context import LANES, plain
from .rows import lanes_from
from .values import Deferred

# Keys of XComs.
ALL_LANES, ERROR, SKIPS_LANE = "lanes", "lane_error", "skips_lane"

_FAILURES = ("failed", "upstream_failed")


class Lanes:
    """`start` comes before the tasks of `group`, and `end` after them.

    Give `rows` with the `rules` that they must meet, or else `keyed`: `{key, row}` for each lane.
    `steered` says that a task may skip others of its lane.
    """

    def __init__(
        self,
        group_id: str,
        *,
        rows: Loose = None,
        rules: Context | None = None,
        keyed: list[Context] | None = None,
        name: str = "row",
        tolerate_failures: int | str = 0,
        max_active: int | None = None,
        steered: bool = False,
        trigger_rule: str = "all_success",
        pre_execute: Loose = None,
        parent_group: Loose = None,
        **group_options: Loose,
    ) -> None:
        self.name, self._rules, self._keyed, self._tolerance = name, rules or {}, keyed, tolerate_failures
        self._id, self._parent = group_id, parent_group
        self.start = self._task(
            "PythonOperator",
            "rows",
            python_callable=lambda rows: self._list(rows),
            op_args=[rows],
            trigger_rule=trigger_rule,
            pre_execute=pre_execute,
        )
        self.end = self._task(
            "PythonOperator", "lanes", python_callable=lambda: self._judge(), trigger_rule="all_done"
        )
        self.start >> self.end
        label = f"{{{{ ti.xcom_pull('{self.start.task_id}', map_indexes=-1)[ti.map_index].key }}}}"
        defaults: Context = {"map_index_template": label, "max_active_tis_per_dagrun": max_active}
        if steered:
            # Airflow starts an empty task only if it has a callback.
            defaults.update(pre_execute=_obey_lane, on_success_callback=_do_nothing)
        if parent_group:
            group_options["parent_group"] = parent_group
        factory = from_airflow("task_group")(group_id=group_id, default_args=defaults, **group_options)
        self.group = factory(lambda lane: None).expand(lane=self.start.output)
        self.report = Report(self.end.task_id)
        LANES[self.start.dag_id, self.group.group_id] = self

    def _task(self, operator: str, role: str, **options: Loose) -> Loose:
        return from_airflow(operator)(
            task_id=f"{self._id}__{role}", task_group=self._parent, retries=0, **options
        )

    def fail_run_on_failure(self) -> None:
        """Only last tasks decide a run's state, so a report under `all_done` would hide a failure."""
        self.end >> self._task("EmptyOperator", "passed")

    def lane_at(self, context: Context, map_index: int) -> Loose:
        return context["ti"].xcom_pull(task_ids=self.start.task_id, map_indexes=-1)[map_index]

    def results(self, context: Context, task_id: str, key: str) -> list[Loose]:
        """Of the lanes that succeeded, in row order."""
        ti = context["ti"]
        lanes = ti.xcom_pull(task_ids=self.end.task_id, key=ALL_LANES, map_indexes=-1) or []
        states = task_states(context, [task_id])
        return [
            ti.xcom_pull(task_ids=task_id, key=key, map_indexes=lane["map_index"])
            for lane in lanes
            if lane["state"] == "success" and states.get(f"{task_id}_{lane['map_index']}") == "success"
        ]

    def _list(self, rows: Loose) -> list[Context]:
        context = get_current_context()
        lanes = lanes_from(plain(rows), self._rules, context) if self._keyed is None else self._keyed
        context["ti"].xcom_push(ALL_LANES, lanes)
        return [lane for lane in lanes if "error" not in lane]

    def _judge(self) -> None:
        context = get_current_context()
        ti, start = context["ti"], self.start.task_id
        state = task_states(context, [start])[start]
        if state != "success":
            name = "AirflowSkipException" if state == "skipped" else "AirflowFailException"
            raise from_airflow(name)(f"No lane started: {start} is {state}")
        tasks = list(self.group.iter_tasks())
        states = task_states(context, [task.task_id for task in tasks])
        lanes, index = [], 0
        for lane in ti.xcom_pull(task_ids=start, key=ALL_LANES, map_indexes=-1) or []:
            if "error" in lane:
                lanes.append({**lane, "state": "failed", "task": None, "map_index": None})
                continue
            own = {task.task_id: states.get(f"{task.task_id}_{index}") for task in tasks}
            lanes.append({**lane, **self._ending(ti, index, own), "map_index": index})
            index += 1
        ti.xcom_push(ALL_LANES, lanes)
        failed = [str(lane["key"]) for lane in lanes if lane["state"] == "failed"]
        if len(failed) > self._allowed(len(lanes)):
            message = f"{len(failed)} of {len(lanes)} lanes failed: {', '.join(failed[:20])}"
            raise from_airflow("AirflowFailException")(message)

    def _ending(self, ti: Loose, index: int, states: dict[str, str | None]) -> Context:
        def noted(task_id: str, key: str) -> Loose:
            return ti.xcom_pull(task_ids=task_id, key=key, map_indexes=index)

        def stopped(state: str) -> Context:
            found = [task_id for task_id, own in states.items() if own == state]
            at = next((task_id for task_id in found if noted(task_id, ERROR)), found[0] if found else None)
            error = noted(at, ERROR) if at else None
            fallback = "See the task's log" if state == "failed" else None
            return {"state": state, "task": at, "error": error or fallback}

        leaves = [states[task_id] for task_id in self.end.upstream_task_ids if task_id in states]
        if any(state in _FAILURES for state in leaves):
            return stopped("failed")
        skipped = [task_id for task_id, state in states.items() if state == "skipped"]
        if all(state == "skipped" for state in leaves) or any(noted(one, SKIPS_LANE) for one in skipped):
            return stopped("skipped")
        return {"state": "success", "task": None, "error": None}

    def _allowed(self, total: int) -> int:
        if isinstance(self._tolerance, int):
            return self._tolerance
        return math.floor(total * float(self._tolerance.rstrip("%")) / 100 + 1e-9)


def _obey_lane(context: Context) -> None:
    """Inside a mapped task group, Airflow does not always skip what a branch or a short circuit says to."""
    ti = context["ti"]
    own = context["dag"].task_dict[ti.task_id]
    for other in own.get_closest_mapped_task_group().iter_tasks():

        def noted(key: str, task_id: str = other.task_id) -> Loose:
            return ti.xcom_pull(task_ids=task_id, key=key, map_indexes=ti.map_index)

        choice = (noted("skipmixin_key") if hasattr(other, "skip_all_except") else None) or {}
        is_child = other.task_id in own.upstream_task_ids
        is_passed_over = is_child and "followed" in choice and own.task_id not in choice["followed"]
        skips_lane = hasattr(other, "python_callable") and noted(SKIPS_LANE)
        if is_passed_over or skips_lane or own.task_id in choice.get("skipped", ()):
            raise from_airflow("AirflowSkipException")(f"{other.task_id} skipped this task")


def _do_nothing(context: Context) -> None:
    pass


@dataclass(frozen=True)
class Report(Deferred):
    """`{key, row, state, task, error}` for every lane."""

    task_id: str

    def resolve(self, context: Context, **_: object) -> Loose:
        lanes = context["ti"].xcom_pull(task_ids=self.task_id, key=ALL_LANES, map_indexes=-1) or []
        return [{name: lane[name] for name in ("key", "row", "state", "task", "error")} for lane in lanes]
