"""Runs a deferred operator's trigger in the task's own process."""

from __future__ import annotations

import asyncio
import traceback
from collections.abc import Callable
from datetime import timedelta

from .._runner import turn
from .._runner.loading import find_callable
from .task_instance import current_instance
from .versions import AirflowException, AirflowSkipException, BaseOperator, TaskDeferred

# The method's name by which Airflow tells an operator that its trigger gave no event.
FAIL = "__fail__"


def execute(operator: BaseOperator, context: object) -> object:
    """`execute`, and then each method that the operator defers to."""
    deferred = _from_the_start(operator)
    while True:
        try:
            return operator.execute(context) if deferred is None else _resume(operator, deferred, context)
        except TaskDeferred as again:
            deferred = again


def _from_the_start(operator: BaseOperator) -> TaskDeferred | None:
    start = getattr(operator, "start_trigger_args", None)
    if start is None or not getattr(operator, "start_from_trigger", False):
        return None
    trigger = find_callable({"path": start.trigger_cls})(**(start.trigger_kwargs or {}))
    return TaskDeferred(
        trigger=trigger, method_name=start.next_method, kwargs=start.next_kwargs, timeout=start.timeout
    )


def _resume(operator: BaseOperator, deferred: TaskDeferred, context: object) -> object:
    operator.log.info("Waiting for %s", type(deferred.trigger).__name__)
    ti = current_instance()
    method, kwargs = asyncio.run(_wait(deferred, ti))
    event = kwargs.get("event")
    if hasattr(event, "task_instance_state"):
        _end_with(event.task_instance_state, getattr(event, "xcoms", None) or {})
        return None
    if hasattr(event, "payload"):
        kwargs["event"] = event.payload
    vars(ti).update(next_method=method, next_kwargs=kwargs)
    return operator.resume_execution(method, kwargs, context)


async def _wait(deferred: TaskDeferred, ti: object) -> tuple[str, dict[str, object]]:
    trigger, timeout = deferred.trigger, deferred.timeout
    # Airflow 3's setter would look the task up in a DAG that it has parsed.
    vars(trigger).update(task_instance=ti, _task_instance=ti)
    first = asyncio.ensure_future(_first_event(trigger.run))
    try:
        await asyncio.wait(
            [first], timeout=timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
        )
        if not first.done():
            return FAIL, {"error": "Trigger timeout"}
        return deferred.method_name, {**(deferred.kwargs or {}), "event": first.result()}
    except Exception:
        return FAIL, {"error": "Trigger failure", "traceback": traceback.format_exc().splitlines()}
    finally:
        first.cancel()
        await asyncio.gather(first, return_exceptions=True)
        if turn.current().is_stopped and hasattr(trigger, "on_kill"):
            await trigger.on_kill()
        await asyncio.gather(trigger.cleanup(), return_exceptions=True)


async def _first_event(run: Callable[[], object]) -> object:
    events = run()
    assert hasattr(events, "__aiter__"), "A trigger's run must be an async generator"
    async for event in events:
        return event
    raise RuntimeError("The trigger ended without an event")


def _end_with(state: object, outputs: dict[str, object]) -> None:
    """For an event that ends the task, with no method to resume."""
    for key, value in outputs.items():
        current_instance().xcom_push(key, value)
    if state == "skipped":
        raise AirflowSkipException("The trigger skipped the task")
    if state != "success":
        raise AirflowException("The trigger failed the task")
