"""Arguments that are worked out when their task starts. Airflow calls `resolve`, and renders no further."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from .code import load
from .compat import Context, Loose, Resolvable, from_airflow, variable
from .context import lanes_of, plain, pull


class Deferred(Resolvable):
    def iter_references(self) -> tuple[()]:
        """The DAG file spells out every edge."""
        return ()

    def endswith(self, _: object) -> bool:
        """Airflow 2's BashOperator asks this of its command as written, to tell if it names a script."""
        return False

    def resolve(self, context: Context, **_: object) -> Loose:
        raise NotImplementedError

    def now(self) -> Loose:
        """The value as the DAG file is parsed, for an argument that its operator does not render."""
        raise ValueError(f"{self!r} is known only once the task starts")


@dataclass(frozen=True)
class Text(Deferred):
    """Data that Jinja must not read."""

    value: Loose

    def resolve(self, context: Context, **_: object) -> Loose:
        return self.value

    def now(self) -> Loose:
        return self.value


@dataclass(frozen=True)
class Variable(Deferred):
    name: str
    otherwise: Loose = None
    omit: bool = False

    def resolve(self, context: Context, **_: object) -> Loose:
        text = variable(self.name)
        if text is not None:
            return text
        return Omitted() if self.omit else context["task"].render_template(self.otherwise, context)


@dataclass(frozen=True)
class Omitted:
    """A function's argument whose variable is not set, and which is therefore left out."""


@dataclass(frozen=True)
class Output(Deferred):
    """Another task's output. Unlike `task.output` it adds no edge, and it knows about lanes."""

    task_id: str
    key: str = "return_value"

    def resolve(self, context: Context, **_: object) -> Loose:
        producer = context["dag"].task_dict[self.task_id]
        if lanes_of(context["dag"], self.task_id):
            return pull(context, self.task_id, self.key)
        try:
            return plain(producer.output[self.key].resolve(context))
        except from_airflow("XComNotFound"):
            # Whether the function has several outputs is known only once it is imported.
            function = getattr(producer, "partial_kwargs", vars(producer)).get("python_callable")
            if getattr(function, "has_outputs", bool)():
                return None
            raise


class Later(Deferred):
    """A function of other arguments."""

    def __init__(self, function: Callable[..., Loose], *arguments: Loose) -> None:
        self.function, self.arguments = function, arguments

    def __repr__(self) -> str:
        return f"{self.function.__name__}{self.arguments!r}"

    def resolve(self, context: Context, **_: object) -> Loose:
        return self.function(*plain(context["task"].render_template(list(self.arguments), context)))

    def now(self) -> Loose:
        return self.function(*now(self.arguments))


def now(value: Loose) -> Loose:
    if type(value) is dict:
        return {key: now(part) for key, part in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(map(now, value))
    return value.now() if isinstance(value, Deferred) else value


def build(path: str, args: list[Loose], kwargs: dict[str, Loose]) -> Loose:
    return load(path)(*args, **kwargs)


def as_data(fields: Collection[str] | None = None) -> Callable[[Loose], Loose]:
    """For `expand_kwargs` over an output, whose values Airflow would otherwise render."""

    def protect(item: Loose) -> Loose:
        if not isinstance(item, Mapping):
            return item
        return {name: Text(part) if fields is None or name in fields else part for name, part in item.items()}

    return protect
