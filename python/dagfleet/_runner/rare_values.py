"""The values that take more of the standard library than a lean fork has."""

from __future__ import annotations

import binascii
import collections
import datetime
import enum
import sys
from collections.abc import Callable, KeysView, ValuesView

from .turn import Refusal

HINTS = {"DataFrame": ' Return its .to_dict("records"), or write it to a file and return the path.'}


def encode_rare(value: object, encode: Callable[[object], object]) -> object:
    if isinstance(value, enum.Enum):
        return encode(value.value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (int, float)):
        return encode(int(value) if isinstance(value, int) else float(value))
    if isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
        return _encode_time(value)
    if isinstance(value, (bytes, bytearray)):
        return {"$": "bytes", "v": binascii.b2a_base64(value, newline=False).decode()}
    if isinstance(value, (collections.deque, range, KeysView, ValuesView)):
        return encode(list(value))
    if _is_a(value, "decimal", "Decimal"):
        return {"$": "decimal", "v": str(value)}
    if _is_a(value, "uuid", "UUID"):
        return {"$": "uuid", "v": str(value)}
    return encode(_plain_form(value))


def _plain_form(value: object) -> object:
    """Records and arrays become the mappings and lists that they hold."""
    if _is_a(value, "numpy", "generic") or _is_a(value, "numpy", "ndarray"):
        return _numpy_form(value)
    if _is_a(value, "pydantic", "BaseModel") and hasattr(value, "model_dump"):
        return value.model_dump()
    if hasattr(type(value), "__dataclass_fields__"):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    fields = getattr(type(value), "__attrs_attrs__", None)
    if fields is not None:
        return {field.name: getattr(value, field.name) for field in fields}
    kind = type(value).__name__
    raise Refusal(
        f"The task's output is not data: a value of type {kind} cannot be stored.{HINTS.get(kind, '')}"
    )


def _numpy_form(value: object) -> object:
    array = sys.modules["numpy"].asarray(value)
    # In nanoseconds, as pandas has them, times would come out as bare integers.
    in_microseconds = {"M": "datetime64[us]", "m": "timedelta64[us]"}.get(array.dtype.kind)
    return (array.astype(in_microseconds) if in_microseconds and "ns" in array.dtype.name else array).tolist()


def _is_a(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def _encode_time(value: datetime.date | datetime.time | datetime.timedelta) -> object:
    if type(value).__name__ == "NaTType":
        return None
    if isinstance(value, datetime.timedelta):
        # A subclass, such as pendulum's, may give these fields other meanings.
        plain = datetime.timedelta.__add__(datetime.timedelta(), value)
        return {"$": "timedelta", "v": [plain.days, plain.seconds, plain.microseconds]}
    if isinstance(value, datetime.datetime):
        text = datetime.datetime.isoformat(value)
        zone = getattr(value.tzinfo, "key", None) or getattr(value.tzinfo, "zone", None)
        return {"$": "datetime", "v": text, "zone": zone} if zone else {"$": "datetime", "v": text}
    return {"$": "date" if isinstance(value, datetime.date) else "time", "v": value.isoformat()}


def decode_rare(tag: str, content: str | list[int], zone: str | None) -> object:
    if isinstance(content, list):
        return datetime.timedelta(*content)
    if tag == "datetime":
        return _in_zone(datetime.datetime.fromisoformat(content.replace("Z", "+00:00")), zone)
    if tag == "date":
        return datetime.date.fromisoformat(content)
    if tag == "time":
        return datetime.time.fromisoformat(content)
    if tag == "bytes":
        return binascii.a2b_base64(content)
    if tag == "decimal":
        from decimal import Decimal

        return Decimal(content)
    from uuid import UUID

    return UUID(content)


def _in_zone(moment: datetime.datetime, zone: str | None) -> datetime.datetime:
    if zone is None:
        return moment
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    try:
        return moment.astimezone(ZoneInfo(zone)) if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))
    except ZoneInfoNotFoundError:
        # With no time zone database here, the offset still gives the right instant.
        return moment
