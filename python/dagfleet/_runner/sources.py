"""Tells the user's modules from libraries, and loads the user's from their source as it is now.

A `.pyc` file would not do: it is trusted if the size and the whole second of the last edit are the same.
"""

from __future__ import annotations

import os
import sys
import time
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, ModuleType

OWN_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
STANDARD_FOLDER = os.path.dirname(os.__file__) + os.sep
# File times move in ticks, so a second write this soon after the first may leave the same times.
TICK_NS = 20_000_000

# The user's modules that this process has executed, and their files.
executed: dict[str, str] = {}
# Files that this process had to compile, which its parent may as well compile for the next fork.
compiled_here: list[str] = []
# What to do to a library module once it has been imported.
after_import: dict[str, Callable[[ModuleType], None]] = {}

_compiled: dict[str, tuple[object, bytes, CodeType]] = {}


def is_package_file(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def is_library_file(path: str) -> bool:
    return path.startswith((STANDARD_FOLDER, OWN_FOLDER, "<frozen")) or is_package_file(path)


def _stamp_of(path: str) -> object:
    """Equal to an earlier stamp only if the file has not changed."""
    status = os.stat(path)
    if abs(time.time_ns() - status.st_ctime_ns) < TICK_NS:
        return object()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def code_of(path: str) -> CodeType:
    """The same object for as long as the source is the same."""
    stamp = _stamp_of(path)
    known_stamp, known_source, code = _compiled.get(path) or (None, None, None)
    if code is not None and stamp == known_stamp:
        return code
    with open(path, "rb") as file:
        source = file.read()
    if code is None or source != known_source:
        code = compile(source, path, "exec", dont_inherit=True)
        compiled_here.append(path)
    _compiled[path] = (stamp, source, code)
    return code


def forget_if_edited() -> None:
    """For a warm process: after any edit, all the user's modules are executed again."""
    try:
        if all(_compiled[path][2] is code_of(path) for path in executed.values()):
            return
    except (OSError, SyntaxError, ValueError):
        pass
    for name in executed:
        sys.modules.pop(name, None)
    executed.clear()


def install() -> None:
    get_library_code, execute = SourceFileLoader.get_code, SourceFileLoader.exec_module

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if is_library_file(loader.path):
            return get_library_code(loader, name)
        code = code_of(loader.path)
        executed[name] = loader.path
        return code

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        execute(loader, module)
        if loader.name in after_import:
            after_import[loader.name](module)

    for method in (get_code, exec_module):
        setattr(SourceFileLoader, method.__name__, method)
    for name in after_import.keys() & sys.modules.keys():
        after_import[name](sys.modules[name])
