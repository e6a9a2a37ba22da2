"""Files in a local folder, or under s3://bucket/prefix."""

from __future__ import annotations

import os
import re
from pathlib import Path

from who import s3

S3 = re.compile(r"s3[an]?://([^/]+)/*(.*)", re.IGNORECASE)


def read(folder: str, name: str) -> bytes:
    if place := in_s3(folder, name):
        return s3.read(*place)
    return Path(folder, name).read_bytes()


def write(folder: str, name: str, data: bytes) -> None:
    if place := in_s3(folder, name):
        s3.write(*place, data)
        return
    # A reader never finds half a file.
    draft = Path(folder, f".{name}.{os.getpid()}")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(data)
    draft.replace(Path(folder, name))


def in_s3(folder: str, name: str) -> tuple[str, str] | None:
    """The bucket and the key."""
    match = S3.fullmatch(f"{folder.strip().rstrip('/')}/{name}")
    return (match[1], match[2]) if match else None
