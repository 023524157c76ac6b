"""How the learner's loops run: compiled or in numpy, and shared out among threads."""

import math
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from logictree.runtime.kernels import runner

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Below this many steps, waking a thread costs more than it saves.
_STEPS_PER_PART = 80_000
_PARTS_PER_THREAD = 10


class Workers:
    """A pool whose threads start only when some work is large enough, and end with the pool."""

    def __init__(self, threads: int | None, *, is_compiled: bool = False) -> None:
        self.is_compiled = is_compiled
        self._threads = min(threads or os.cpu_count() or 1, 64)
        self._pool = ThreadPoolExecutor(self._threads)

    def compiled(self, kernel: _Function) -> _Function:
        return runner(kernel, math.inf)

    def either(self, kernel: _Function, in_numpy: _Function) -> _Function:
        """The compiled kernel if this table repays compiling, or else its twin in numpy."""
        return self.compiled(kernel) if self.is_compiled else in_numpy

    def parallel_for(self, work: Callable[[int, int], None], count: int, steps: int) -> None:
        """Call `work(first, last)` on parts of `range(count)`. It should release the GIL."""
        parts = min(count, steps // _STEPS_PER_PART, _PARTS_PER_THREAD * self._threads)
        if parts <= 1 or self._threads == 1:
            work(0, count)
            return
        work(0, 0)  # No part should wait for the compiler, since none can be interrupted.
        # Each thread takes the next part when it is free, so one that wakes late holds up nobody.
        waiting = iter(range(parts))

        def take_parts() -> None:
            try:
                for part in waiting:
                    work(count * part // parts, count * (part + 1) // parts)
            finally:
                deque(waiting, maxlen=0)  # After an error, the other threads stop too.

        helpers = [self._pool.submit(take_parts) for _ in range(min(parts, self._threads) - 1)]
        take_parts()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
