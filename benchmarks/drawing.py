"""Seconds to draw trees of every size and shape with the default options."""

import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import logictree as lt
from benchmarks.harness import DATA, print_table, timed
from tests.drawing.specimens import fan, steps

SUFFIXES = ("svg", "png", "pdf", "dot", "html")


def trees() -> Iterator[tuple[str, lt.Tree]]:
    for name in ("restaurant", "soybean", "abalone", "letter", "adult"):
        yield f"{name}, unpruned", lt.learn(DATA / "tables" / f"{name}.csv", prune="none")
    yield "a chain", steps(1200, chain=True)
    values = [f"v{index}" for index in range(10_000)]
    yield "one wide split", fan(values, [f"c{index % 1000}" for index in range(len(values))])
    yield "the most nodes", steps(500_000)


def seconds(tree: lt.Tree, path: Path) -> float | str:
    try:
        return timed(partial(lt.draw, tree, path))[0]
    except lt.LimitError:
        return "refused"


def main() -> None:
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"tree.{suffix}") for suffix in SUFFIXES]
        print("The first row includes loading each format's libraries.\n")
        print_table(
            ["tree", "leaves", *(f"{suffix} (s)" for suffix in SUFFIXES)],
            (
                [name, f"{len(tree.leaves):,}", *(seconds(tree, path) for path in paths)]
                for name, tree in trees()
            ),
        )


if __name__ == "__main__":
    main()
