"""What a Python task can import from dagfleet."""

from dagfleet._connections import BaseHook, Connection
from dagfleet._public import PokeReturnValue, Variable, get_current_context
from dagfleet._signals import FailTask, SkipLane, SkipTask, SlowDown, TaskStopped

__all__ = [
    "BaseHook",
    "Connection",
    "FailTask",
    "PokeReturnValue",
    "SkipLane",
    "SkipTask",
    "SlowDown",
    "TaskStopped",
    "Variable",
    "get_current_context",
]
