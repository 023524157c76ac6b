"""Progress bars for long work. They show only on a terminal, and only once the work is slow."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 1.0
_showing = False


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Give a function that takes how much of `total` is done. Only the outermost bar shows."""
    global _showing
    if _showing or not sys.stderr.isatty():
        yield lambda done: None
        return
    started = time.monotonic()
    with ExitStack() as stack:
        bar = None

        def report(done: float) -> None:
            nonlocal bar
            if bar is None and time.monotonic() - started > _QUIET_SECONDS:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(description, total=total)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)

        _showing = True
        try:
            yield report
        finally:
            _showing = False
