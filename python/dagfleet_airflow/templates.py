"""Jinja as Airflow renders it, with rows, environment variables and quoting filters added."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import partial

from jinja2 import nodes

from . import quoting
from .compat import Context, Loose, from_airflow, variable
from .context import scope_of
from .values import Deferred

_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}")


def from_env(text: str) -> str:
    """Fills in `$NAME` and `${NAME}`. A name that is not set stays as it is written."""
    return _VARIABLE.sub(lambda match: os.environ.get(match[1] or match[2], match[0]), text)


@dataclass(frozen=True, repr=False)
class Template(Deferred):
    """`env` fills in variables, and `text` gives text even in a DAG that renders native values."""

    source: str
    env: bool = False
    text: bool = False

    def __repr__(self) -> str:
        return self.source

    def resolve(self, context: Context, **_: object) -> Loose:
        environment = _environment(context, self.text)
        for match in _VARIABLE.finditer(self.source) if self.env else ():
            name = match[1] or match[2]
            # Airflow hides the value only if the name sounds secret.
            from_airflow("mask_secret")(os.environ.get(name, ""), name)
        tree = environment.parse(self.source)
        for node in tree.find_all((nodes.TemplateData, nodes.Const)) if self.env else ():
            if isinstance(node, nodes.TemplateData):
                node.data = from_env(node.data)
            elif isinstance(node.value, str):
                node.value = from_env(node.value)
        return environment.from_string(tree).render(_names(context))

    def now(self) -> Loose:
        if re.search(r"\{[{%#]", self.source):
            return super().now()
        return from_env(self.source) if self.env else self.source


@dataclass(frozen=True)
class Expression(Deferred):
    """One expression, whose value keeps its type."""

    source: str

    def resolve(self, context: Context, **_: object) -> Loose:
        evaluate = _environment(context, True).compile_expression(self.source, undefined_to_none=False)
        value = evaluate(_names(context))
        if hasattr(value, "_fail_with_undefined_error"):
            value._fail_with_undefined_error()
        return value


def render_command(source: str, context: Context) -> str:
    """A command that a function returned. Its quoting is unknown, so only plain words may be put into it."""
    environment = _environment(context, True)
    environment.finalize = quoting.plain_word
    return str(environment.from_string(source).render(_names(context)))


def _names(context: Context) -> Context:
    scope = scope_of(context)
    return {**scope.names, **scope.rows}


def _environment(context: Context, is_text: bool) -> Loose:
    environment = context["dag"].get_template_env(force_sandboxed=is_text)
    environment.filters.update(quoting.FILTERS)
    environment.getattr = partial(_look_up, environment, environment.getattr)
    environment.getitem = partial(_look_up, environment, environment.getitem)
    return environment


def _look_up(environment: Loose, as_usual: Loose, owner: Loose, name: Loose) -> Loose:
    """`row.items` is the column of that name if there is one, and a variable that is not set is undefined."""
    if type(owner) is dict and isinstance(name, str) and name in owner:
        return owner[name]
    try:
        return as_usual(owner, name)
    except Exception:
        if type(owner).__name__ == "VariableAccessor" and variable(name) is None:
            return environment.undefined(f"Variable {name} does not exist")
        raise
