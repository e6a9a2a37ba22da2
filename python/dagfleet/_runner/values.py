"""Python objects to and from the tagged JSON of `src/model/value.ts`."""

from __future__ import annotations

from collections.abc import Mapping

from .turn import Refusal

MAX_SAFE_INTEGER = 2**53 - 1
INFINITY = float("inf")


def encode(value: object) -> object:
    try:
        return _encode(value)
    except RecursionError:
        raise Refusal("The task's output is not data: it contains itself, or is nested too deeply") from None


def _encode(value: object) -> object:
    if value is None or type(value) is str or type(value) is bool:
        return value
    if type(value) is int:
        return value if -MAX_SAFE_INTEGER <= value <= MAX_SAFE_INTEGER else {"$": "int", "v": str(value)}
    if type(value) is float:
        is_exact = -INFINITY < value < INFINITY and not value.is_integer()
        return value if is_exact else {"$": "float", "v": repr(value)}
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, (dict, Mapping)):
        if all(map(_is_plain_key, value)):
            return {key: _encode(item) for key, item in value.items()}
        pairs = [(_encode(key), _encode(item)) for key, item in value.items()]
        return dict(pairs) if all(_is_plain_key(key) for key, _ in pairs) else {"$": "dict", "v": pairs}
    if isinstance(value, tuple):
        return {"$": "tuple", "v": [_encode(item) for item in value]}
    if isinstance(value, (set, frozenset)):
        return {"$": "set", "v": [_encode(item) for item in value]}
    from .rare_values import encode_rare

    return encode_rare(value, _encode)


def _is_plain_key(key: object) -> bool:
    return type(key) is str and key != "$" and key != "__proto__" and not (key.isdigit() and key.isascii())


def decode(data: object) -> object:
    """Always a copy, so a task can change what it is given."""
    if isinstance(data, list):
        return [decode(item) if isinstance(item, (list, dict)) else item for item in data]
    if not isinstance(data, dict):
        return data
    tag = data.get("$")
    if tag is None:
        return {key: decode(item) for key, item in data.items()}
    if tag == "dict":
        return {_hashable(decode(key)): decode(item) for key, item in data["v"]}
    if tag == "tuple":
        return tuple(map(decode, data["v"]))
    if tag == "set":
        return {_hashable(decode(item)) for item in data["v"]}
    if tag == "int":
        return int(data["v"])
    if tag == "float":
        return float(data["v"])
    if tag in ("callable", "object", "stream"):
        from .arguments import build_argument

        return build_argument(data)
    from .rare_values import decode_rare

    return decode_rare(tag, data["v"], data.get("zone"))


def _hashable(value: object) -> object:
    if isinstance(value, set):
        return frozenset(value)
    return tuple(map(_hashable, value)) if isinstance(value, (list, tuple)) else value
