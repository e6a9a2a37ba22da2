"""The `ti`, `task` and `dag` of the context."""

from __future__ import annotations

import time
from collections.abc import Iterable

from .._public import NOT_GIVEN
from .values import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .turn import Turn

RETURN_VALUE = "return_value"


class TaskInstance:
    state = "running"
    end_date = None

    def __init__(self, turn: Turn) -> None:
        run, instance = turn.task["run"], turn.job["instance"]
        self._turn = turn
        self._began = time.time()
        self.dag_id = run["dagId"]
        self.task_id = run["taskId"]
        self.run_id = run["runId"]
        self.map_index = instance["mapIndex"]
        self.try_number = instance["tryNumber"]
        self.max_tries = instance["maxTries"]
        self.rendered_map_index = instance.get("key")

    def __repr__(self) -> str:
        return f"<TaskInstance: {self.dag_id}.{self.task_id} {self.run_id} map_index={self.map_index}>"

    def __getattr__(self, name: str) -> object:
        if name in ("task", "dag_run", "logical_date", "execution_date"):
            return self._turn.context_value(name)
        raise AttributeError(f"dagfleet's task instance has no attribute {name!r}")

    @property
    def start_date(self) -> object:
        from .dates import moment

        return moment(self._began * 1000)

    @property
    def log(self) -> object:
        import logging

        return logging.getLogger("airflow.task")

    def get_template_context(self) -> dict[str, object]:
        return self._turn.context()

    def get_dagrun(self) -> object:
        return self._turn.context_value("dag_run")

    def xcom_push(self, key: str, value: object) -> None:
        message: dict[str, object] = {"type": "push", "key": str(key), "value": encode(value)}
        self._turn.channel.send_bytes(self._turn.within_limit(message))

    def xcom_pull(
        self,
        task_ids: str | Iterable[str] | None = None,
        dag_id: str | None = None,
        key: str | None = RETURN_VALUE,
        include_prior_dates: bool = False,
        *,
        map_indexes: object = NOT_GIVEN,
        default: object = None,
        run_id: str | None = None,
    ) -> object:
        if dag_id not in (None, self.dag_id) or run_id not in (None, self.run_id) or include_prior_dates:
            raise NotImplementedError("xcom_pull reads only the outputs of its own run")
        key = key or RETURN_VALUE
        is_one_task = task_ids is None or isinstance(task_ids, str)
        if task_ids is None and self._turn.task["run"]["airflow2Names"]:
            return self._pull_from_any(key, default)
        tasks = [task_ids] if isinstance(task_ids, str) else [self.task_id] if task_ids is None else task_ids
        if map_indexes is NOT_GIVEN:
            # Airflow 3 ignores the default here.
            absent = default if self._turn.task["run"]["airflow2Names"] else None
            answers = [self._pull(task, key, None, absent) for task in tasks]
            if is_one_task:
                return answers[0][1]
            return [
                item
                for many, value in answers
                for item in (value if isinstance(value, list) and many else [value])
            ]
        indexes = list(map_indexes) if isinstance(map_indexes, Iterable) else [map_indexes]
        values = [self._pull(task, key, index, default)[1] for task in tasks for index in indexes]
        return values[0] if is_one_task and not isinstance(map_indexes, Iterable) else values

    def _pull(self, task: str, key: str, index: object, default: object) -> tuple[bool, object]:
        """Whether the task has many results, and what was found."""
        question: dict[str, object] = {"about": "output", "task": task, "key": key}
        answer = self._turn.ask(question if index is None else {**question, "mapIndex": index})
        assert isinstance(answer, dict)
        value = decode(answer.get("value"))
        is_absent = value is None or (answer["many"] and value == [])
        return answer["many"], default if is_absent else value

    def _pull_from_any(self, key: str, default: object) -> object:
        """In Airflow 2, a pull that names no task takes the nearest output that there is under the key."""
        tasks = self._turn.ask({"about": "ancestors"})
        assert isinstance(tasks, list)
        found = (self._pull(task, key, None, None)[1] for task in [self.task_id, *tasks])
        return next((value for value in found if value is not None), default)


class Described:
    """The `task` or the `dag`. All but its ids are fetched when one is first read."""

    def __init__(self, turn: Turn, kind: str, **ids: str) -> None:
        self._turn = turn
        self._kind = kind
        self._is_fetched = False
        vars(self).update(ids)

    def __repr__(self) -> str:
        return f"<{self._kind} {vars(self)[f'{self._kind}_id']}>"

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._kind == "task" and name in ("dag", "params", "templates_dict"):
            return self._turn.context_value(name)
        if self._kind == "task" and name == "log":
            return TaskInstance(self._turn).log
        if not self._is_fetched:
            attributes = decode(self._turn.ask({"about": "definition", "of": self._kind}))
            assert isinstance(attributes, dict)
            vars(self).update(attributes, _is_fetched=True)
        if name not in vars(self):
            raise AttributeError(f"dagfleet's {self._kind} has no attribute {name!r}")
        return vars(self)[name]
