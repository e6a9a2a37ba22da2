"""A function's result as the next task gets it in dagfleet: plain data, which an XCom can hold."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import KeysView, Mapping, ValuesView
from enum import Enum

from .compat import Loose


def as_stored(value: Loose) -> Loose:
    if isinstance(value, Enum):
        return as_stored(value.value)
    if isinstance(value, Mapping):
        return {as_stored(key): as_stored(part) for key, part in value.items()}
    if isinstance(value, (list, deque, range, KeysView, ValuesView)):
        return [as_stored(item) for item in value]
    if isinstance(value, tuple):
        return tuple(map(as_stored, value))
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        # In nanoseconds, as pandas has them, times would come out as bare integers.
        kind = value.dtype.name.replace("[ns]", "[us]")
        return (value if kind == value.dtype.name else value.astype(kind)).tolist()
    fields = _fields_of(value)
    return value if fields is None else as_stored(fields)


def _fields_of(record: Loose) -> Loose:
    """Of a pydantic, attrs or data class, which Airflow reads back only from an allow list."""
    kind = type(record)
    if hasattr(kind, "model_dump"):
        return record.model_dump()
    fields = (
        dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else getattr(kind, "__attrs_attrs__", None)
    )
    return None if fields is None else {field.name: getattr(record, field.name) for field in fields}
