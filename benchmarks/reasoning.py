"""How long equivalent, diff, check, verify and explain take on large models.

Times are processor seconds, and include indexing the models, and a diff's regions and share.
"""

import random
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

import logictree as lt
from benchmarks.harness import DATA, cpu_timed, print_table
from logictree.model.tree import Model

Line = tuple[str, float, str]
Clause = tuple[str, str]


def random_table(seed: int, rows: int, columns: int, values: int | None) -> dict[str, np.ndarray]:
    """A noisy concept over numbers, or over categories of so many values."""
    rng = np.random.default_rng(seed)
    cells = rng.random((columns, rows))
    score = cells[:8].sum(axis=0) + rng.normal(0, 0.7, rows)
    if values:
        cells = np.array(list("abcdefgh"))[(cells * values).astype(int)]
    return {f"x{i}": each for i, each in enumerate(cells)} | {"y": np.where(score > 4, "yes", "no")}


def grown(table: dict[str, np.ndarray], leaves: int) -> lt.Tree:
    return lt.learn(table, prune="none", splits="binary", max_leaves=leaves, threads=1)


def random_conjunctions(
    count: int, conditions: int, booleans: bool
) -> tuple[list[str], list[Clause]]:
    """Declarations and rules, over 40 booleans or else over 20 categories and 20 integers."""
    rng = random.Random(0)

    def test(place: int) -> str:
        if booleans:
            return f"{rng.choice(['', 'not '])}x{place}"
        if place < 20:
            return f"x{place} = {rng.choice('abcd')}"
        return f"x{place} {rng.choice('<>')} {rng.randint(10, 90)}"

    kinds = ["boolean"] * 40 if booleans else ["{a, b, c, d}"] * 20 + ["integer from 0 to 99"] * 20
    return [f"attribute x{place}: {kind}" for place, kind in enumerate(kinds)], [
        (" and ".join(map(test, rng.sample(range(40), conditions))), rng.choice("pqr"))
        for _ in range(count)
    ]


def in_tiers(declarations: list[str], rules: list[Clause], size: int, last: str = "") -> lt.RuleSet:
    lines = (
        f"{'else ' * (at > 0 and at % size == 0)}if {formula} then {outcome}"
        for at, (formula, outcome) in enumerate(rules)
    )
    return lt.parse_rules("\n".join([*declarations, *lines, last]))


def measured(task: str, work: Callable[[], object], shown: Callable[..., str] = str) -> Line:
    seconds, result = cpu_timed(work)
    return task, seconds, shown(result)


def equivalences() -> Iterator[Line]:
    chain = {"x": np.arange(1200.0), "y": np.array(["even", "odd"] * 600)}
    tables = {name: DATA / "tables" / f"{name}.csv" for name in ("adult", "letter")}
    for name, table in (tables | {"chain": chain}).items():
        tree = lt.learn(table, prune="none", threads=1)
        label = f"{name}, {len(tree.leaves):,} leaves, depth {tree.depth:,}"
        paths, minimal = (lt.to_rules(tree, form=form) for form in ("paths", "minimal"))
        for what, a, b in [
            ("tree and path rules", tree, paths),
            ("tree and minimal rules", tree, minimal),
            ("path and minimal rules", paths, minimal),
        ]:
            yield measured(f"equivalent: {label}: {what}", partial(lt.equivalent, a, b))
        yield measured(f"check: {label}: minimal rules", partial(lt.check, minimal), findings)


def summary(found: object) -> str:
    return next(line for line in str(found).splitlines() if line.startswith("The models"))


def diffs() -> Iterator[Line]:
    for kind, columns, values in [
        ("numbers", 20, None),
        ("two-valued", 40, 2),
        ("four-valued", 60, 4),
    ]:
        tables = [random_table(seed, 30_000, columns, values) for seed in (1, 2)]
        a, b = (grown(table, 2000) for table in tables)
        label = f"diff: {len(a.leaves):,} and {len(b.leaves):,} leaves, {columns} {kind} attributes"
        yield measured(label, partial(lt.diff, a, b), summary)
        yield measured("the same, with 30,000 rows", partial(lt.diff, a, b, tables[0]), summary)
        if values is None:
            yield measured(
                "the same, 5,000 regions", partial(lt.diff, a, b, max_regions=5000), summary
            )
            claim = "x0 > 0.9 implies y = yes"
            yield measured(f"verify: {claim}", partial(lt.verify, a, claim), lambda v: str(v.holds))


def findings(report: object) -> str:
    return str(report).splitlines()[-1]


def checks() -> Iterator[Line]:
    for booleans, tiers, conditions in product([False, True], [1, 10, 500], [2, 3, 4, 8]):
        kind = "boolean" if booleans else "mixed"
        label = f"check: 500 rules, 40 {kind} attributes, {conditions} to a rule, tiers: {tiers}"
        rules = in_tiers(*random_conjunctions(500, conditions, booleans), 500 // tiers)
        yield measured(label, partial(lt.check, rules), findings)


def long_lists() -> Iterator[Line]:
    """`else if` lists of 10,000 rules, against a copy in which one has another outcome."""
    paths = lt.to_rules(grown(random_table(1, 100_000, 20, None), 10_000), "paths").rules
    shapes = {
        "a ladder of thresholds": ([], [(f"x < {at}", "pqr"[at % 3]) for at in range(10_000)]),
        "a tree's paths": ([], [(str(rule.formula), str(rule.outcome)) for rule in paths]),
        "random, 8 to a rule": random_conjunctions(10_000, 8, booleans=False),
        "random, 4 to a rule": random_conjunctions(10_000, 4, booleans=False),
    }
    for name, (declarations, rules) in shapes.items():
        seconds, old = cpu_timed(partial(in_tiers, declarations, rules, 1, "else r"))
        yield f"parse: {len(rules):,} rules, {name}", seconds, ""
        for at in (500, 5000):
            edited = [*rules[:at], (rules[at][0], "other"), *rules[at + 1 :]]
            new = in_tiers(declarations, edited, 1, "else r")
            yield measured(f"diff, with rule {at:,} edited", partial(lt.diff, old, new), summary)
        yield measured("check", partial(lt.check, old), findings)


def explanations() -> Iterator[Line]:
    def explain_all(model: Model, rows: list[dict[str, object]]) -> int:
        return sum(lt.explain(model, row).proven for row in rows)

    for kind, columns, values in [("numbers", 20, None), ("two-valued", 40, 2)]:
        table = random_table(3, 5000, columns, values)
        rows = [{name: cells[at].item() for name, cells in table.items()} for at in range(200)]
        tree = grown(table, 100)
        for form, model in [("tree", tree), ("rules", lt.to_rules(tree))]:
            seconds, proven = cpu_timed(partial(explain_all, model, rows))
            label = f"explain, a row: 100-leaf {form}, {columns} {kind} attributes"
            yield label, seconds / len(rows), f"{proven} of {len(rows)} proven smallest"


def main() -> None:
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    for lines in (equivalences, diffs, checks, long_lists, explanations):
        print_table(["Task", "CPU s", "Result"], lines())


if __name__ == "__main__":
    main()
