"""Calls the functions that a task names beside its own, as Airflow does."""

from __future__ import annotations

from datetime import datetime

from .dates import moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from .turn import Turn


def hook_arguments(args: Iterable[object]) -> list[object]:
    """A date has pendulum's methods, as those in the context do."""
    return [moment(arg.timestamp() * 1000) if isinstance(arg, datetime) else arg for arg in args]


def call_back(function: Callable[..., object], kwargs: dict[str, object], turn: Turn) -> object:
    """For `on_failure_callback` and its kin, which take the context as their one argument."""
    cause = turn.job["instance"]["callback"]
    context = turn.context()
    vars(context["dag_run" if cause["of"] == "dag" else "ti"])["state"] = cause["state"]
    if cause["error"] is not None:
        # The task's own exception went with its process.
        context["exception"] = RuntimeError(cause["error"])
    if cause["of"] == "dag":
        context["reason"] = "success" if cause["event"] == "success" else "task_failure"
    if isinstance(function, type):
        notifier = function(**kwargs)
        return notifier(context)
    return function(context, **kwargs)
