"""Finds a function by its import path, or by its file and name."""

from __future__ import annotations

import os
import sys
from _frozen_importlib import module_from_spec
from _frozen_importlib_external import PathFinder, SourceFileLoader, spec_from_file_location

from . import startup
from .turn import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

    from .protocol import CallableName

dags_folder = ""
_names_by_file: dict[str, str] = {}


def find_callable(name: CallableName) -> Callable[..., object]:
    found: object
    if "path" in name:
        found, attributes = _import_longest(name["path"].split("."))
        where = ".".join(name["path"].split(".")[: -len(attributes)])
    else:
        found, attributes, where = _import_file(name["file"]), name["name"].split("."), name["file"]
    for attribute in attributes:
        if not hasattr(found, attribute):
            among = [key for key, value in vars(found).items() if callable(value)]
            raise Refusal(f'{where} has no function "{attribute}".', attribute, among)
        found = getattr(found, attribute)
    # Calling what Airflow's `@task` makes would build an operator.
    if type(found).__module__.startswith("airflow."):
        found = getattr(found, "function", found)
    if not callable(found):
        raise Refusal(f'"{attributes[-1]}" in {where} is not a function')
    function: Callable[..., object] = found
    return function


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
    if folder not in sys.path:
        sys.path.insert(sys.path.index(dags_folder) if dags_folder in sys.path else len(sys.path), folder)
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
    loader = SourceFileLoader(name, path)
    spec = spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    try:
        loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
