"""Optimal trees against pystreed on binary tables, then on raw tables, then smallest trees."""

import csv
import itertools
import warnings
from functools import partial

import numpy as np
import polars as pl
from pystreed import STreeDClassifier

import logictree as lt
from benchmarks.harness import DATA, ROOT, print_table, timed

RAW_TABLES = [("titanic", 3), ("credit-g", 2), ("credit-g", 3), ("diabetes", 3), ("car", 5)]
SMALLEST_TABLES = ["iris", "zoo", "monks-1", "penguins", "mushroom"]


def pystreed_errors(frame, depth):
    inputs, labels = frame[:, :-1].to_numpy(), frame[:, -1].to_numpy()
    seconds, fitted = timed(partial(STreeDClassifier(max_depth=depth).fit, inputs, labels))
    return seconds, int(np.sum(fitted.predict(inputs) != labels))


def against_pystreed():
    """Both get the table in memory, and run on one thread."""
    with open(DATA / "binary" / "optimal.csv") as file:
        optima = sorted(csv.DictReader(file), key=lambda row: row["depth"])
    for depth, rows in itertools.groupby(optima, key=lambda row: int(row["depth"])):
        ours = theirs = reached = tables = 0
        for row in rows:
            frame = pl.read_csv(DATA / "binary" / f"{row['name']}.csv")
            seconds, best = timed(partial(lt.optimal_tree, frame, max_depth=depth))
            peer_seconds, peer_errors = pystreed_errors(frame, depth)
            ours, theirs, tables = ours + seconds, theirs + peer_seconds, tables + 1
            reached += best.proven and best.errors == peer_errors == int(row["min_errors"])
        yield depth, f"{reached} of {tables}", ours, theirs, ours / theirs


def on_raw_tables():
    for name, depth in RAW_TABLES:
        path = DATA / "tables" / f"{name}.csv"
        greedy = lt.learn(path, splits="binary", prune="none", max_depth=depth)
        wrong = sum(
            greedy.nodes[leaf]["rows"] - max(greedy.nodes[leaf]["counts"]) for leaf in greedy.leaves
        )
        seconds, best = timed(partial(lt.optimal_tree, path, max_depth=depth, time_limit=15))
        yield name, depth, wrong, best.errors, best.proven, seconds


def multiplexer(selectors):
    terms = (
        [f"d{line}", *(f"{'' if line >> bit & 1 else 'not '}s{bit}" for bit in range(selectors))]
        for line in range(2**selectors)
    )
    return lt.parse_rules(" or ".join(" and ".join(term) for term in terms))


def smallest():
    sources = {
        "restaurant": ROOT / "examples" / "restaurant.csv",
        **{name: DATA / "tables" / f"{name}.csv" for name in SMALLEST_TABLES},
        "6-input multiplexer formula": multiplexer(2),
        "11-input multiplexer formula": multiplexer(3),
    }
    for name, source in sources.items():
        start = lt.smallest_tree(source, time_limit=0)
        seconds, best = timed(partial(lt.smallest_tree, source, time_limit=10))
        yield name, len(start.tree.leaves), len(best.tree.leaves), best.proven, seconds


def overruns():
    for name, depth in [("splice", 5), ("letter", 4), ("adult", 4)]:
        path = DATA / "tables" / f"{name}.csv"
        seconds, best = timed(partial(lt.optimal_tree, path, max_depth=depth, time_limit=3))
        yield name, depth, best.errors, seconds


def main():
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    for name in ("vote", "credit-g", "adult"):  # Compile or load the kernels.
        lt.optimal_tree(DATA / "tables" / f"{name}.csv", max_depth=2 - (name == "adult"))
    print_table(
        ["Depth", "Optima proven", "logictree (s)", "pystreed (s)", "Ratio"], against_pystreed()
    )
    print_table(["Table", "Depth", "Greedy errors", "Errors", "Proven", "Seconds"], on_raw_tables())
    print_table(["Smallest tree of", "Greedy leaves", "Leaves", "Proven", "Seconds"], smallest())
    print_table(["With a limit of 3 s", "Depth", "Errors", "Seconds"], overruns())


if __name__ == "__main__":
    main()
