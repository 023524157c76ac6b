"""What a user waits for: the first run, Ctrl-C, `learn` with no options, and many classes."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
from sklearn.datasets import make_classification, make_friedman1, make_regression

import logictree as lt
from benchmarks.harness import print_table, timed
from benchmarks.learning import frame, sklearn_tree


def classes(rows, columns):
    options = {"n_informative": min(columns // 2, 10), "flip_y": 0.05, "random_state": 0}
    return frame(*make_classification(rows, columns, **options))


def numbers(rows, columns):
    return frame(*make_regression(rows, columns, n_informative=10, noise=10, random_state=0))


def friedman(rows, columns):
    return frame(*make_friedman1(rows, columns, noise=1, random_state=0))


def learning(table, folder):
    """A function that starts `logictree learn` on the table, at first with an empty cache."""
    table.to_csv(path := f"{folder}/table.csv", index=False)
    return partial(
        subprocess.Popen,
        [sys.executable, "-m", "logictree", "learn", path],
        env=os.environ | {"NUMBA_CACHE_DIR": f"{folder}/cache"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )


def first_run():
    def rows():
        for shape in [(300, 10), (1_000, 10), (10_000, 10), (10_000, 24), (100_000, 24)]:
            for make in (classes, numbers):
                with tempfile.TemporaryDirectory() as folder:
                    start = learning(make(*shape), folder)
                    first, later = (timed(lambda s=start: s().communicate())[0] for _ in range(2))
                yield "{}, {:,} × {}".format(make.__name__, *shape), first, later, first / later

    print_table(["`logictree learn`", "First run, s", "Later run, s", "Ratio"], rows())


def interrupt():
    def rows():
        for delay in (0.1, 0.7, 1.5, 2.5):
            with tempfile.TemporaryDirectory() as folder:
                process = learning(classes(100_000, 24), folder)()
                assert any(b"compiling" in line for line in process.stderr)
                time.sleep(delay)
                process.send_signal(signal.SIGINT)
                yield delay, timed(process.communicate)[0], process.returncode

    print_table(["Ctrl-C, s into compiling", "Exit after, s", "Code"], rows())


def default_run():
    def rows():
        for make in (classes, numbers, friedman):
            whole, is_regression = make(150_000, 24), make is not classes
            table, test = whole[:100_000], whole[100_000:]
            ours, tree = timed(partial(lt.learn, table, threads=1, unknown="default"), 3)
            theirs = timed(partial(sklearn_tree, table, regression=is_regression), 2)[0]
            yield make.__name__, ours, theirs, theirs / ours, error(tree, test), len(tree.leaves)

    def error(tree, test):
        answers = lt.predict(tree, test).astype(float) - test["y"]
        return f"{np.mean(answers**2) ** (0.5 if tree.schema.is_regression else 1):.4f}"

    header = ["logictree, s", "One scikit-learn fit, s", "Times as fast", "Error or RMSE", "Leaves"]
    print_table(["No options, 100,000 × 24", *header], rows())


def many_classes():
    """Each table is learned in a process of its own, so that its peak memory is its own."""

    def rows():
        for size in (20_000, 100_000):
            for labels in ("grid", "nearest"):
                command = [
                    sys.executable,
                    "-m",
                    "benchmarks.waiting",
                    "--measure",
                    labels,
                    str(size),
                ]
                yield (
                    f"{labels}, {size:,} × 6",
                    *subprocess.check_output(command, text=True).split(),
                )

    print_table(["1,000 classes", "Seconds", "Peak memory, MB", "Leaves"], rows())


def measure(labels, rows):
    """A class is a cell of a grid, or the nearest of some points. A tenth are then drawn anew."""
    rng = np.random.default_rng(0)
    inputs, centres = rng.random((rows, 6)), rng.random((1000, 6))
    if labels == "grid":
        answers = (inputs[:, :3] * 10).astype(int) @ [100, 10, 1]
    else:
        answers = np.array([((centres - row) ** 2).sum(axis=1).argmin() for row in inputs])
    answers = np.where(rng.random(rows) < 0.1, rng.integers(0, 1000, rows), answers)
    seconds, tree = timed(partial(lt.learn, frame(inputs, answers), task="classification"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(f"{seconds:.1f} {peak:.0f} {len(tree.leaves)}")


def main():
    for part in (first_run, interrupt, default_run, many_classes):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()


if __name__ == "__main__":
    measure(sys.argv[2], int(sys.argv[3])) if "--measure" in sys.argv else main()
