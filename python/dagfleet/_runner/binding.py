"""Which arguments a function gets: the task's own, and the context's by parameter name as in Airflow."""

from __future__ import annotations

import types

from .names import airflow_names, own_names
from .turn import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .protocol import Message
    from .turn import Turn

CO_VARARGS, CO_VARKEYWORDS = 0x04, 0x08


class Signature:
    def __init__(self, function: Callable[..., object]) -> None:
        self.positional: tuple[str, ...] = ()
        self.keyword_only: tuple[str, ...] = ()
        self.positional_only = 0
        self.defaults: dict[str, object] = {}
        self.takes_any_positional = self.takes_any_keyword = False
        self.is_known = True
        if type(function) is types.FunctionType and not function.__dict__:
            self._read_code(function)
        else:
            self._inspect(function)

    def _read_code(self, function: types.FunctionType) -> None:
        """The common case, which spares the import of `inspect`."""
        code = function.__code__
        self.positional = code.co_varnames[: code.co_argcount]
        self.keyword_only = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
        self.positional_only = code.co_posonlyargcount
        if function.__defaults__:
            self.defaults.update(zip(reversed(self.positional), reversed(function.__defaults__)))
        if function.__kwdefaults__:
            self.defaults.update(function.__kwdefaults__)
        self.takes_any_positional = bool(code.co_flags & CO_VARARGS)
        self.takes_any_keyword = bool(code.co_flags & CO_VARKEYWORDS)

    def _inspect(self, function: Callable[..., object]) -> None:
        import inspect

        try:
            parameters = inspect.signature(function).parameters.values()
        except ValueError:
            self.is_known = False
            return
        self.positional = tuple(p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD)
        self.keyword_only = tuple(p.name for p in parameters if p.kind == p.KEYWORD_ONLY)
        self.positional_only = sum(p.kind == p.POSITIONAL_ONLY for p in parameters)
        self.defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        self.takes_any_positional = any(p.kind == p.VAR_POSITIONAL for p in parameters)
        self.takes_any_keyword = any(p.kind == p.VAR_KEYWORD for p in parameters)

    def describe(self) -> Message:
        kinds = dict.fromkeys(self.positional, "either")
        kinds.update(dict.fromkeys(self.positional[: self.positional_only], "positional_only"))
        kinds.update(dict.fromkeys(self.keyword_only, "keyword_only"))
        return {
            "parameters": [
                {"name": name, "required": name not in self.defaults, "kind": kind}
                for name, kind in kinds.items()
            ],
            "takesAnyPositional": self.takes_any_positional,
            "takesAnyKeyword": self.takes_any_keyword,
        }


def keywords_for(signature: Signature, positional_count: int, turn: Turn) -> dict[str, object]:
    given = turn.kwargs
    if not signature.is_known:
        return given
    from_airflow = airflow_names(turn)
    filled = signature.positional[:positional_count]
    for name in filled:
        if turn.task["use"] not in ("hook", "test") and (name in given or name in from_airflow):
            source = "a named argument" if name in given else "the context"
            raise Refusal(f'The parameter "{name}" gets a value from op_args, and another from {source}')
    wanted = signature.positional[max(positional_count, signature.positional_only) :] + signature.keyword_only
    if signature.takes_any_keyword:
        keywords = dict(turn.context() if from_airflow else given)
        for name in own_names(turn):
            if name not in given and not _gets_own(name, signature, wanted, turn):
                del keywords[name]
        return {name: value for name, value in keywords.items() if name not in filled}
    keywords = {}
    for name in wanted:
        if name in given:
            keywords[name] = given[name]
        elif name in from_airflow or (name in own_names(turn) and _gets_own(name, signature, wanted, turn)):
            keywords[name] = turn.context_value(name)
    if turn.task.get("strict"):
        for name in given:
            if name not in keywords:
                raise Refusal(f'The function takes no argument "{name}".', name, list(wanted))
    return keywords


def _gets_own(name: str, signature: Signature, wanted: tuple[str, ...], turn: Turn) -> bool:
    """Airflow has no `key` or `row`, so ours never displace what a function would get there."""
    if name in signature.positional and name not in wanted:
        return False
    if signature.defaults.get(name) is not None:
        return False
    return name != "key" or "key" in turn.job["instance"]
