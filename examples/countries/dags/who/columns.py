"""Columns of a CSV file by name, however a spreadsheet has saved it."""

from __future__ import annotations

import codecs
import csv
import io
import re

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 20


def read_columns(data: bytes, file: str, names: list[str]) -> list[tuple[int, list[str]]]:
    """Each row's line number, and its cells in the order of `names`."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Only names have accents, and some published copies have already lost theirs.
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    wanted = [plain(name) for name in names]

    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        for row in reader:
            header = [plain(cell) for cell in row]
            if set(wanted) <= set(header):
                positions = [header.index(name) for name in wanted]
                rows = ((reader.line_num, cells) for cells in reader if "".join(cells).strip())
                return [(line, picked(cells, positions, header, f"{file}:{line}")) for line, cells in rows]
            if reader.line_num >= HEADER_WITHIN_LINES:
                break
    raise ValueError(f"{file} has no header with the columns {', '.join(names)}")


def plain(name: str) -> str:
    """Also drops a byte order mark that was encoded twice."""
    return re.sub("[^a-z]", "", name.lower())


def picked(cells: list[str], positions: list[int], header: list[str], place: str) -> list[str]:
    if len(cells) <= max(positions) or "".join(cells[len(header) :]).strip():
        raise ValueError(f"{place}: the row has {len(cells)} cells, but the header has {len(header)}")
    return [cells[position].strip() for position in positions]
