"""The zygote: it imports libraries but none of the user's code, and forks a runner whenever asked."""

from __future__ import annotations

import faulthandler
import gc
import io
import json
import os
import select
import signal
import sys

from .._airflow import finder
from . import forking, loading, sources, startup
from .channel import serialise
from .runner import Runner, exit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import ModuleType

    from .protocol import Address, Message

CONTROL = 3


def main() -> None:
    os.set_inheritable(CONTROL, False)
    wake, wake_in = os.pipe()
    requests = _requests(wake)
    setup = json.loads(next(requests))
    _prepare(setup["libraries"])
    loading.dags_folder = setup["dagsFolder"]
    sys.path.append(loading.dags_folder)
    gc.freeze()

    os.set_blocking(wake_in, False)
    signal.set_wakeup_fd(wake_in)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    _send({"type": "ready", "libraryFolders": startup.library_folders()})
    nonces: dict[int, str] = {}
    for request in requests:
        if request:
            address: Address = json.loads(request)
            nonces[_fork_runner(address, (CONTROL, wake, wake_in))] = address["nonce"]
        _reap(nonces)
    os._exit(0)


def _prepare(libraries: list[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    faulthandler.enable(all_threads=False)
    sources.after_import["logging"] = _log_to_stderr
    sources.after_import["multiprocessing"] = _free_its_workers
    finder.install()
    sources.install()
    startup.begin()
    # Such as `sitecustomize`, which is part of the interpreter's start and not of any task.
    sources.executed.clear()
    sources.compiled_here.clear()
    if not libraries:
        return
    from .preloading import preload

    unsafe = preload(libraries)
    if unsafe is not None:
        _send({"type": "unsafe", "name": unsafe})
        os._exit(0)


def _log_to_stderr(logging: ModuleType) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")


def _free_its_workers(_: ModuleType) -> None:
    os.register_at_fork(after_in_child=forking.restore_sigterm)


def _requests(wake: int) -> Iterator[bytes]:
    """Each line from the worker until it goes, and an empty one whenever a runner may have ended."""
    partial = b""
    while True:
        readable = select.select([CONTROL, wake], [], [])[0]
        if wake in readable:
            os.read(wake, 4096)
            yield b""
        if CONTROL in readable:
            received = os.read(CONTROL, 1 << 16)
            if not received:
                return
            *lines, partial = (partial + received).split(b"\n")
            yield from lines


def _fork_runner(address: Address, own_fds: tuple[int, ...]) -> int:
    pid = os.fork()
    if pid != 0:
        return pid
    try:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for fd in own_fds:
            os.close(fd)
        runner = Runner(address)
        runner.serve_warm() if address["isWarm"] else runner.serve_forks()
    except Exception:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    except BaseException:
        os._exit(1)
    os._exit(0)


def _reap(nonces: dict[int, str]) -> None:
    while nonces:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == 0:
            return
        if pid in nonces:
            _send(
                {
                    "type": "exited",
                    "nonce": nonces.pop(pid),
                    "exit": exit_of(status),
                }
            )


def _send(message: Message) -> None:
    os.write(CONTROL, serialise(message) + b"\n")
