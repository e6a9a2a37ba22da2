"""A runner: a process that takes jobs one at a time, and forks for each unless it is warm."""

from __future__ import annotations

import gc
import os
import signal
import sys
import time
from _frozen_importlib_external import PathFinder

from .._signals import TaskStopped
from . import forking, imports, sources, turn
from .call import take_turn
from .channel import Channel, serialise
from .turn import Refusal, Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .protocol import Address, Job, Message, TaskInfo

# How a fork says that it has sent its result. A task's own `os._exit(0)` must not look the same.
CLEAN_EXIT = 86
EXITED_CLEANLY = serialise({"type": "exited", "exit": {"code": 0}})


class Runner:
    def __init__(self, address: Address) -> None:
        self._channel = Channel(address)
        self._pid = os.getpid()
        self._zygote_group = os.getpgrp()
        self._run_env: dict[str, str] | None = None
        self._try_number = 0
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, _on_terminate)
        self._channel.send({"type": "ready", "pid": self._pid})

    def serve_warm(self) -> None:
        forking.begin_task_process()
        folder = os.getcwd()
        for task, job in self._channel.jobs():
            self._set_env(task, job)
            sources.forget_if_edited()
            threads = forking.thread_count()
            loaded = len(sys.modules)
            ending = self._take(Turn(self._channel, task, job))
            # A thread that a module started as it was imported belongs to the process, not to the task.
            left_threads = forking.thread_count() > threads and len(sys.modules) == loaded
            if left_threads or self._signal_leftovers(0):
                forking.wind_up()
                ending["retire"] = True
            _send(Turn(self._channel, task, job), {"type": "done", **ending})
            if "retire" in ending:
                return
            os.chdir(folder)

    def serve_forks(self) -> None:
        notes, notes_in = os.pipe()
        os.set_blocking(notes, False)
        os.set_blocking(notes_in, False)
        _warm_finders([])
        for task, job in self._channel.jobs():
            self._set_env(task, job)
            imports.start_watching()
            gc.freeze()
            fork = os.fork()
            if fork == 0:
                self._be_fork(Turn(self._channel, task, job), notes_in)
            code = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
            self._signal_leftovers(signal.SIGKILL)
            if code != CLEAN_EXIT:
                self._channel.send({"type": "exited", "exit": exit_of(code)})
                return
            self._channel.send_bytes(EXITED_CLEANLY)
            _compile_noted(notes)

    def _be_fork(self, this_turn: Turn, notes: int) -> None:
        code = 1
        try:
            forking.begin_task_process()
            ending = self._take(this_turn)
            forking.wind_up()
            _send(this_turn, {"type": "result", **ending})
            code = 1 if this_turn.is_stopped else CLEAN_EXIT
            if sources.compiled_here:
                os.write(notes, os.fsencode("\0".join(sources.compiled_here))[:8192])
        finally:
            os._exit(code)

    def _take(self, this_turn: Turn) -> Message:
        pid = os.getpid()
        turn.running = this_turn
        began = time.perf_counter()
        result = take_turn(this_turn)
        ms = (time.perf_counter() - began) * 1000
        # The task forked, and its fork has come back through the function too.
        if os.getpid() != pid:
            os._exit(0)
        return (
            {"result": result, "ms": ms, "retire": True}
            if this_turn.is_stopped
            else {"result": result, "ms": ms}
        )

    def _set_env(self, task: TaskInfo, job: Job) -> None:
        if "run" not in task:
            return
        if task["run"]["env"] is not self._run_env:
            self._run_env = task["run"]["env"]
            os.environ.update(self._run_env)
        if job["instance"]["tryNumber"] != self._try_number:
            self._try_number = job["instance"]["tryNumber"]
            os.environ["AIRFLOW_CTX_TRY_NUMBER"] = str(self._try_number)

    def _signal_leftovers(self, signal_number: int) -> bool:
        """Steps out of our process group to signal what the task left in it. Says if there was any."""
        os.setpgid(0, self._zygote_group)
        try:
            os.killpg(self._pid, signal_number)
        except OSError:
            return False
        else:
            return True
        finally:
            os.setpgid(0, 0)


def exit_of(code: int) -> Message:
    if code >= 0:
        return {"code": code}
    return {"signal": next((known.name for known in signal.Signals if known == -code), f"signal {-code}")}


def _send(this_turn: Turn, message: Message) -> None:
    turn.running = None
    try:
        payload = this_turn.within_limit(message)
    except Refusal as refusal:
        payload = serialise({**message, "result": {"kind": "failed", "error": str(refusal)}})
    this_turn.channel.send_bytes(payload)


def _on_terminate(*_: object) -> None:
    """Lets the task's `finally` blocks run, and its log show where it was."""
    if turn.running is None or turn.running.is_stopped:
        return
    turn.running.is_stopped = True
    timeout = getattr(sys.modules.get("airflow.exceptions"), "AirflowTaskTimeout", TaskStopped)
    raise timeout("The task timed out or was cancelled")


def _compile_noted(notes: int) -> None:
    """Compiling runs none of the user's code, and spares each later fork the work."""
    try:
        paths = os.fsdecode(os.read(notes, 8192)).split("\0")
    except BlockingIOError:
        return
    for path in paths:
        try:
            sources.code_of(path)
        except (OSError, SyntaxError, ValueError):
            continue
    sources.compiled_here.clear()
    _warm_finders([os.path.dirname(path) for path in paths])


def _warm_finders(folders: list[str]) -> None:
    """A search for nothing makes Python list each folder here, once, and not in every fork."""
    PathFinder.find_spec("-", [*sys.path, *filter(os.path.isdir, folders)])
