"""Operators and decorators that dagfleet does not implement, whose fields only their classes know."""

from __future__ import annotations

import inspect

from .compat import Context, Loose
from .values import now


def arguments(operator: Loose, given: Context) -> Context:
    """Airflow resolves only an operator's template fields, so the others get their values here."""
    try:
        return {name: one if name in operator.template_fields else now(one) for name, one in given.items()}
    except ValueError as error:
        fields = ", ".join(operator.template_fields) or "none of its arguments"
        raise ValueError(f"{error}, and {operator.__name__} renders only {fields}") from None


def decorated(
    decorator: Loose,
    function: Loose,
    given: Context,
    *,
    op_args: Loose = (),
    expand: Context | None = None,
    expand_kwargs: Loose = None,
    **settings: Loose,
) -> Loose:
    """The operator of a decorated function. What the function has no parameter for goes to the decorator."""
    parameters = inspect.signature(function).parameters
    own = {name: value for name, value in given.items() if name in parameters}
    task = decorator(
        python_callable=function, **settings, **now({name: given[name] for name in given if name not in own})
    )
    if expand is not None:
        return task.partial(**own).expand(**expand).operator
    if expand_kwargs is not None:
        return task.partial(**own).expand_kwargs(expand_kwargs).operator
    return task(*op_args, **own).operator
