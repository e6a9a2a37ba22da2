"""Tells the worker which libraries a task imported, so that the next one can be forked with them loaded."""

from __future__ import annotations

import os
import sys
from itertools import islice

from . import sources, startup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from .channel import Channel

# These patch the standard library, and must come before it.
PATCHERS = ("gevent", "eventlet")

is_reporting = False
_putenv = os.putenv
_seen = 0
_files_seen = 0
_was_site_put_off = False
# How many modules there were when the user's code first changed the environment.
_cut_off: int | None = None


def start_watching() -> None:
    """Call it just before forking."""
    global is_reporting, _seen, _was_site_put_off
    if not is_reporting:
        vars(os)["putenv"] = _watchful_putenv
    is_reporting = True
    _seen = len(sys.modules)
    _was_site_put_off = startup.is_put_off


def report(channel: Channel, kind: str, always: bool = False) -> None:
    global _seen, _files_seen
    if not is_reporting or (len(sys.modules) == _seen and not always):
        return
    new_files = len(sources.executed) - _files_seen
    is_all_users = len(sys.modules) - _seen == new_files
    names = [] if is_all_users else _new_libraries()
    _seen, _files_seen = len(sys.modules), len(sources.executed)
    if names or always or (new_files and kind == "imported"):
        packages = {name.partition(".")[0] for name in names if _is_third_party(name)}
        files = list(sources.executed.values())
        channel.send({"type": kind, "libraries": names, "packages": sorted(packages), "files": files})


def _new_libraries() -> list[str]:
    names = list(islice(list(sys.modules), _seen, _cut_off))
    if any(patcher in sys.modules for patcher in PATCHERS):
        return []
    libraries = [name for name in names if _is_library(name)]
    return ["<site>", *libraries] if _was_site_put_off and not startup.is_put_off else libraries


def _origin(name: str) -> str:
    # Not by attribute: some modules load more of themselves whenever one is asked for.
    module = sys.modules.get(name)
    spec = (
        object.__getattribute__(module, "__dict__").get("__spec__") if isinstance(module, type(sys)) else None
    )
    return (spec.origin or "") if spec is not None and spec.name == name else ""


def _is_library(name: str) -> bool:
    origin = _origin(name)
    return origin in ("built-in", "frozen") or sources.is_library_file(origin)


def _is_third_party(name: str) -> bool:
    return sources.is_package_file(_origin(name))


def _watchful_putenv(name: bytes, value: bytes) -> None:
    """A library may read the environment as it is imported, so one that comes after this is not preloaded."""
    global _cut_off
    if _cut_off is None and _is_users_doing(sys._getframe(1)):
        _cut_off = len(sys.modules)
    _putenv(name, value)


def _is_users_doing(frame: FrameType | None) -> bool:
    while frame is not None:
        if not sources.is_library_file(frame.f_code.co_filename):
            return frame.f_globals.get("__name__") != "__main__"
        if frame.f_code.co_name == "<module>":
            return False
        frame = frame.f_back
    return False


def overlook() -> None:
    """What the runner has imported to explain a failure is no reason to preload it."""
    global _seen
    _seen = len(sys.modules)
