"""Airflow walks an operator's template fields, and the worker renders the text that it finds there."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import ModuleType

from .._runner import turn
from .._runner.values import decode
from .versions import BaseOperator

# Stands for the name of a field, where a template belongs to none.
TEXT = "a text"


def ask_worker(request: Mapping[str, object]) -> object:
    try:
        return turn.current().ask({"about": "operator", "request": request})
    except RuntimeError as error:
        raise turn.Refusal(str(error)) from None


class Rendering:
    """The task's arguments come rendered, which leaves the templates that the class wrote itself."""

    def __init__(self, operator: BaseOperator, arguments: Mapping[str, object]) -> None:
        self._operator = operator
        self._field = ""
        # Until then, all that the class knows is its arguments.
        self._has_context = False
        self._finished = {name: _texts_in(value) for name, value in arguments.items()}
        self._walk_fields = operator._do_render_template_fields
        self._walk_value = operator.render_template

    def take_over(self) -> None:
        vars(self._operator).update(_do_render_template_fields=self._fields, render_template=self._template)

    def _fields(self, parent: object, fields: Iterable[str], *args: object, **kwargs: object) -> None:
        if parent is not self._operator:
            self._walk_fields(parent, fields, *args, **kwargs)
            return
        for self._field in fields:
            self._walk_fields(parent, [self._field], *args, **kwargs)
        self._field, self._has_context = "", True

    def _template(self, content: object, *args: object, **kwargs: object) -> object:
        if self._field:
            return self._value(content, *args, **kwargs)
        # The running class has called this itself, most often for one of its fields.
        fields = self._operator.template_fields
        self._field = next((name for name in fields if getattr(self._operator, name, None) is content), TEXT)
        try:
            return self._value(content, *args, **kwargs)
        finally:
            self._field = ""

    def _value(self, content: object, *args: object, **kwargs: object) -> object:
        if not isinstance(content, str):
            return self._walk_value(content, *args, **kwargs)
        finished = self._finished.setdefault(self._field, set())
        if content in finished:
            return content
        request = {"for": "rendering", "field": self._field, "text": content, "hasContext": self._has_context}
        rendered = decode(ask_worker(request))
        # A class may have its fields rendered again as it runs.
        finished |= _texts_in(rendered)
        return content if rendered == content else rendered


def _texts_in(value: object) -> set[str]:
    found, seen, waiting = set(), set(), [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, str):
            found.add(part)
        elif id(part) not in seen:
            seen.add(id(part))
            waiting += _parts_of(part)
    return found


def _parts_of(value: object) -> Iterable[object]:
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, (list, tuple, set)):
        return value
    is_code = callable(value) or isinstance(value, ModuleType)
    return () if is_code else getattr(value, "__dict__", {}).values()
