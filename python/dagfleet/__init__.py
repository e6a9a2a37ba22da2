"""What a Python task can import from dagfleet."""

from dagfleet._public import PokeReturnValue, Variable, get_current_context
from dagfleet._signals import FailTask, SkipLane, SkipTask, SlowDown, TaskStopped

__all__ = [
    "FailTask",
    "PokeReturnValue",
    "SkipLane",
    "SkipTask",
    "SlowDown",
    "TaskStopped",
    "Variable",
    "get_current_context",
]
