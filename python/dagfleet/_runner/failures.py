"""What an exception means for the task."""

from __future__ import annotations

import os
import time

from .._signals import FailTask, SkipLane, SkipTask, SlowDown
from .sources import OWN_FOLDER, is_library_file
from .turn import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from traceback import TracebackException

    from .protocol import Message


def result_of(error: BaseException) -> Message:
    """The traceback of a real error goes to the log."""
    # By name, so that Airflow's own classes count as well as our stand-ins for them.
    kinds = {kind.__name__ for kind in type(error).__mro__ if kind.__module__.startswith("airflow.")}
    if isinstance(error, SkipTask) or "AirflowSkipException" in kinds:
        skipped: Message = {"kind": "skipped", "reason": str(error) or "The task skipped itself"}
        return {**skipped, "wholeLane": True} if isinstance(error, SkipLane) else skipped
    if isinstance(error, SlowDown):
        return {"kind": "postponed", "why": "slow_down", "seconds": error.seconds}
    if "AirflowRescheduleException" in kinds:
        seconds = vars(error)["reschedule_date"].timestamp() - time.time()
        return {"kind": "postponed", "why": "reschedule", "seconds": max(seconds, 0)}
    if isinstance(error, Refusal):
        missing = {"missing": {"name": error.missing, "among": error.among}} if error.missing else {}
        return {"kind": "failed", "error": str(error), **missing}
    failed = _failed(error)
    if isinstance(error, FailTask) or kinds & {"AirflowFailException", "AirflowSensorTimeout"}:
        failed["final"] = True
    return failed


def _failed(error: BaseException) -> Message:
    from traceback import TracebackException

    trace = TracebackException.from_exception(error)
    _drop_own_frames(trace, set())
    # Past `sys.stderr`, which the task may have closed or replaced.
    with os.fdopen(os.dup(2), "w", encoding="utf-8", errors="backslashreplace") as log:
        log.writelines(trace.format())
    places = [(frame.filename, frame.lineno) for frame in trace.stack if not is_library_file(frame.filename)]
    summary = str(trace)
    if isinstance(error, SyntaxError) and error.filename and os.path.isfile(error.filename):
        places.append((error.filename, error.lineno))
        summary = error.msg
    if isinstance(error, SystemExit):
        summary = f"the function called sys.exit({error.code!r})"
    name = type(error).__name__
    failed: Message = {"kind": "failed", "error": f"{name}: {summary}" if summary else name}
    real_places = [(file, line) for file, line in places if line and not file.startswith("<")]
    if real_places:
        failed["at"] = {"file": real_places[-1][0], "line": real_places[-1][1]}
    return failed


def _drop_own_frames(trace: TracebackException | None, seen: set[int]) -> None:
    if trace is None or id(trace) in seen:
        return
    seen.add(id(trace))
    trace.stack[:] = [
        frame for frame in trace.stack if not frame.filename.startswith((OWN_FOLDER, "<frozen imp"))
    ]
    for inner in (trace.__cause__, trace.__context__, *(getattr(trace, "exceptions", None) or ())):
        _drop_own_frames(inner, seen)
