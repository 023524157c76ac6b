"""Budgets for exponential work, counted in steps so that every run stops at the same place."""

import math
import time


class OutOfBudgetError(Exception):
    """The work was abandoned. Callers turn this into a plainer result or a LimitError."""


class Budget:
    """Steps left to take, each a few operations of Python, with a clock as the backstop."""

    def __init__(self, steps: float, seconds: float = math.inf) -> None:
        self.steps = steps
        self.spent = 0.0
        self._deadline = time.thread_time() + seconds
        self._next_look = steps
        self._whole: Budget | None = None

    def share(self, fraction: float) -> "Budget":
        """A part of what is left; its steps are taken from this budget too."""
        part = Budget(self.steps * fraction)
        part._whole = self
        return part

    @property
    def is_late(self) -> bool:
        return time.thread_time() > self._deadline

    @property
    def is_spent(self) -> bool:
        return self.steps < 0 or self.is_late or (self._whole is not None and self._whole.is_spent)

    def spend(self, steps: float) -> None:
        if self._whole is not None:
            self._whole.spend(steps)
        self.steps -= steps
        self.spent += steps
        if self.steps < self._next_look:
            if self.steps < 0 or self.is_late:
                self._next_look = math.inf
                raise OutOfBudgetError
            self._next_look = max(self.steps - 20_000, 0)
