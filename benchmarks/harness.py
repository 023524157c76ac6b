"""What the benchmarks share: where the data is, a timer, and a table printer."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("LOGICTREE_DATA", ROOT.parent / "shared" / "data"))


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The least wall-clock seconds over some runs, and the last result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


def cpu_timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """The processor seconds of one run, and its result."""
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(_cell, row)) + " |", flush=True)
    print()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    return str(value)
