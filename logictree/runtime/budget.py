"""The budget of work that can take exponential time."""

import math
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from time import monotonic
from typing import NoReturn, TypeVar

from logictree.runtime.errors import LimitError
from logictree.runtime.phrases import Option, Phrase
from logictree.runtime.progress import progress

TIME_LIMIT = 60.0
STEP_SHARE = 1 / 6
"""The share of the time limit given to each optional step."""
CACHE_BYTES = 512 * 2**20
"""About the most memory that a search keeps answers in."""

_Result = TypeVar("_Result")
_STEPS_BETWEEN_CHECKS = 20_000
_TICK_SECONDS = 0.05
_show_progress: ContextVar[Callable[[], None] | None] = ContextVar("show_progress", default=None)
_in_force: "ContextVar[Budget | None]" = ContextVar("in_force", default=None)


class OutOfBudgetError(LimitError):
    """Told apart from other limits by searches that can give a partial result."""


class Budget:
    """Seconds, steps or both, allowed for a task such as "Comparing the models".

    A step is a few operations of Python. Counting them stops every run at the same place, and
    the seconds are then a backstop.
    """

    def __init__(
        self, seconds: float = math.inf, *, steps: float = math.inf, task: str = "The search"
    ) -> None:
        self.seconds, self.steps, self.spent = float(min(seconds, sys.float_info.max)), steps, 0.0
        self.stopped_by: str | None = None
        """What cut the work short: "time", "memory" or "interrupt"."""
        self._task = task
        self._started = monotonic()
        self._end = self._started + self.seconds
        self._next_check = 0.0
        self._pause_at = math.inf
        self._whole: Budget | None = None

    def share(self, fraction: float, task: str | None = None) -> "Budget":
        """A fraction of the steps that are left or, if none are counted, of the seconds."""
        if self.steps == math.inf:
            part = self.until(min(self._end, monotonic() + self.seconds * fraction) - self._started)
        else:
            part = self.until(self._end - self._started, steps=self.steps * fraction)
            part._whole = self
        part._task = task or self._task
        return part

    def until(self, seconds: float, *, steps: float = math.inf) -> "Budget":
        """A budget with steps of its own, which ends so many seconds after this one began."""
        part = Budget(self.seconds, steps=steps, task=self._task)
        part._started, part._end = self._started, self._started + seconds
        return part

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._end - monotonic())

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
        now = monotonic()
        if now >= self._end or now >= self._pause_at:
            self.stop("time")
        if show := _show_progress.get():
            show()

    def require(self, seconds: float) -> None:
        """Raise OutOfBudgetError unless so many seconds are left for work that cannot stop."""
        if seconds >= self.seconds_left:
            self.stop("time")

    def stop(self, cause: str) -> NoReturn:
        """Record why the work ends, and raise OutOfBudgetError."""
        self.stopped_by = cause
        raise self.error()

    def error(self) -> OutOfBudgetError:
        """The error that names the task and its time limit."""
        return OutOfBudgetError(
            f"{self._task} needs more than the time limit of {self.seconds:g} s allows.",
            Phrase("Raise it with {}.", Option("time_limit")),
        )

    @contextmanager
    def shown(self) -> Iterator["Budget"]:
        """A block in which this budget shows its progress, and is in force if it ends first."""
        token = _in_force.set(min(self, budget_in_force(), key=lambda each: each._end))
        try:
            with nullcontext() if _show_progress.get() else self._progress_bar():
                yield self
        finally:
            _in_force.reset(token)

    @contextmanager
    def _progress_bar(self) -> Iterator[None]:
        """Show in a terminal how much of this budget is used, whenever any budget is checked."""
        next_tick = 0.0

        def show() -> None:
            nonlocal next_tick
            if (now := monotonic()) >= next_tick:
                of_steps = self.spent / max(self.spent + self.steps, 1)
                report(max((now - self._started) / max(self.seconds, _TICK_SECONDS), of_steps))
                next_tick = now + _TICK_SECONDS

        with progress(self._task, total=1) as report:
            token = _show_progress.set(show)
            try:
                yield
            finally:
                _show_progress.reset(token)

    @contextmanager
    def running(self, at_most: float = math.inf) -> Iterator[None]:
        """Show a search's progress, and leave it quietly at the limit or on Ctrl-C.

        With `at_most`, the limit is that many seconds after the budget was made, if that is sooner.
        """
        self._pause_at, self.stopped_by = self._started + at_most, None
        try:
            with self.shown():
                yield
        except OutOfBudgetError:
            pass
        except KeyboardInterrupt:
            self.stopped_by = "interrupt"
        finally:
            self._pause_at = math.inf

    def reserve(self, seconds: float) -> None:
        """End the budget so many seconds sooner, to leave time for later work."""
        self._end -= seconds

    def wait_for(self, outcome: "Future[_Result]") -> _Result:
        """The result of background work, unless the time runs out first."""
        while not wait([outcome], timeout=_TICK_SECONDS).done:
            self.check()
        return outcome.result()


def budget_in_force() -> Budget:
    """The budget of the task under way, for work that is too deep inside it to be handed one."""
    return _in_force.get() or Budget()
