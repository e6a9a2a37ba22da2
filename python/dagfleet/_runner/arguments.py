"""The arguments that only the task's own process can make."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from . import turn
from .loading import find_callable
from .values import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .protocol import CallableName


def build_argument(data: Mapping[str, object]) -> object:
    if data["$"] == "stream":
        return Stream(data["source"])
    if data["$"] == "callable":
        return find_callable(_callable_name(data["callable"]))
    args, kwargs = decode(data["args"]), data["kwargs"]
    assert isinstance(args, list) and isinstance(kwargs, dict)
    build = find_callable({"path": str(data["type"])})
    return build(*args, **{name: decode(value) for name, value in kwargs.items()})


def _callable_name(data: object) -> CallableName:
    assert isinstance(data, dict)
    if data["runtime"] != "python":
        raise turn.Refusal(f"A Python function cannot be given {data['file']}#{data['name']}")
    return {"path": data["path"]} if "path" in data else {"file": data["file"], "name": data["name"]}


class Stream:
    """Results that are fetched a page at a time. Each loop over it starts from the first."""

    def __init__(self, source: object) -> None:
        self._source = source
        self._next: Iterator[object] | None = None

    def __iter__(self) -> Iterator[object]:
        started, self._next = self._next, None
        return started or self._pages()

    def __next__(self) -> object:
        self._next = self._next or self._pages()
        return next(self._next)

    def _pages(self) -> Iterator[object]:
        question: dict[str, object] = {"about": "stream", "source": self._source}
        while True:
            page = turn.current().ask(question)
            assert isinstance(page, dict)
            yield from map(decode, page["items"])
            if "next" not in page:
                return
            question["from"] = page["next"]
