"""What the searches for a best tree share: the clock, the memory limit and the result."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn, TypeVar

from logictree.model.errors import LimitError, counted
from logictree.model.progress import progress
from logictree.model.tree import Tree

CACHE_BYTES = 512 * 2**20
"""About the most memory that a search keeps answers in."""

GRACE_SECONDS = 0.5
"""How long past the time limit a search waits for the tree that it starts from."""

_Result = TypeVar("_Result")
_TICK_SECONDS = 0.05
_SECONDS_A_NODE = 1e-5


@dataclass(frozen=True, repr=False)
class BestTree:
    """The best tree that a search found."""

    tree: Tree
    errors: int
    """How many rows of the table the tree gets wrong; 0 for the tree of a model."""
    proven: bool
    """Whether the search ruled out every better tree."""

    def __str__(self) -> str:
        size = counted(len(self.tree.leaves), "leaf", "leaves")
        verdict = "proven best" if self.proven else "not proven best"
        return f"{counted(self.errors, 'error')}, {size}, depth {self.tree.depth}: {verdict}"

    def __repr__(self) -> str:
        return f"<BestTree {self}>"


class _StoppedError(Exception):
    pass


class Clock:
    """Ends the work inside `running()` at the time limit or on Ctrl-C, and shows its progress."""

    def __init__(self, seconds: float) -> None:
        self._started = time.monotonic()
        self.seconds = self._stop_at = float(min(seconds, sys.float_info.max))
        self._next_tick = 0.0
        self._report: Callable[[float], None] = lambda done: None
        self.stopped_by: str | None = None
        """What cut the work short: "time", "memory" or "interrupt"."""

    def reserve_for_nodes(self, nodes: int) -> None:
        """Stop soon enough to make a Tree of so many nodes within the limit."""
        self.seconds -= nodes * _SECONDS_A_NODE

    def stop(self, cause: str) -> NoReturn:
        """Leave `running()` now."""
        self.stopped_by = cause
        raise _StoppedError

    @contextmanager
    def running(self, at_most: float = math.inf) -> Iterator[None]:
        """With `at_most`, stop that many seconds after the clock was made, if that is sooner."""
        self._stop_at, self._next_tick, self.stopped_by = min(self.seconds, at_most), 0.0, None
        try:
            with progress("Searching", total=1) as self._report:
                yield
        except _StoppedError:
            pass
        except KeyboardInterrupt:
            self.stopped_by = "interrupt"

    def check(self) -> None:
        """Leave `running()` if the time is up. Cheap enough to call at every step."""
        now = time.monotonic()
        if now >= self._next_tick:
            spent = now - self._started
            if spent >= self._stop_at:
                self.stop("time")
            self._report(spent / self.seconds)
            self._next_tick = now + min(_TICK_SECONDS, self._stop_at - spent)

    def wait_for(self, outcome: "Future[_Result]") -> _Result:
        """The result of background work, unless the time runs out first."""
        while not wait([outcome], timeout=_TICK_SECONDS).done:
            self.check()
        return outcome.result()

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._started + self.seconds - time.monotonic())


def too_late() -> LimitError:
    return LimitError(
        "The time limit came before any tree that fits was found. Raise time_limit (--time-limit)."
    )


def in_background(work: Callable[[], _Result]) -> "Future[_Result]":
    """Start work that cannot look at the clock, such as compiling.

    It goes on if the search ends first, so that the next search finds the kernels compiled.
    """
    worker = ThreadPoolExecutor(max_workers=1)
    outcome = worker.submit(work)
    worker.shutdown(wait=False)
    return outcome
