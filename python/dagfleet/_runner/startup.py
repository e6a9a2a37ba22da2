"""What `site` does when Python starts, split in two for a zygote that was started with `-S`.

The search path is set up at once. The code in `.pth` files may import half the standard library, which
can double the cost of a fork, so it waits until the user's code first imports a library.
"""

from __future__ import annotations

import builtins
import site
import sys
from _frozen_importlib_external import PathFinder

from . import sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from types import ModuleType

is_put_off = False
_real_import = builtins.__import__
_loaded_at_start: frozenset[str] = frozenset()


def begin() -> None:
    global is_put_off, _loaded_at_start
    if not sys.flags.no_site:
        return
    sources.after_import["subprocess"] = _hide_flag
    put_off: list[object] = []
    vars(site)["exec"] = put_off.append
    site.main()
    del vars(site)["exec"]
    if put_off:
        is_put_off = True
        _loaded_at_start = frozenset(sys.modules)
        vars(builtins)["__import__"] = _watchful_import


def before_import(name: str) -> None:
    if not is_put_off:
        return
    top_name = name.partition(".")[0]
    if top_name in _loaded_at_start or top_name in sources.executed:
        return
    spec = PathFinder.find_spec(top_name)
    if spec is None or sources.is_library_file(spec.origin or ""):
        finish()


def finish() -> None:
    global is_put_off
    if not is_put_off:
        return
    is_put_off = False
    vars(builtins)["__import__"] = _real_import
    for folder in library_folders():
        site.addsitedir(folder)


def library_folders() -> list[str]:
    return [folder for folder in sys.path if folder.endswith(("/site-packages", "/dist-packages"))]


def _watchful_import(
    name: str,
    globals: Mapping[str, object] | None = None,
    locals: Mapping[str, object] | None = None,
    fromlist: Sequence[str] = (),
    level: int = 0,
) -> ModuleType:
    if level == 0 and not sources.is_library_file(sys._getframe(1).f_code.co_filename):
        before_import(name)
    return _real_import(name, globals, locals, fromlist, level)


def _hide_flag(subprocess: ModuleType) -> None:
    """`multiprocessing` starts its interpreters with our flags, and they need all of `site`."""
    flags = subprocess._args_from_interpreter_flags
    vars(subprocess)["_args_from_interpreter_flags"] = lambda: [flag for flag in flags() if flag != "-S"]
