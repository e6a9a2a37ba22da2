"""Finds a function by its import path, or by its file and name."""

from __future__ import annotations

import os
import sys
from _frozen_importlib import module_from_spec
from _frozen_importlib_external import PathFinder, SourceFileLoader, spec_from_file_location
from types import FunctionType

from . import sources, startup
from .turn import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, ModuleType

    from .protocol import CallableName

dags_folder = ""
_names_by_file: dict[str, str] = {}
# A module that is never executed here, for each file or import path that forks have loaded.
_blanks: dict[str, ModuleType] = {}
_prepared: tuple[ModuleType, CodeType] | None = None
_entry = ""


def prepare(name: CallableName) -> None:
    """In a fork, where going through `importlib` would cost more than the fork itself."""
    global _prepared
    sources.compiled_here.clear()
    blank = _blanks.get(name.get("file") or name["path"].rpartition(".")[0])
    try:
        _prepared = None if blank is None else (blank, sources.code_of(str(blank.__file__)))
    except (OSError, SyntaxError, ValueError):
        _prepared = None


def prepare_rehearsal(code: CodeType) -> None:
    global _prepared
    _prepared = (type(sys)("rehearsal"), code)


def lesson() -> list[str]:
    """In a fork: the name of the function's module if it was not prepared, then the files compiled."""
    if _entry in sources.executed:
        return [_entry, sources.executed[_entry], *sources.compiled_here]
    return ["", *sources.compiled_here] if sources.compiled_here else []


def learn(name: CallableName, fork_lesson: list[str]) -> None:
    """Compiling runs none of the user's code, and spares each later fork the work."""
    module, *paths = fork_lesson
    for path in paths:
        try:
            sources.code_of(path)
        except (OSError, SyntaxError, ValueError):
            return
    list_folders([os.path.dirname(path) for path in paths])
    if module and ("file" in name or name["path"].rpartition(".")[0] == module):
        _blanks[name.get("file") or module] = _blank(module, paths[0])


def list_folders(more: list[str]) -> None:
    """A search for nothing makes Python list each folder here, once, and not in every fork."""
    PathFinder.find_spec("-", [*sys.path, *more])


def find_callable(name: CallableName) -> Callable[..., object]:
    module, attributes = _load(name)
    where = name.get("file") or module.__name__
    found: object = module
    for attribute in attributes:
        if not hasattr(found, attribute):
            among = [key for key, value in vars(found).items() if callable(value)]
            raise Refusal(f'{where} has no function "{attribute}".', attribute, among)
        found = getattr(found, attribute)
    # Calling what Airflow's `@task` makes would build an operator.
    if type(found) is not FunctionType and type(found).__module__.startswith("airflow."):
        found = getattr(found, "function", found)
    if not callable(found):
        raise Refusal(f'"{attributes[-1]}" in {where} is not a function')
    function: Callable[..., object] = found
    return function


def _load(name: CallableName) -> tuple[ModuleType, list[str]]:
    global _prepared, _entry
    if "file" in name:
        _add_to_path(name["file"].rpartition(os.sep)[0])
    if _prepared is not None:
        (module, code), _prepared = _prepared, None
        sys.modules[module.__name__] = module
        sources.executed[module.__name__] = code.co_filename
        if "file" in name:
            _names_by_file[name["file"]] = module.__name__
        exec(code, vars(module))
        return module, name["name"].split(".") if "file" in name else [name["path"].rpartition(".")[2]]
    is_first = not sources.executed
    if "file" in name:
        module, attributes = _import_file(name["file"]), name["name"].split(".")
    else:
        module, attributes = _import_longest(name["path"].split("."))
    if is_first and "." not in module.__name__:
        _entry = module.__name__
    return module, attributes


def _add_to_path(folder: str) -> None:
    """After the libraries, as the DAG folder is in Airflow, so that `yfinance.py` can import yfinance."""
    if folder not in sys.path:
        sys.path.insert(sys.path.index(dags_folder) if dags_folder in sys.path else len(sys.path), folder)


def _import_longest(parts: list[str]) -> tuple[ModuleType, list[str]]:
    """The module that a dotted path starts with, and the attributes that follow."""
    if len(parts) < 2:
        raise Refusal(f'"{parts[0]}" is not an import path, such as module.function')
    name = ".".join(parts[:-1])
    try:
        return _import(name), parts[-1:]
    except ModuleNotFoundError as error:
        missing = error.name or ""
        if not f"{name}.".startswith(f"{missing}."):
            raise
        parent, _, last = missing.rpartition(".")
        if parent in sys.modules and hasattr(sys.modules[parent], last):
            return sys.modules[parent], parts[missing.count(".") :]
        folders = getattr(sys.modules.get(parent), "__path__", [dags_folder])
        among = [name for folder in folders for name in _names_in(folder)]
        raise Refusal(f'There is no Python module "{missing}".', last, among) from None


def _names_in(folder: str) -> list[str]:
    entries = os.listdir(folder) if os.path.isdir(folder) else []
    return [entry.removesuffix(".py") for entry in entries if entry.removesuffix(".py").isidentifier()]


def _import(name: str) -> ModuleType:
    if name not in sys.modules:
        startup.before_import(name)
        __import__(name)
    return sys.modules[name]


def _import_file(path: str) -> ModuleType:
    known = sys.modules.get(_names_by_file.get(path, ""))
    if known is not None:
        return known
    folder, file_name = os.path.split(path)
    if not os.path.isfile(path):
        raise Refusal(
            f"There is no file {path}.", file_name, os.listdir(folder) if os.path.isdir(folder) else []
        )
    name = _import_name(path)
    module = _import(name) if name else _execute(path)
    _names_by_file[path] = module.__name__
    return module


def _import_name(path: str) -> str | None:
    """The name by which the user's other modules, and `pickle`, would find this very file."""
    stem, extension = os.path.splitext(path)
    root = dags_folder if path.startswith(dags_folder + os.sep) else os.path.dirname(path)
    for parts in (stem[len(root) + 1 :].split(os.sep), [os.path.basename(stem)]):
        if extension == ".py" and all(part.isidentifier() for part in parts) and _leads_to(parts[0], path):
            return ".".join(parts)
    return None


def _leads_to(top_name: str, path: str) -> bool:
    if top_name in sys.builtin_module_names:
        return False
    spec = PathFinder.find_spec(top_name)
    if spec is None:
        return False
    folders = spec.submodule_search_locations or ()
    return spec.origin == path or any(path.startswith(folder + os.sep) for folder in folders)


def _execute(path: str) -> ModuleType:
    name = "dagfleet_file" + "".join(letter if letter.isalnum() else "_" for letter in path)
    module = sys.modules[name] = _blank(name, path)
    try:
        SourceFileLoader(name, path).exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _blank(name: str, path: str) -> ModuleType:
    spec = spec_from_file_location(name, path, loader=SourceFileLoader(name, path))
    assert spec is not None
    return module_from_spec(spec)
