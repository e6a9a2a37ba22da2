"""The `ti` of an operator, which reads more of it than a function does."""

from __future__ import annotations

import socket
import uuid

from .._runner import turn
from .._runner.dates import moment
from .._runner.task_instance import TaskInstance
from .versions import BaseOperator


class OperatorInstance(TaskInstance):
    next_method = next_kwargs = None
    log_url = mark_success_url = ""

    def __init__(self, operator: BaseOperator, first_started: float | None) -> None:
        super().__init__(turn.current())
        self._first_started = first_started
        self.task = operator
        self.operator = operator.task_type
        self.pool, self.queue = operator.pool, operator.queue
        self.hostname = socket.gethostname()
        self.is_mapped = self.map_index >= 0
        place = f"{self.run_id}/{self.task_id}/{self.map_index}/{self.try_number}"
        self.id = uuid.uuid5(uuid.NAMESPACE_URL, place)

    def xcom_push(self, key: str, value: object, execution_date: object = None) -> None:
        super().xcom_push(key, value)

    def get_first_reschedule_date(self, *_: object, **__: object) -> object:
        return None if self._first_started is None else moment(self._first_started)

    def render_templates(self, context: object = None, jinja_env: object = None) -> object:
        self.task.render_template_fields(context or self.get_template_context(), jinja_env)
        return self.task


def current_instance() -> OperatorInstance:
    ti = turn.current().context_value("ti")
    assert isinstance(ti, OperatorInstance)
    return ti
