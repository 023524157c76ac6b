"""Seconds to draw trees of every size and shape with the default options, and one whole."""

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


def seconds(model: lt.Tree | lt.RuleSet, path: Path, **options: object) -> float | str:
    try:
        return timed(partial(lt.draw, model, path, **options))[0]
    except lt.LimitError:
        return "refused"


def special_pictures() -> Iterator[tuple[str, lt.Tree | lt.RuleSet, dict[str, object]]]:
    for count in (8, 30):
        formula = " xor ".join(f"x{index}" for index in range(count))
        yield f"xor of {count}, shared by default", lt.parse_rules(formula), {}
    adult = lt.learn(DATA / "tables" / "adult.csv", prune="none")
    yield f"adult, unpruned, all {len(adult):,} nodes", adult, {"depth": adult.depth}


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
        print_table(
            ["picture", "svg (s)"],
            ([name, seconds(model, paths[0], **how)] for name, model, how in special_pictures()),
        )


if __name__ == "__main__":
    main()
