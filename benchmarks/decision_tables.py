"""How long it takes to load and check a decision table of 1,500 rows and 7 input columns.

Its rows part the inputs. A tenth are then widened into overlaps, and a tenth narrowed into gaps.
Then how loading grows with the width of a table of 20 rows.
"""

import random
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import logictree as lt
from benchmarks.harness import cpu_timed, print_table, timed

ROWS, NUMERIC, CATEGORICAL, VALUES, TOP = 1_500, 5, 2, 8, 1_000
Box = list[tuple[int, int]]
WHOLE: Box = [(0, TOP)] * NUMERIC + [(0, VALUES)] * CATEGORICAL


def partition(rng: random.Random) -> list[Box]:
    boxes = [WHOLE]
    while len(boxes) < ROWS:
        box, at = boxes.pop(0), rng.randrange(len(WHOLE))
        low, high = box[at]
        cut = rng.randrange(low + 1, high) if high - low > 1 else high
        parts = [part for part in ((low, cut), (cut, high)) if part[0] < part[1]]
        boxes += [[*box[:at], part, *box[at + 1 :]] for part in parts]
    return boxes


def cell(at: int, low: int, high: int) -> str:
    if (low, high) == WHOLE[at]:
        return "-"
    if at >= NUMERIC:
        return '"' + ", ".join(f"v{each}" for each in range(low, high)) + '"'
    return f"<{high}" if low == 0 else f">={low}" if high == TOP else f"[{low}..{high})"


def table_text(noise: float) -> str:
    rng = random.Random(0)
    lines = [",".join([*(f"x{at}" for at in range(len(WHOLE))), "grade"])]
    for box in partition(rng):
        at, draw = rng.randrange(NUMERIC), rng.random()
        low, high = box[at]
        if draw < 2 * noise and high - low > 1 and high < TOP:
            box[at] = low, high + (1 if draw < noise else -1)
        cells = (cell(at, *span) for at, span in enumerate(box))
        lines.append(",".join([*cells, rng.choice("ABCDEFG")]))
    return "\n".join(lines) + "\n"


def measurements(path: Path) -> Iterator[tuple[object, ...]]:
    for name, noise in (("sound", 0.0), ("with overlaps and gaps", 0.1)):
        path.write_text(table_text(noise))
        loading, rules = timed(partial(lt.load, path), 3)
        checking, report = timed(partial(lt.check, rules, max_findings=100_000), 3)
        command = [sys.executable, "-m", "logictree", "check", str(path)]
        whole, _ = timed(partial(subprocess.run, command, capture_output=True), 3)
        yield name, len(report.conflicts), len(report.gaps), loading, checking, whole


def wide_text(columns: int, cells: list[str]) -> str:
    rng = random.Random(0)
    lines = [[*(f"x{at}" for at in range(columns)), "grade"]]
    lines += [[*rng.choices(cells, k=columns), rng.choice("ABC")] for _ in range(20)]
    return "\n".join(map(",".join, lines)) + "\n"


def growth(path: Path) -> Iterator[tuple[object, ...]]:
    for cells in (["<5", ">=5", "-"], ["gold", "silver", "tin", "-"], ["<5", *"-" * 19]):
        seconds = []
        for columns in (60, 600):
            path.write_text(wide_text(columns, cells))
            seconds.append(min(cpu_timed(partial(lt.load, path))[0] for _ in range(3)))
        yield " ".join(dict.fromkeys(cells)), *seconds, seconds[1] / seconds[0]


def main() -> None:
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    header = ["Table", "Overlaps", "Gaps", "`load`, s", "`check`, s", "The command, s"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, measurements(Path(folder) / "table.csv"))
        header = ["Cells", "60 columns, s", "600 columns, s", "Ratio"]
        print_table(header, growth(Path(folder) / "wide.csv"))


if __name__ == "__main__":
    main()
