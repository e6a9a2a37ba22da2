"""What the worker calls for an operator that is not ours. See `src/operators/foreign/protocol.ts`."""

from __future__ import annotations

from collections.abc import Callable

from .._runner import startup
from .installed import lacking_packages


def lacking(paths: list[str]) -> list[list[str]]:
    startup.finish()
    return [lacking_packages(path) for path in paths]


def describe(path: str, decorated: Callable[..., object] | None) -> object:
    from .classes import Blueprint

    return Blueprint(path, decorated).shape()


def execute(path: str, decorated: Callable[..., object] | None) -> object:
    [packages] = lacking([path])
    if packages:
        return {"lacking": packages}
    from .classes import Blueprint
    from .execution import Execution
    from .library import home_for_children

    with home_for_children():
        return Execution(Blueprint(path, decorated)).carry_out()
