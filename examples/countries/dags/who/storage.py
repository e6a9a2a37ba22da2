"""Files in a local folder, or under s3://bucket/prefix."""

from __future__ import annotations

import os
from pathlib import Path

from who import s3

S3 = "s3://"


def read(folder: str, name: str) -> bytes:
    if folder.startswith(S3):
        return s3.request("GET", object_path(folder, name))
    return Path(folder, name).read_bytes()


def write(folder: str, name: str, data: bytes) -> None:
    if folder.startswith(S3):
        s3.request("PUT", object_path(folder, name), data)
        return
    # A reader never finds half a file.
    draft = Path(folder, f".{name}.{os.getpid()}")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(data)
    draft.replace(Path(folder, name))


def object_path(folder: str, name: str) -> str:
    return f"/{folder.removeprefix(S3).rstrip('/')}/{name}"
