"""A runner's end of its four pipes."""

from __future__ import annotations

import _thread
import json
import os
import sys
from _json import encode_basestring, make_encoder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .protocol import Address, Job, Message, TaskInfo

ATOMIC_BYTES = 4096 if sys.platform == "linux" else 512
# `json.dumps` and `json.loads` wrap these in Python code that costs a fork more than a short task does.
_to_json = make_encoder(None, repr, encode_basestring, None, ":", ",", False, False, False)
_from_json = json.JSONDecoder().raw_decode


def serialise(message: Message) -> bytes:
    # The escape of a lone surrogate happens to be JSON's too.
    return "".join(_to_json(message, 0)).encode("utf-8", "backslashreplace")


def parse_job(line: bytes) -> Job:
    job: Job = _from_json(line.decode(), 1)[0][1]
    return job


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
        self._room = ATOMIC_BYTES - len(self._mark) - 2
        stdout = os.open(address["output"], os.O_WRONLY)
        os.dup2(stdout, 1)
        os.dup2(stdout, 2)
        os.close(stdout)

    def jobs(self) -> Iterator[tuple[TaskInfo, bytes]]:
        """Each job that is still ours to run, until the worker goes. `parse_job` reads the line."""
        tasks: dict[bytes, TaskInfo] = {}
        for line in self._jobs:
            if line[-1:] != b"\n":
                return
            slot = line[2 : line.index(b",")]
            if line[:1] == b"t":
                tasks[slot] = json.loads(line[1:])[1]
            elif self._take_ticket():
                yield tasks[slot], line
            else:
                self.send({"type": "passed"})

    def send(self, message: Message) -> None:
        self.send_bytes(serialise(message))

    def send_bytes(self, payload: bytes) -> None:
        if len(payload) <= self._room:
            self.write(self._mark + b"=" + payload + b"\n")
            return
        with self._lock, FileLock(self._lock_file):
            self.write(self.send_all_but_last(payload))

    def send_all_but_last(self, payload: bytes) -> bytes:
        """Gives the last frame, until which the worker does not act on the message."""
        last = (len(payload) - 1) // self._room * self._room
        for start in range(0, last, self._room):
            self.write(self._mark + (b"+" if start else b"<") + payload[start : start + self._room] + b"\n")
        return self._mark + (b">" if last else b"=") + payload[last:] + b"\n"

    def write(self, frame: bytes) -> None:
        os.write(self._output, frame)

    def ask(self, question: Message) -> object:
        question_id = os.urandom(8).hex()
        payload = serialise({"type": "ask", "id": question_id, "question": question})
        with self._lock, FileLock(self._lock_file):
            self.write(self.send_all_but_last(payload))
            # An answer to an asker that was cut short may still be in the pipe.
            expected = f'{{"id":"{question_id}"'.encode()
            line = next((line for line in self._answers if line.startswith(expected)), None)
        if line is None:
            os._exit(1)
        answer = json.loads(line)
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer.get("value")

    def _take_ticket(self) -> bool:
        try:
            return os.read(self._tickets, 1) != b""
        except BlockingIOError:
            return False


class FileLock:
    """A task's own forks share its pipes."""

    def __init__(self, path: str) -> None:
        self._fd = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)

    def __enter__(self) -> None:
        os.lockf(self._fd, os.F_LOCK, 0)

    def __exit__(self, *_: object) -> None:
        os.close(self._fd)
