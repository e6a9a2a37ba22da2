"""Exceptions by which a task steers its own outcome."""


class SkipTask(Exception):
    """Ends the task as skipped."""


class SkipLane(SkipTask):
    """Skips the task and everything in its lane that has not started."""


class FailTask(Exception):
    """Fails the task with no retry."""


class SlowDown(Exception):
    """Pauses the task's rate limit, and starts the task again after `seconds` without using up a try."""

    def __init__(self, seconds: float) -> None:
        self.seconds = float(seconds)
        if not 0 <= self.seconds < float("inf"):
            raise ValueError(f"SlowDown needs a number of seconds, not {seconds!r}")
        super().__init__(self.seconds)


class TaskStopped(BaseException):
    """Raised inside a task that has timed out or been cancelled, shortly before it is killed."""
