"""What the functions that operators call are given."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping


def apply(function: Callable[[object], object], argument: object) -> object:
    return function(argument)


class Headers(Mapping[str, str]):
    """Names match in any letter case."""

    def __init__(self, headers: Mapping[str, str]) -> None:
        self._headers = headers

    def __getitem__(self, name: str) -> str:
        return self._headers[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._headers)

    def __len__(self) -> int:
        return len(self._headers)


class Response:
    """As much of a `requests.Response` as checks and filters read."""

    def __init__(self, status: int, reason: str, url: str, headers: Mapping[str, str], text: str) -> None:
        self.status_code = status
        self.ok = status < 400
        self.reason = reason
        self.url = url
        self.headers = Headers(headers)
        self.text = text

    @property
    def content(self) -> bytes:
        return self.text.encode()

    def json(self) -> object:
        return json.loads(self.text)

    def raise_for_status(self) -> None:
        if not self.ok:
            raise OSError(f"{self.status_code} {self.reason} for {self.url}")

    def __bool__(self) -> bool:
        return self.ok
