"""Finds an operator's class, says what it takes, and builds it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator

from .._runner.loading import find_callable
from .._runner.turn import Refusal
from .installed import TASK_DECORATOR
from .versions import BaseOperator, path_here, task

VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class Blueprint:
    def __init__(self, path: str, decorated: Callable[..., object] | None) -> None:
        self._decorated = decorated
        self._maker = _find(path)
        made = self._maker
        if decorated is not None:
            made = getattr(self._maker(python_callable=decorated), "operator_class", made)
        if not (isinstance(made, type) and issubclass(made, BaseOperator)):
            raise Refusal(f"{path} is not an Airflow {'task decorator' if decorated else 'operator'}")
        self.kind: type[BaseOperator] = made

    def shape(self) -> dict[str, object]:
        """An `OperatorShape`."""
        constructors = list(self._constructors())
        parameters = [each for constructor in constructors for each in _parameters(constructor)]
        # Only the outermost constructor's: it may give the others theirs.
        required = [each.name for each in _parameters(constructors[0]) if each.default is each.empty]
        codes = [getattr(constructor, "__code__", None) for constructor in constructors]
        function = self._decorated or (lambda: None)
        return {
            "classes": [base.__name__ for base in self.kind.__mro__],
            "parameters": list(dict.fromkeys(each.name for each in parameters)),
            "required": required,
            "mentioned": [text for code in codes if code for text in code.co_consts if _is_name(text)],
            "defaults": [each.default for each in parameters if type(each.default) is str],
            "templateFields": _texts(self.kind.template_fields),
            "templateExtensions": _texts(self.kind.template_ext),
            "renderers": _mapping(self.kind.template_fields_renderers),
            "functionParameters": [each.name for each in _parameters(function)],
            "functionTakesAny": inspect.getfullargspec(inspect.unwrap(function)).varkw is not None,
        }

    def build(self, arguments: dict[str, object]) -> BaseOperator:
        if self._decorated is None:
            return self.kind(**arguments)
        args, kwargs = arguments.pop("op_args", []), arguments.pop("op_kwargs", {})
        assert isinstance(args, (list, tuple)) and isinstance(kwargs, dict)
        decorated = self._maker(python_callable=self._decorated, **arguments)
        assert callable(decorated)
        return decorated(*args, **kwargs).operator

    def _constructors(self) -> Iterator[Callable[..., object]]:
        """From the class's own, up to the first that passes no other argument on."""
        for base in self.kind.__mro__[:-1]:
            if "__init__" not in vars(base):
                continue
            constructor = inspect.unwrap(vars(base)["__init__"])
            yield constructor
            if base is BaseOperator or inspect.getfullargspec(constructor).varkw is None:
                return


def _find(path: str) -> Callable[..., object]:
    decorator = TASK_DECORATOR.fullmatch(path)
    if decorator is None:
        try:
            return find_callable({"path": path_here(path)})
        except Refusal as refusal:
            message = str(refusal).replace("has no function", "has no")
            raise Refusal(message, refusal.missing, refusal.among) from None
    found: Callable[..., object] | None = getattr(task, decorator[1], None)
    if found is None:
        raise Refusal(f"Neither Airflow nor any installed provider has the decorator task.{decorator[1]}")
    return found


def _parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [each for each in parameters if each.kind not in VARIADIC and each.name != "self"]


def _is_name(constant: object) -> bool:
    return isinstance(constant, str) and constant.isidentifier()


def _texts(declared: object) -> list[str]:
    """Airflow forgives a single name in place of a list."""
    if isinstance(declared, str):
        return [declared]
    return list(declared) if isinstance(declared, (list, tuple, set, frozenset)) else []


def _mapping(declared: object) -> dict[str, str]:
    return dict(declared) if isinstance(declared, dict) else {}
