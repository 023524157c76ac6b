"""The budget of a search that can take exponential time."""

import time

from logictree.model.errors import LimitError

TIME_LIMIT = 60.0
STEP_SHARE = 1 / 6
"""Of the time limit, what a step may take whose result can be left out or left unproven."""


class OutOfTimeError(LimitError):
    """Told apart from other limits by searches that can give a partial result."""


class Deadline:
    """Some seconds from now, allowed for a task such as "Comparing the models"."""

    def __init__(self, task: str, seconds: float = TIME_LIMIT) -> None:
        self._task, self._seconds = task, seconds
        self._end = time.monotonic() + seconds

    def portion(self, fraction: float) -> "Deadline":
        """A deadline for one step, which may use just a fraction of the whole allowance."""
        step = Deadline(self._task, self._seconds)
        step._end = min(self._end, time.monotonic() + self._seconds * fraction)
        return step

    def error(self) -> OutOfTimeError:
        return OutOfTimeError(
            f"{self._task} needs more than the time limit of {self._seconds:g} s allows. "
            "Raise it with --time-limit (time_limit in Python)."
        )

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise self.error()
