"""Tells the worker which libraries a task imported, so that the next one can be forked with them loaded."""

from __future__ import annotations

import os
import sys
from types import ModuleType

from . import sources, startup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import FrameType

    from .channel import Channel

# These patch the standard library, and must come before it.
PATCHERS = ("gevent", "eventlet")

# In the order that they began, which is the only one known to get through a library's import cycles.
_unreported: list[str] = []
_is_watching = False
_was_site_put_off = False
_has_changed_environment = False
_putenv = os.putenv


class Watcher:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> None:
        if not _has_changed_environment:
            _unreported.append(name)


def start_watching() -> None:
    global _is_watching, _was_site_put_off
    _is_watching = True
    _was_site_put_off = startup.is_put_off
    sys.meta_path.insert(0, Watcher())
    vars(os)["putenv"] = _watchful_putenv


def overlook() -> None:
    """What the runner has imported for its own ends is no reason to preload it."""
    _unreported.clear()


def set_default(name: str, value: str) -> None:
    """For a variable that a parent would set too, and that is therefore no reason not to preload."""
    global _has_changed_environment
    had_changed = _has_changed_environment
    os.environ.setdefault(name, value)
    _has_changed_environment = had_changed


def report(channel: Channel, kind: str, always: bool = False) -> None:
    if not _is_watching or not (_unreported or always):
        return
    is_patched = any(patcher in sys.modules for patcher in PATCHERS)
    origins = {name: _origin(name) for name in ([] if is_patched else _unreported)}
    _unreported.clear()
    libraries = [name for name, origin in origins.items() if _is_library(origin)]
    packages = {name.partition(".")[0] for name, origin in origins.items() if sources.is_package_file(origin)}
    if _was_site_put_off and not startup.is_put_off:
        libraries.insert(0, "<site>")
    files = list(sources.executed.values())
    channel.send({"type": kind, "libraries": libraries, "packages": sorted(packages), "files": files})


def _origin(name: str) -> str:
    module = sys.modules.get(name)
    if not issubclass(type(module), ModuleType):
        return ""
    # Some modules load more of themselves whenever an attribute is asked for.
    spec = object.__getattribute__(module, "__dict__").get("__spec__")
    return str(getattr(spec, "origin", "")) if getattr(spec, "name", None) == name else ""


def _is_library(origin: str) -> bool:
    return origin in ("built-in", "frozen") or sources.is_library_file(origin)


def _watchful_putenv(name: bytes, value: bytes) -> None:
    """A library may read the environment as it is imported, so one that comes after this is not preloaded."""
    global _has_changed_environment
    _has_changed_environment = _has_changed_environment or _is_users_doing(sys._getframe(1))
    _putenv(name, value)


def _is_users_doing(frame: FrameType | None) -> bool:
    while frame is not None:
        if not sources.is_library_file(frame.f_code.co_filename):
            return frame.f_globals.get("__name__") != "__main__"
        if frame.f_code.co_name == "<module>":
            return False
        frame = frame.f_back
    return False
