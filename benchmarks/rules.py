"""Shortest rules against Espresso and the exact minimum, trees to rules and back, and budgets."""

import statistics
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import logictree as lt
from benchmarks.harness import DATA, cpu_timed, print_table, timed
from tests.support.logic_benchmarks import cnf_formula, cover_rows, pla_formula
from tests.support.paths import REGRESSION_TABLES

LIMITS = (0, 3, 10)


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


def noisy_tree(
    leaves: int = 2000, target: Callable[[np.ndarray], np.ndarray] = lambda score: score > 0
) -> lt.Tree:
    """By default of just two classes, whose rules overlap far more than those of many."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(10, 10 * leaves)).round(3)
    columns = {f"x{at}": column for at, column in enumerate(x)}
    columns["y"] = target(x[0] + x[1] * x[2] + rng.normal(size=10 * leaves))
    return lt.learn(columns, prune="none", max_leaves=leaves)


def large_trees() -> Iterator[list[object]]:
    """The whole call of `to_rules` under each time limit, with the conditions that it leaves."""
    trees = {
        "noise, two classes": noisy_tree(10_000),
        "noise, 49 classes": noisy_tree(
            10_000,
            lambda score: (8 * score.clip(-3, 3)).astype(int).astype(str).astype(object) + "c",
        ),
        "noise, regression": noisy_tree(10_000, lambda score: score),
        "adult, unpruned": lt.learn(DATA / "tables" / "adult.csv", prune="none"),
    }
    for name, tree in trees.items():
        row: list[object] = [name, len(tree.leaves)]
        for limit in LIMITS:
            seconds, rules = cpu_timed(partial(lt.to_rules, tree, time_limit=limit))
            row += [seconds, conditions(rules)]
        assert lt.equivalent(tree, rules)
        assert not lt.check(rules).dead
        yield row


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
    by_limit = [each for limit in LIMITS for each in (f"CPU s, limit {limit}", "Conditions")]
    print_table(["Tree", "Leaves", *by_limit], large_trees())


if __name__ == "__main__":
    main()
