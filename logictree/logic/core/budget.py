"""The budget of work that can take exponential time."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import NoReturn, TypeVar

from logictree.model.errors import LimitError
from logictree.model.progress import progress

TIME_LIMIT = 60.0
STEP_SHARE = 1 / 6
"""Of a proof's time limit, what a step may take whose result can be left out or left unproven."""
CACHE_BYTES = 512 * 2**20
"""About the most memory that a search keeps answers in."""

_Result = TypeVar("_Result")
_STEPS_BETWEEN_CHECKS = 20_000
_TICK_SECONDS = 0.05
_SECONDS_A_NODE = 1e-5


class OutOfBudgetError(LimitError):
    """Told apart from other limits by searches that can give a partial result."""


class Budget:
    """Seconds, steps or both, allowed for a task such as "Comparing the models".

    A step is a few operations of Python. Counting them stops every run at the same place, and
    the seconds are then processor time, as a backstop.
    """

    def __init__(
        self, seconds: float = math.inf, *, steps: float = math.inf, task: str = "The search"
    ) -> None:
        self.seconds, self.steps, self.spent = float(min(seconds, sys.float_info.max)), steps, 0.0
        self.stopped_by: str | None = None
        """What cut the work short: "time", "memory" or "interrupt"."""
        self._task = task
        self._now = time.monotonic if steps == math.inf else time.thread_time
        self._started = self._now()
        self._end = self._started + self.seconds
        self._next_check = 0.0
        self._pause_at, self._next_tick = math.inf, 0.0
        self._report: Callable[[float], None] | None = None
        self._whole: Budget | None = None

    def share(self, fraction: float) -> "Budget":
        """A fraction of the steps that are left or, if none are counted, of the seconds."""
        if self._now is time.monotonic:
            part = Budget(self.seconds, task=self._task)
            part._end = min(self._end, part._started + self.seconds * fraction)
        else:
            part = Budget(steps=self.steps * fraction)
            part._whole = self
        return part

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._end - self._now())

    @property
    def is_spent(self) -> bool:
        is_over = self.steps < 0 or not self.seconds_left
        return is_over or (self._whole is not None and self._whole.is_spent)

    def spend(self, steps: float) -> None:
        """Count some steps, and raise OutOfBudgetError if the steps or the seconds are used up."""
        if self._whole is not None:
            self._whole.spend(steps)
        self.steps -= steps
        self.spent += steps
        if self.spent > self._next_check:
            if self.steps < 0:
                self.stop("time")
            self.check()
            self._next_check = self.spent + min(self.steps, _STEPS_BETWEEN_CHECKS)

    def check(self) -> None:
        """Raise OutOfBudgetError if the seconds are used up."""
        now = self._now()
        if now >= self._end or now >= self._pause_at:
            self.stop("time")
        if self._report and now >= self._next_tick:
            self._report((now - self._started) / self.seconds)
            self._next_tick = now + _TICK_SECONDS

    def stop(self, cause: str) -> NoReturn:
        self.stopped_by = cause
        raise OutOfBudgetError(
            f"{self._task} needs more than the time limit of {self.seconds:g} s allows. "
            "Raise it with --time-limit (time_limit in Python)."
        )

    @contextmanager
    def running(self, at_most: float = math.inf) -> Iterator[None]:
        """Show a search's progress, and leave it quietly at the limit or on Ctrl-C.

        With `at_most`, the limit is that many seconds after the budget was made, if that is sooner.
        """
        self._pause_at, self.stopped_by = self._started + at_most, None
        try:
            with progress("Searching", total=1) as self._report:
                yield
        except OutOfBudgetError:
            pass
        except KeyboardInterrupt:
            self.stopped_by = "interrupt"
        finally:
            self._pause_at = math.inf

    def reserve_for_nodes(self, nodes: int) -> None:
        """Stop soon enough to make a Tree of so many nodes within the limit."""
        self._end -= nodes * _SECONDS_A_NODE

    def wait_for(self, outcome: "Future[_Result]") -> _Result:
        """The result of background work, unless the time runs out first."""
        while not wait([outcome], timeout=_TICK_SECONDS).done:
            self.check()
        return outcome.result()
