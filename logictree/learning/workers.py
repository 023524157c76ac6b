"""Sharing out a loop among threads. Compiled kernels and numpy release the interpreter's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Result = TypeVar("_Result")

# Below this many steps, waking a thread costs more than it saves.
_STEPS_PER_THREAD = 40_000


class Workers:
    """A pool whose threads start only when some work is large enough, and end with the pool."""

    def __init__(self, threads: int | None) -> None:
        self._threads = min(threads or os.cpu_count() or 1, 64)
        self._pool = ThreadPoolExecutor(self._threads)

    def share(self, work: Callable[[int, int], _Result], count: int, steps: int) -> list[_Result]:
        """Call `work(first, last)` on parts of `range(count)`, and give the results in order."""
        parts = max(1, min(self._threads, count, steps // _STEPS_PER_THREAD))
        ends = [count * part // parts for part in range(parts + 1)]
        others = [self._pool.submit(work, ends[part], ends[part + 1]) for part in range(1, parts)]
        return [work(0, ends[1]), *(other.result() for other in others)]
