"""Shortest rules against Espresso and the exact minimum, and trees to rules and back."""

import statistics
import warnings
from collections.abc import Iterator

import numpy as np

import logictree as lt
from benchmarks.harness import DATA, print_table, timed
from tests.support.logic_benchmarks import cnf_formula, cover_rows, pla_formula
from tests.support.paths import REGRESSION_TABLES


def conditions(rules: lt.RuleSet) -> int:
    return sum(len(rule.conditions or ()) for rule in rules.rules)


def covers() -> Iterator[list[object]]:
    """The DNF of each Berkeley output. The time includes that of its complement."""
    for row in cover_rows(DATA / "logic"):
        text = pla_formula(DATA / "logic" / f"{row['name']}.pla", int(row["output"]))
        seconds, rules = timed(lambda text=text: lt.to_rules(lt.parse_rules(text), use_else=False))
        terms = [rule.conditions or () for rule in rules.rules if rule.outcome]
        yield [
            f"{row['name']} {row['output']}",
            f"{len(terms)} / {sum(map(len, terms))}",
            f"{row['exact_terms']} / {row['exact_literals']}",
            f"{row['espresso_terms']} / {row['espresso_literals']}",
            seconds,
        ]


def round_trip(name: str, tree: lt.Tree) -> list[object]:
    seconds, rules = timed(lambda: lt.to_rules(tree))
    parsing, back = timed(lambda: lt.parse(str(rules)))
    assert lt.equivalent(tree, back)
    ratios = [
        conditions(rules) / max(conditions(lt.to_rules(tree, "paths", use_else)), 1)
        for use_else in (False, True)
    ]
    leaves = len(tree.leaves)
    return [name, leaves, *ratios, rules.proven, seconds, len(back.leaves) / leaves, parsing]


def round_trips() -> Iterator[list[object]]:
    rows = []
    for path in sorted(DATA.glob("tables/*.csv")):
        if path.stem not in REGRESSION_TABLES:
            rows.append(round_trip(path.stem, lt.learn(path)))
            yield rows[-1]
    medians = [statistics.median(row[column] for row in rows) for column in (2, 3, 6)]
    yield ["median", "", *medians[:2], "", "", medians[2], ""]
    yield round_trip("noise, two classes", noisy_tree())


def noisy_tree() -> lt.Tree:
    """2,000 leaves of just two classes, which overlap far more than those of many."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(10, 20_000)).round(3)
    columns = {f"x{at}": column for at, column in enumerate(x)}
    columns["y"] = x[0] + x[1] * x[2] + rng.normal(size=20_000) > 0
    return lt.learn(columns, prune="none", max_leaves=2000)


def cnf_trees() -> Iterator[list[object]]:
    for path in sorted(DATA.glob("logic/cnf/*.cnf")):
        seconds, tree = timed(lambda path=path: lt.parse(cnf_formula(path)))
        yield [path.stem, len(tree.leaves), seconds]


def main() -> None:
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    print_table(["Function", "Terms / conditions", "Exact", "Espresso", "Seconds"], covers())
    print_table(
        [
            "Tree",
            "Leaves",
            "Conditions against paths",
            "Against paths with an else",
            "Proven",
            "Seconds",
            "Leaves parsed back, ratio",
            "Seconds to parse",
        ],
        round_trips(),
    )
    print_table(["CNF", "Leaves", "Seconds"], cnf_trees())


if __name__ == "__main__":
    main()
