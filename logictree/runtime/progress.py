"""Progress bars for long work. They show only on a terminal, and only once the work is slow."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr
from dataclasses import dataclass
from functools import partial
from typing import TextIO

_QUIET_SECONDS, _REFRESH_SECONDS = 1.0, 0.1


@dataclass(eq=False)
class _Step:
    description: str
    total: float | None
    done: float = 0


_steps: list[_Step] = []
"""The work under way, outermost first."""


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Give a function that takes how much of `total` is done. With no total, the bar pulses.

    One bar shows: that of the outermost step with a total, or else of the innermost.
    """
    if not (_steps or (sys.stderr and sys.stderr.isatty())):
        yield lambda done: None
        return
    with ExitStack() as stack:
        _steps.append(step := _Step(description, total))
        stack.callback(_steps.remove, step)
        if _steps == [step]:
            stack.enter_context(_display())
        yield partial(setattr, step, "done")


@contextmanager
def _display() -> Iterator[None]:
    """Draw on another thread, so that work which never reports shows too."""
    finished = threading.Event()
    thread = threading.Thread(target=_draw, args=(sys.stderr, finished), daemon=True)
    # Rich replaces sys.stderr, to print notes above the bar, and may put back a passing one.
    with redirect_stderr(sys.stderr):
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()


def _draw(terminal: TextIO, finished: threading.Event) -> None:
    if finished.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = [*Progress.get_default_columns()[:-1], TimeElapsedColumn()]
    console, shown = Console(file=terminal, soft_wrap=True), None
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False
    ) as bar:
        while not finished.is_set():
            steps = _steps.copy()
            step = next((each for each in steps if each.total is not None), steps[-1])
            if step is not shown:
                for task in bar.task_ids:
                    bar.remove_task(task)
                task, shown = bar.add_task(step.description, total=step.total), step
            bar.update(task, completed=step.done, refresh=True)
            finished.wait(_REFRESH_SECONDS)
