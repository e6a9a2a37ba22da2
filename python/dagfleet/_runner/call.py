"""Carries out one job: loads the function, calls it, and says what came of it."""

from __future__ import annotations

import re
import sys
import types
from collections.abc import Iterable, Mapping

from . import forking, imports
from .binding import Signature, keywords_for
from .loading import find_callable
from .names import airflow_names, own_names
from .turn import Refusal
from .values import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .protocol import Message
    from .turn import Turn

NOT_MAPPINGS = (None, int, str, float, bool, list)


def take_turn(turn: Turn) -> Message:
    """Gives the job's `Result`."""
    try:
        function = find_callable(turn.task["callable"])
    except BaseException as error:
        return _failure(error, turn)
    # A thread that a module starts as it is imported belongs to the process, not to the task.
    turn.threads_before = forking.thread_count()
    imports.report(turn.channel, "loaded", always=turn.job.get("scout", False))
    if "reportStart" in turn.job.get("instance", ()):
        turn.channel.send({"type": "began"})
    while True:
        try:
            result = _call(function, turn)
        except BaseException as error:
            result = _failure(error, turn)
        imports.report(turn.channel, "imported")
        if turn.task["use"] != "poke" or turn.is_stopped or not turn.ask({"about": "poke", "result": result}):
            return result


def _failure(error: BaseException, turn: Turn) -> Message:
    imports.report(turn.channel, "imported")
    from .failures import result_of

    result = result_of(error)
    imports.overlook()
    return result


def _call(function: Callable[..., object], turn: Turn) -> Message:
    signature = Signature(function)
    if turn.task["use"] == "signature":
        return {"kind": "returned", **({"signature": signature.describe()} if signature.is_known else {})}
    args, kwargs = decode(turn.job.get("args") or []), decode(turn.job.get("kwargs") or {})
    if not isinstance(args, (list, tuple)):
        raise Refusal(f"op_args must be a list, not {type(args).__name__}")
    if not isinstance(kwargs, dict):
        raise Refusal(f"op_kwargs must be a mapping, not {type(kwargs).__name__}")
    if turn.task["use"] == "hook":
        from .callbacks import hook_arguments

        args = hook_arguments(args)
    if turn.task["use"] == "callback":
        from .callbacks import call_back

        output = call_back(function, kwargs, turn)
    else:
        turn.kwargs = kwargs
        output = function(*args, **keywords_for(signature, len(args), turn))
    if isinstance(output, types.CoroutineType):
        import asyncio

        output = asyncio.run(output)
    result = _returned(output, turn.task["use"])
    if turn.task.get("strict") and _returns_mapping(function):
        result["returnsMapping"] = True
    if turn.whole_context is not None and "label" in turn.task["run"]:
        result["added"] = _added_names(turn.whole_context, turn)
    return result


def _returned(output: object, use: str) -> Message:
    if use in ("effect", "callback"):
        return {"kind": "returned"}
    if use == "test":
        return {"kind": "returned", "value": bool(output)}
    if use == "poke":
        return {
            "kind": "returned",
            "truthy": bool(output),
            "value": encode(getattr(output, "xcom_value", None)),
        }
    if use == "condition":
        return {
            "kind": "returned",
            "truthy": bool(output),
            "value": encode(output) if output else _falsy(output),
        }
    if use == "names" and isinstance(output, Iterable) and not isinstance(output, (str, list, tuple, set)):
        output = list(output)
    return {"kind": "returned", "value": encode(output)}


def _falsy(output: object) -> object:
    """Airflow stores a false condition only when it skips nothing, so it need not be storable."""
    try:
        return encode(output)
    except Refusal:
        return False


def _returns_mapping(function: Callable[..., object]) -> bool:
    try:
        annotation = getattr(function, "__annotations__", {}).get("return")
        if isinstance(annotation, str):
            # The type's own parameters do not matter, and may be names that only a type checker knows.
            outline = re.sub(r"\[.*\]", "", annotation.strip("'\""))
            annotation = eval(outline, vars(sys.modules[function.__module__]))
    except Exception:
        return False
    if annotation in NOT_MAPPINGS:
        return False
    kind = getattr(annotation, "__origin__", annotation)
    return isinstance(kind, type) and issubclass(kind, Mapping)


def _added_names(context: dict[str, object], turn: Turn) -> dict[str, object]:
    """What the function put in its context, for `map_index_template`."""
    added = {}
    for name in context.keys() - airflow_names(turn).keys() - set(own_names(turn)):
        try:
            added[name] = encode(context[name])
        except Refusal:
            added[name] = str(context[name])
    return added
