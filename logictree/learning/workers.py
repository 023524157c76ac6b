"""Sharing out a loop among threads. Compiled kernels and numpy release the interpreter's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Result = TypeVar("_Result")

# Below this many steps, waking a thread costs more than it saves.
_STEPS_PER_PART = 80_000
_PARTS_PER_THREAD = 10


class Workers:
    """A pool whose threads start only when some work is large enough, and end with the pool."""

    def __init__(self, threads: int | None) -> None:
        self._threads = min(threads or os.cpu_count() or 1, 64)
        self._pool = ThreadPoolExecutor(self._threads)

    def share(self, work: Callable[[int, int], _Result], count: int, steps: int) -> list[_Result]:
        """Call `work(first, last)` on parts of `range(count)`, and give the results in order."""
        parts = min(count, steps // _STEPS_PER_PART, _PARTS_PER_THREAD * self._threads)
        if parts <= 1 or self._threads == 1:
            return [work(0, count)]
        # Each thread takes the next part when it is free, so one that wakes late holds up nobody.
        waiting, results = iter(range(parts)), {}

        def take_parts() -> None:
            for part in waiting:
                results[part] = work(count * part // parts, count * (part + 1) // parts)

        helpers = [self._pool.submit(take_parts) for _ in range(min(parts, self._threads) - 1)]
        take_parts()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results[part] for part in range(parts)]
