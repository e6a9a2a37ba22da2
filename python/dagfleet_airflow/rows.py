"""Gives a key to each of the rows that a task returned."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Mapping
from itertools import product

from .compat import Context, Loose
from .context import scope_of
from .node import RUNNER, call_node
from .tagged import decode, encode


def lanes_from(source: Loose, rules: Context, context: Context) -> list[Context]:
    """`{key, row}` for each lane, with an `error` where the row is at fault."""
    if rules.get("crossProduct"):
        axes = [list(axis.items() if isinstance(axis, Mapping) else _items(axis)) for axis in source.values()]
        source = [dict(zip(source, values)) for values in product(*axes)]
    if rules.keys() & {"columns", "where", "spellings"}:
        checker = os.path.join(os.path.dirname(RUNNER), "rows.mjs#checkLanes")
        request = json.dumps({"source": encode(source), "rules": rules})
        return list(decode(json.loads(call_node(checker, [request], context, scope_of(context))[0])))
    column = rules.get("key")
    if isinstance(source, Mapping):
        column = column or "key"
        rows = [row if isinstance(row, Mapping) else {"value": row} for row in source.values()]
        source = [row if column in row else {column: key, **row} for key, row in zip(source, rows)]
    taken: set[str] = set()
    lanes = []
    for position, row in enumerate(_items(source)):
        lane = _keyed(row, position, column)
        label, count = lane["key"], 1
        while (identity := unicodedata.normalize("NFC", lane["key"].strip())) in taken:
            if column and "error" not in lane:
                raise ValueError(f'Two rows have the same key, "{label}"; keys must be unique')
            count += 1
            lane["key"] = f"{label}#{count}"
        taken.add(identity)
        lanes.append(lane)
    return lanes


def _items(source: Loose) -> list[Loose]:
    if isinstance(source, (list, tuple, set)):
        return list(source)
    raise TypeError(f"for_each needs a list or a mapping of rows, but got {type(source).__name__}")


def _keyed(row: Loose, position: int, column: str | None) -> Context:
    if column is None:
        return {"key": _label(row) or str(position), "row": row}
    cells = row.items() if isinstance(row, Mapping) else [(column, row)]
    row = {column if _loosely(name) == _loosely(column) else name: cell for name, cell in cells}
    if key := _label(row.get(column)):
        return {"key": key, "row": row}
    return {"key": f"#{position}", "row": row, "error": f'column "{column}" is the key, and needs a value'}


def _loosely(name: object) -> str:
    return re.sub(r"[\s_-]", "", str(name)).lower()


def _label(cell: Loose) -> str:
    """Empty for what cannot be a key."""
    if cell is None or isinstance(cell, (Mapping, list, tuple, set)) or not str(cell).strip():
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(cell.isoformat() if hasattr(cell, "isoformat") else cell)
