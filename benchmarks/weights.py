"""The CPU time of learning with weights, against the same table without them."""

import sys
import time

import numpy as np

import logictree as lt
from benchmarks.harness import print_table

COMPILING_ROWS = 500_000


def least_cpu_time(table, repeats=5, **options):
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        lt.learn(table, threads=1, **options)
        seconds.append(time.process_time() - started)
    return min(seconds)


def cases(rows):
    """Each table with its options. The columns are ten numbers, or ten categories."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(10, rows))
    signal = numbers[0] + numbers[1] * numbers[2] + np.abs(numbers[3]) + rng.normal(size=rows) / 2
    inputs = {f"x{at}": column for at, column in enumerate(numbers)}
    letters = np.array(list("abcdefgh"))[(numbers * 2 + 4).clip(0, 7).astype(int)]
    categories = dict(zip(inputs, letters, strict=True))
    yield "Numbers, depth 10", inputs | {"y": signal > 1.5}, {"prune": "none", "max_depth": 10}
    yield "Numbers, full tree", inputs | {"y": signal > 1.5}, {"prune": "none"}
    yield "Categories, default", categories | {"y": signal > 1.5}, {}
    yield "Regression, depth 10", inputs | {"y": signal}, {"prune": "none", "max_depth": 10}


def main():
    rows, rng = int(sys.argv[1]) if sys.argv[1:] else 100_000, np.random.default_rng(1)
    kinds = {"Whole weights": rng.integers(1, 10, rows), "Random doubles": rng.lognormal(size=rows)}

    # A table this large has every kernel compiled, so that both sides are timed with them.
    for _, table, options in cases(COMPILING_ROWS):
        for weights in (None, np.arange(COMPILING_ROWS) % 9 + 1):
            lt.learn(table, weights=weights, **options)

    def lines():
        for name, table, options in cases(rows):
            plain = least_cpu_time(table, **options)
            weighted = (least_cpu_time(table, weights=each, **options) for each in kinds.values())
            yield name, plain, *(f"{seconds / plain:.2f}×" for seconds in weighted)

    print_table([f"{rows:,} rows", "Seconds without weights", *kinds], lines())


if __name__ == "__main__":
    main()
