"""Imports libraries in the zygote, and finds out whether a fork can inherit them."""

from __future__ import annotations

import gc
import os
import stat
import sys

from . import forking, sources

# An allocator's helper, which looks after its own forks.
HARMLESS_THREADS = ("jemalloc_bg_thd",)


def preload(names: list[str]) -> str | None:
    """Gives the top-level name of a library that turned out not to be safe."""
    sockets = _count_sockets()
    for name in names:
        if name in sys.modules:
            continue
        try:
            __import__(name)
        except Exception:
            # The task will meet the same error itself, if it still wants the module.
            continue
        is_top = "." not in name
        if sources.executed or forking.thread_count() > 0 or (is_top and _holds_more_than(sockets, name)):
            return name.partition(".")[0]
    third_party = [name for name in names if sources.is_package_file(_file_of(name))]
    if third_party and _holds_more_than(sockets, third_party[-1]):
        return third_party[-1].partition(".")[0]
    _find_generators()
    return None


def _file_of(name: str) -> str:
    return str(getattr(sys.modules.get(name), "__file__", ""))


def _holds_more_than(sockets: int, name: str) -> bool:
    """Forks would share a connection, and would wait for ever on a thread that they do not have."""
    if not sources.is_package_file(_file_of(name)):
        return False
    if _count_sockets() > sockets:
        return True
    if not _has_native_threads():
        return False
    # Some libraries, OpenBLAS among them, stop their threads at a fork and start them again when needed.
    trial = os.fork()
    if trial == 0:
        os._exit(0)
    os.waitpid(trial, 0)
    return _has_native_threads()


def _count_sockets() -> int:
    count = 0
    for fd in range(64):
        try:
            count += stat.S_ISSOCK(os.fstat(fd).st_mode)
        except OSError:
            continue
    return count


def _has_native_threads() -> bool:
    if sys.platform != "linux":
        return False
    others = [thread for thread in os.listdir("/proc/self/task") if int(thread) != os.getpid()]
    return any(_thread_name(thread) not in (None, *HARMLESS_THREADS) for thread in others)


def _thread_name(thread: str) -> str | None:
    try:
        with open(f"/proc/self/task/{thread}/comm") as name:
            return name.read().strip()
    except OSError:
        return None


def _find_generators() -> None:
    """Left alone, a generator that a library made on import would give every task the same numbers."""
    if "random" in sys.modules:
        random = sys.modules["random"]
        own = [found for found in gc.get_objects() if type(found) is random.Random]
        forking.reseeders += [generator.seed for generator in own if generator is not random._inst]
    for name in ("numpy.random", "torch"):
        if name in sys.modules:
            forking.reseeders.append(sys.modules[name].seed)
