"""Notes what a branch or a short circuit decides, where Airflow would write it to its database."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .versions import BaseOperator


class Steering:
    def __init__(self, operator: BaseOperator, downstream: Mapping[str, list[str]]) -> None:
        self.decision: dict[str, object] = {}
        # A class finds what to skip by walking the DAG, so that gets stand-ins for the tasks that follow.
        tasks = {operator.task_id: operator}
        for task_id in downstream.keys() - tasks.keys():
            tasks[task_id] = BaseOperator(task_id=task_id, dag=operator.dag)
        for task_id, children in downstream.items():
            tasks[task_id].set_downstream([tasks[child] for child in children])
        vars(operator).update(skip=self._skip, skip_all_except=self._skip_all_except)

    def _skip(self, *args: object, **kwargs: object) -> None:
        """The tasks come second in Airflow 3, and third in Airflow 2."""
        tasks = kwargs["tasks"] if "tasks" in kwargs else args[1:3][-1]
        assert isinstance(tasks, Iterable)
        self.decision = {"skipped": [each.task_id for each in tasks]}

    def _skip_all_except(self, ti: object, branch_task_ids: object) -> None:
        if isinstance(branch_task_ids, Iterable) and not isinstance(branch_task_ids, str):
            branch_task_ids = list(branch_task_ids)
        self.decision = {"chosen": branch_task_ids}
