"""Reading tables, against polars' own `read_csv`; and the memory of `predict` as files grow."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness import print_table, timed
from logictree.api.reading import read_examples

ROWS, COLUMNS = 1_000_000, 20
REPEATS = 3
RULES = "if x0 > 0 and x1 < 0.5 then high else low"
# A child inherits its parent's peak in getrusage, so the command reads its own from Linux.
MEASURED_COMMAND = """
import atexit, logictree.cli
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
logictree.cli.main()
"""


def numbers(decimals=None):
    random = np.random.default_rng(0)
    frame = pl.DataFrame({f"x{at}": random.normal(size=ROWS) for at in range(COLUMNS - 1)})
    frame = frame if decimals is None else frame.select(pl.all().round(decimals))
    return frame.with_columns(y=(pl.col("x0") + pl.col("x1") > 0).cast(pl.Int64))


def mixed():
    """Half numbers, half text, and a blank in one cell in fifty of each input."""
    random = np.random.default_rng(1)
    words = pl.Series([f"kind {letter}" for letter in "abcdefghijkl"])
    texts = {f"x{at}": words.gather(random.integers(12, size=ROWS)) for at in range(9, 19)}
    frame = numbers(4).with_columns(**texts)
    return frame.with_columns(
        frame[name].scatter(random.integers(ROWS, size=ROWS // 50), None)
        for name in frame.columns[:-1]
    )


def file_rows(folder):
    path = folder / "table.csv"
    forms = [
        ("numbers, full precision", numbers, {}, {}),
        ("numbers, 4 decimals", partial(numbers, 4), {}, {}),
        ("half text, with blanks", mixed, {}, {}),
        ("text in quotes", mixed, {"quote_style": "non_numeric"}, {}),
        (
            "semicolons, decimal commas",
            partial(numbers, 4),
            *[{"separator": ";", "decimal_comma": True}] * 2,
        ),
    ]
    for name, make, writing, reading in forms:
        make().write_csv(path, **writing)
        theirs, _ = timed(partial(pl.read_csv, path, **reading), REPEATS)
        ours, _ = timed(partial(read_examples, path), REPEATS)
        yield name, path.stat().st_size // 10**6, theirs, ours, ours / theirs


def frame_rows():
    for name, frame in (("numbers", numbers()), ("half text", mixed())):
        sources = [frame, frame.to_arrow(), pd.DataFrame(frame.to_dict(as_series=False))]
        yield name, *(1000 * timed(partial(read_examples, each), REPEATS)[0] for each in sources)


def predict_rows(folder):
    frame = numbers(4)
    for copies in (1, 4):
        for suffix in ("csv", "parquet"):
            path = folder / f"rows.{suffix}"
            getattr(pl.concat([frame] * copies), f"write_{suffix}")(path)
            command = [sys.executable, "-c", MEASURED_COMMAND, "predict", "-e", RULES, path]
            run = partial(subprocess.check_output, [*command, "-o", folder / "scored.csv"])
            seconds, kilobytes = timed(run)
            yield suffix, f"{ROWS * copies:,}", seconds, int(kilobytes) // 1000


def main():
    with tempfile.TemporaryDirectory() as folder:
        header = [f"CSV of {ROWS:,} × {COLUMNS}", "MB", "polars s", "logictree s", "ratio"]
        print_table(header, file_rows(Path(folder)))
        print_table(["dataframe", "polars ms", "Arrow ms", "pandas ms"], frame_rows())
        print_table(["predict", "rows", "seconds", "peak MB"], predict_rows(Path(folder)))


if __name__ == "__main__":
    main()
