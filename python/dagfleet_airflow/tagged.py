"""Python values as the JSON that Node's side reads, with a tagged object for what JSON lacks."""

from __future__ import annotations

import base64
import math
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

from .compat import Loose

_READERS: dict[str, Callable[[Loose], Loose]] = {
    "int": int,
    "float": float,
    "decimal": Decimal,
    "uuid": UUID,
    "bytes": base64.b64decode,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "datetime": datetime.fromisoformat,
    "timedelta": lambda parts: timedelta(*parts),
    "tuple": lambda items: tuple(map(decode, items)),
    "set": lambda items: set(map(decode, items)),
    "dict": lambda entries: {decode(key): decode(part) for key, part in entries},
}


class Stream(list[Loose]):
    """Results that a function reads one at a time. In Node it is an async iterable."""

    _rest: Iterator[Loose] | None = None

    def __next__(self) -> Loose:
        self._rest = self._rest or iter(self)
        return next(self._rest)


def decode(data: Loose) -> Loose:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    return _READERS[data["$"]](data["v"]) if "$" in data else {key: decode(one) for key, one in data.items()}


def encode(value: Loose) -> Loose:
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return value if abs(value) < 2**53 else {"$": "int", "v": str(value)}
    if isinstance(value, float):
        return value if math.isfinite(value) and not value.is_integer() else {"$": "float", "v": repr(value)}
    if isinstance(value, Stream):
        return {"$": "stream", "v": [encode(item) for item in value]}
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, (tuple, set)):
        return {"$": "set" if isinstance(value, set) else "tuple", "v": [encode(item) for item in value]}
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and not key.isdigit() and key not in ("$", "__proto__") for key in value):
            return {key: encode(part) for key, part in value.items()}
        return {"$": "dict", "v": [[encode(key), encode(part)] for key, part in value.items()]}
    if isinstance(value, timedelta):
        return {"$": "timedelta", "v": [value.days, value.seconds, value.microseconds]}
    if isinstance(value, bytes):
        return {"$": "bytes", "v": base64.b64encode(value).decode()}
    for kind in (datetime, date, time):
        if isinstance(value, kind):
            return {"$": kind.__name__, "v": value.isoformat()}
    if isinstance(value, (Decimal, UUID)):
        return {"$": type(value).__name__.lower(), "v": str(value)}
    raise TypeError(f"A {type(value).__name__} cannot be passed to JavaScript")
