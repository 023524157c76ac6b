"""What the searches for a best tree share: the clock, the memory limit and the result."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn, TypeVar

from logictree.model.errors import counted
from logictree.model.progress import progress
from logictree.model.tree import Tree

CACHE_BYTES = 512 * 2**20
"""About the most memory that a search keeps answers in."""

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
        self._seconds = float(seconds)
        self._next_tick = 0.0
        self._report: Callable[[float], None] = lambda done: None
        self.stopped_by: str | None = None
        """What cut the work short: "time", "memory" or "interrupt"."""

    def reserve_for_nodes(self, nodes: int) -> None:
        """Stop soon enough to make a Tree of so many nodes within the limit."""
        self._seconds -= nodes * _SECONDS_A_NODE

    def stop(self, cause: str) -> NoReturn:
        """Leave `running()` now."""
        self.stopped_by = cause
        raise _StoppedError

    @contextmanager
    def running(self) -> Iterator[None]:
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
            if spent >= self._seconds:
                self.stop("time")
            self._report(spent / self._seconds)
            self._next_tick = now + min(_TICK_SECONDS, self._seconds - spent)

    def wait_for(self, work: Callable[[], _Result]) -> _Result:
        """Do work that cannot look at the clock, such as compiling, on a thread of its own.

        If the time runs out the thread still ends its work, so the next search has the benefit.
        """
        outcome: Future[_Result] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=attempt).start()
        while not wait([outcome], timeout=_TICK_SECONDS).done:
            self.check()
        return outcome.result()
