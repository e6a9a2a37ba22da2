"""Calls `on_failure_callback` and its kin as Airflow does: with the context as the one argument."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .turn import Turn


def call_back(function: Callable[..., object], kwargs: dict[str, object], turn: Turn) -> object:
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
