"""Makes a fork begin and end as a Python process of its own would."""

from __future__ import annotations

import _thread
import atexit
import gc
import signal
import sys
import types

from . import sources, turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Each gives a random number generator of a preloaded library a new seed.
reseeders: list[Callable[[], object]] = []

_INERT = (types.ModuleType, types.FunctionType, type, str, int, float, type(None))


def reseed() -> None:
    for reseeder in reseeders:
        reseeder()


def restore_sigterm() -> None:
    """A task's own forks, such as the workers of `multiprocessing`, are expected simply to die of it."""
    if turn.running is not None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def thread_count() -> int:
    return _thread._count()


def wind_up() -> None:
    """What the interpreter does at exit, short of tearing down the libraries."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    release()


def release() -> None:
    if _release_globals():
        gc.collect()
    if sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__:
        _flush(sys.stdout)
        _flush(sys.stderr)


def _release_globals() -> bool:
    """A file that a module holds open is flushed only when it is let go."""
    has_released = False
    for name in sources.executed:
        names = getattr(sys.modules.get(name), "__dict__", {})
        for key in list(names):
            if key[:2] != "__" and not isinstance(names.get(key), _INERT):
                del names[key]
                has_released = True
    return has_released


def _flush(stream: object) -> None:
    if hasattr(stream, "flush") and not getattr(stream, "closed", False):
        stream.flush()
