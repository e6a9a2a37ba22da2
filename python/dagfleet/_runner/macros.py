"""The `macros` of the context."""

from __future__ import annotations

import importlib
from datetime import datetime, timedelta

from . import startup


def ds_add(ds: str, days: int) -> str:
    return (
        (datetime.strptime(str(ds), "%Y-%m-%d") + timedelta(days=days)).strftime("%Y-%m-%d")
        if days
        else str(ds)
    )


def ds_format(ds: str, input_format: str, output_format: str) -> str:
    return datetime.strptime(str(ds), input_format).strftime(output_format)


def __getattr__(name: str) -> object:
    if name not in ("json", "time", "uuid", "random", "dateutil"):
        raise AttributeError(f"macros has no attribute {name!r}")
    startup.before_import(name)
    module = importlib.import_module(name)
    return module.random if name == "random" else module
