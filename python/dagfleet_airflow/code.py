"""Finds the project's own code, which the export holds in `dagfleet_project/dags`."""

from __future__ import annotations

import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location

from .compat import Loose

PROJECT = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "dagfleet_project")
CODE = os.path.join(PROJECT, "dags")


def in_project(path: str) -> str:
    return os.path.join(PROJECT, path)


@contextmanager
def working_in_project() -> Iterator[None]:
    before = os.getcwd()
    os.chdir(PROJECT)
    try:
        yield
    finally:
        os.chdir(before)


def is_node(reference: str) -> bool:
    return reference.partition("#")[0].endswith(".mjs")


def load(reference: str) -> Loose:
    """What `file.py#name` or a dotted import path names."""
    from . import api

    sys.modules.setdefault("dagfleet", api)
    _add_to_path(CODE)
    file, _, name = reference.rpartition("#")
    found = _import_file(os.path.join(CODE, file)) if file else pkgutil.resolve_name(name)
    for attribute in name.split(".") if file else ():
        found = getattr(found, attribute)
    # Calling what Airflow's `@task` makes would build an operator.
    return found.function if getattr(found, "_airflow_is_task_decorator", False) else found


def _add_to_path(folder: str) -> None:
    if folder not in sys.path:
        sys.path.append(folder)


def _import_file(path: str) -> Loose:
    """Under the name that an import would give it, unless that is another module's."""
    _add_to_path(os.path.dirname(path))
    name = os.path.splitext(os.path.relpath(path, CODE))[0].replace(os.sep, ".")
    if _is_importable(name, path):
        return pkgutil.resolve_name(f"{name}:")
    name = "dagfleet_file_" + name.replace(".", "_")
    if name not in sys.modules:
        spec = spec_from_file_location(name, path)
        if spec is None or spec.loader is None:
            raise ImportError(f"{path} is not a Python file")
        sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _is_importable(name: str, path: str) -> bool:
    from importlib.util import find_spec

    try:
        spec = find_spec(name) if all(part.isidentifier() for part in name.split(".")) else None
    except (ModuleNotFoundError, ValueError):
        return False
    return spec is not None and spec.origin == path
