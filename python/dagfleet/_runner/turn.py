"""One job's turn in this process."""

from __future__ import annotations

from .channel import serialise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .channel import Channel
    from .protocol import Job, Message, TaskInfo

# Room for the message around an output. The worker measures the output itself exactly.
ENVELOPE_BYTES = 4096


class Refusal(Exception):
    """A fault that the runner itself finds. Its message says it all, so it gets no traceback."""

    def __init__(self, message: str, missing: str | None = None, among: list[str] | None = None) -> None:
        super().__init__(message)
        self.missing = missing
        self.among = among


class Turn:
    def __init__(self, channel: Channel, task: TaskInfo, job: Job) -> None:
        self.channel = channel
        self.task = task
        self.job = job
        self.pid = 0
        self.threads_before = 0
        self.is_stopped = False
        self.kwargs: dict[str, object] = {}
        self.whole_context: dict[str, object] | None = None
        self._built: dict[str, object] = {}

    def ask(self, question: Message) -> object:
        return self.channel.ask(question)

    def within_limit(self, message: Message) -> bytes:
        payload = serialise(message)
        limit = self.task["outputBytes"]
        if len(payload) > limit + ENVELOPE_BYTES:
            size = f"The output is about {len(payload):,} bytes"
            raise Refusal(f"{size}, past the limit of {limit:,} (setting limits.output_bytes)")
        return payload

    def context_value(self, name: str) -> object:
        from .context import build

        name = "ti" if name == "task_instance" else name
        if name not in self._built:
            self._built[name] = build(name, self)
        return self._built[name]

    def supply(self, **values: object) -> None:
        """Puts these in the context, in place of what would be built."""
        self._built.update(values)
        self.whole_context = None

    def context(self) -> dict[str, object]:
        from .names import airflow_names, own_names

        if "run" not in self.task:
            raise RuntimeError("There is no context: this function was not called by a task")
        if self.whole_context is None:
            names = [*airflow_names(self), *own_names(self)]
            self.whole_context = {name: self.context_value(name) for name in names}
        self.whole_context.update(self.kwargs)
        return self.whole_context


running: Turn | None = None


def current() -> Turn:
    if running is None:
        raise RuntimeError("No dagfleet task is running in this process")
    return running
