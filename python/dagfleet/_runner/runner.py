"""A runner: a process that takes jobs one at a time, and forks for each unless it is warm."""

from __future__ import annotations

import gc
import os
import signal
import sys
import time

from .._signals import TaskStopped
from . import forking, imports, loading, sources, turn
from .call import take_turn
from .channel import Channel, parse_job, serialise
from .turn import Refusal, Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .protocol import Address, Message, TaskInfo

# Less than any pipe holds, so that a fork never waits to write it.
NOTE_BYTES = 12_288

REHEARSALS = 12
REHEARSAL_CODE = compile("def step(item: int) -> int: return item", "<rehearsal>", "exec", dont_inherit=True)
REHEARSAL_TASK: TaskInfo = {
    "callable": {"path": "rehearsal.step"},
    "use": "value",
    "outputBytes": 0,
    "strict": True,
}
REHEARSAL_JOB = b'j[0,{"kwargs":{"item":1}}]'


class Runner:
    def __init__(self, address: Address) -> None:
        self._channel = Channel(address)
        self._pid = os.getpid()
        self._zygote_group = os.getpgrp()
        self._task: TaskInfo | None = None
        self._try_number = 0
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, _on_terminate)
        self._channel.send({"type": "ready", "pid": self._pid})

    def serve_warm(self) -> None:
        forking.reseed()
        folder = os.getcwd()
        for task, line in self._channel.jobs():
            if task is not self._task:
                self._switch_to(task)
            this_turn = self._turn_of(task, line)
            sources.forget_if_edited()
            done = _take(this_turn)
            left_threads = forking.thread_count() > this_turn.threads_before
            if left_threads or self._signal_leftovers(0) or this_turn.is_stopped:
                forking.wind_up()
                done["retire"] = True
            self._channel.send_bytes(_conclude(this_turn, done))
            if "retire" in done:
                return
            os.chdir(folder)

    def serve_forks(self) -> None:
        """A fork leaves the last frame of its result with us, to send once it and its children are gone."""
        notes, notes_in = os.pipe()
        os.set_blocking(notes, False)
        loading.list_folders([])
        imports.start_watching()
        self._rehearse()
        imports.overlook()
        # Each page that this loop writes to faults again after every fork, so it does little itself.
        for task, line in self._channel.jobs():
            if task is not self._task:
                self._switch_to(task)
                gc.freeze()
            fork = os.fork()
            if fork == 0:
                self._be_fork(task, line, notes_in)
            status = os.waitpid(fork, 0)[1]
            self._signal_leftovers(signal.SIGKILL)
            try:
                last_frame, _, lesson = os.read(notes, NOTE_BYTES).partition(b"\n")
            except BlockingIOError:
                self._channel.send({"type": "exited", "exit": exit_of(status)})
                return
            if lesson:
                loading.learn(task["callable"], os.fsdecode(lesson).split("\0"))
                imports.overlook()
            self._channel.write(last_frame + b"\n")

    def _be_fork(self, task: TaskInfo, line: bytes, notes: int) -> None:
        try:
            forking.reseed()
            loading.prepare(task["callable"])
            os.write(notes, self._note_of(self._turn_of(task, line), forking.wind_up))
            os._exit(0)
        except Exception:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(1)

    def _note_of(self, this_turn: Turn, wind_up: Callable[[], object]) -> bytes:
        done = _take(this_turn)
        wind_up()
        note = self._channel.send_all_but_last(_conclude(this_turn, done))
        lesson = loading.lesson()
        return (note + os.fsencode("\0".join(lesson)))[:NOTE_BYTES] if lesson else note

    def _rehearse(self) -> None:
        """A fork pays for each page that it writes to, and code writes to many on its first runs."""
        for _ in range(REHEARSALS):
            loading.prepare(REHEARSAL_TASK["callable"])
            loading.prepare_rehearsal(REHEARSAL_CODE)
            self._note_of(self._turn_of(REHEARSAL_TASK, REHEARSAL_JOB), forking.release)
            del sys.modules["rehearsal"], sources.executed["rehearsal"]

    def _switch_to(self, task: TaskInfo) -> None:
        self._task = task
        if "run" in task:
            os.environ.update(task["run"]["env"], AIRFLOW_CTX_TRY_NUMBER="1")
            self._try_number = 1

    def _turn_of(self, task: TaskInfo, line: bytes) -> Turn:
        job = parse_job(line)
        if "instance" in job and job["instance"]["tryNumber"] != self._try_number:
            self._try_number = job["instance"]["tryNumber"]
            os.environ["AIRFLOW_CTX_TRY_NUMBER"] = str(self._try_number)
        return Turn(self._channel, task, job)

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


def exit_of(wait_status: int) -> Message:
    code = os.waitstatus_to_exitcode(wait_status)
    if code >= 0:
        return {"code": code}
    return {"signal": next((known.name for known in signal.Signals if known == -code), f"signal {-code}")}


def _take(this_turn: Turn) -> Message:
    this_turn.pid = os.getpid()
    turn.running = this_turn
    began = time.perf_counter_ns()
    result = take_turn(this_turn)
    # The task forked, and its fork has come back through the function too.
    if os.getpid() != this_turn.pid:
        os._exit(0)
    return {"type": "done", "result": result, "ms": (time.perf_counter_ns() - began) // 1_000_000}


def _conclude(this_turn: Turn, done: Message) -> bytes:
    turn.running = None
    try:
        return this_turn.within_limit(done)
    except Refusal as refusal:
        return serialise({**done, "result": {"kind": "failed", "error": str(refusal)}})


def _on_terminate(*_: object) -> None:
    """Lets the task's `finally` blocks run, and its log show where it was."""
    if turn.running is None or turn.running.is_stopped:
        return
    if os.getpid() != turn.running.pid:
        forking.restore_sigterm()
        signal.raise_signal(signal.SIGTERM)
    turn.running.is_stopped = True
    timeout = getattr(sys.modules.get("airflow.exceptions"), "AirflowTaskTimeout", TaskStopped)
    raise timeout("The task timed out or was cancelled")
