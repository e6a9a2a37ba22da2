"""A runner's end of its four pipes."""

from __future__ import annotations

import _thread
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .protocol import Address, Job, Message, TaskInfo

ATOMIC_BYTES = 4096 if sys.platform == "linux" else 512
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def serialise(message: Message) -> bytes:
    # The escape of a lone surrogate happens to be JSON's too.
    return _to_json(message).encode("utf-8", "backslashreplace")


class Channel:
    def __init__(self, address: Address) -> None:
        self._jobs = os.fdopen(os.open(address["jobs"], os.O_RDONLY), "rb")
        self._answers = os.fdopen(os.open(address["answers"], os.O_RDONLY), "rb")
        self._tickets = os.open(address["tickets"], os.O_RDONLY | os.O_NONBLOCK)
        # Apart from stdout, which a child process may switch to non-blocking.
        self._output = os.open(address["output"], os.O_WRONLY)
        self._lock_file = address["answers"] + ".lock"
        self._lock = _thread.RLock()
        self._mark = b"\x1e\x1f" + address["nonce"].encode()
        stdout = os.open(address["output"], os.O_WRONLY)
        os.dup2(stdout, 1)
        os.dup2(stdout, 2)
        os.close(stdout)

    def jobs(self) -> Iterator[tuple[TaskInfo, Job]]:
        """Each job that is still ours to run, until the worker goes."""
        tasks: dict[int, TaskInfo] = {}
        for line in self._jobs:
            if not line.endswith(b"\n"):
                return
            if line.startswith(b"t"):
                slot, tasks[slot] = json.loads(line[1:])
            elif self._take_ticket():
                slot, job = json.loads(line[1:].decode())
                yield tasks[slot], job
            else:
                self.send({"type": "passed"})

    def send(self, message: Message) -> None:
        self.send_bytes(serialise(message))

    def send_bytes(self, payload: bytes) -> None:
        room = ATOMIC_BYTES - len(self._mark) - 2
        if len(payload) <= room:
            os.write(self._output, self._mark + b"=" + payload + b"\n")
            return
        with self._lock, self._lock_processes():
            self._send_pieces(payload, room)

    def ask(self, question: Message) -> object:
        question_id = os.urandom(8).hex()
        payload = serialise({"type": "ask", "id": question_id, "question": question})
        with self._lock, self._lock_processes():
            self._send_pieces(payload, ATOMIC_BYTES - len(self._mark) - 2)
            # An answer to an asker that was cut short may still be in the pipe.
            expected = f'{{"id":"{question_id}"'.encode()
            line = next((line for line in self._answers if line.startswith(expected)), None)
        if line is None:
            os._exit(1)
        answer = json.loads(line)
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer.get("value")

    def _send_pieces(self, payload: bytes, room: int) -> None:
        for start in range(0, len(payload), room):
            is_last = start + room >= len(payload)
            flag = (b"=" if is_last else b"<") if start == 0 else (b">" if is_last else b"+")
            os.write(self._output, self._mark + flag + payload[start : start + room] + b"\n")

    def _lock_processes(self) -> FileLock:
        """A task's own forks share these pipes."""
        return FileLock(self._lock_file)

    def _take_ticket(self) -> bool:
        try:
            return os.read(self._tickets, 1) != b""
        except BlockingIOError:
            return False


class FileLock:
    def __init__(self, path: str) -> None:
        self._fd = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)

    def __enter__(self) -> None:
        os.lockf(self._fd, os.F_LOCK, 0)

    def __exit__(self, *_: object) -> None:
        os.close(self._fd)
