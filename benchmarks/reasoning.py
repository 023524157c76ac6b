"""How long equivalent, diff, check, verify and explain take on large models.

Times are processor seconds, and include indexing the models, and a diff's regions and share.
Name some tables, such as `linked_ratios growth`, to measure just those.
"""

import random
import sys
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


def linked_policy(seed: int, edited: int = -1) -> Model:
    """50 rules in tiers, each on two or three of 5 ratios and the 6 columns that link them."""
    rng = random.Random(seed)
    columns = ["debt", "income", "loan", "price", "savings", "payment"]
    ratios = {
        "dti": "debt / income",
        "ltv": "loan / price",
        "lti": "loan / income",
        "reserves": "savings / payment",
        "pti": "payment / income",
    }
    lines = [f"attribute {name}: number from 0" for name in columns]
    lines += [f"let {name} = {ratio}" for name, ratio in ratios.items()]
    for at in range(50):
        names = [*rng.sample(list(ratios), 2), *rng.sample(columns, rng.randrange(2))]
        tests = []
        for name in names:
            bound = rng.randrange(1, 20) / 20 if name in ratios else rng.randrange(1, 20) * 5000
            tests.append(f"{name} {rng.choice(['<', '>'])} {bound}")
        outcome = rng.choice(["approve", "refer", "decline"])
        opening = "else if" if at else "if"
        lines.append(f"{opening} {' and '.join(tests)} then {'other' if at == edited else outcome}")
    return lt.parse_rules("\n".join([*lines, "else refer"]))


def linked_ratios() -> Iterator[Line]:
    """Policies whose proofs need z3. The first line includes importing it."""
    claim = "debt > income and loan > price and payment > income implies outcome != approve"
    for seed in range(3):
        old, new = linked_policy(seed), linked_policy(seed, edited=5)
        label = f"50 rules, 5 linked ratios, seed {seed}"
        yield measured(f"check: {label}", partial(lt.check, old), findings)
        yield measured("diff, with a rule edited", partial(lt.diff, old, new), summary)
        yield measured(
            "diff, with another policy", partial(lt.diff, old, linked_policy(seed + 9)), summary
        )
        yield measured("verify", partial(lt.verify, old, claim), lambda verdict: str(verdict.holds))


def decision_list(shape: str, rules: int) -> Model:
    """A long list of rules, as people keep them."""
    rng = random.Random(0)
    tests = {
        "a ladder of thresholds": lambda at: f"x < {10 * at}",
        "a code and an amount": lambda at: f"code = c{at} and amount > {10 * at}",
        "a flag of its own and an amount": lambda at: f"a{at} and amount > {at}",
        "5 random tests of 20 numbers": lambda _: " and ".join(
            f"x{at} {rng.choice('<>')} {rng.randrange(1, 10)}" for at in rng.sample(range(20), 5)
        ),
    }
    return in_tiers([], [(tests[shape](at), "pqr"[at % 3]) for at in range(rules)], 1, "else s")


def deep_formula(depth: int) -> Model:
    openings = (f"a{at} {'and' if at % 2 else 'or'} (" for at in range(depth))
    return lt.parse_rules("".join(openings) + "z" + ")" * depth)


def growth() -> Iterator[Line]:
    """The time of a job ten times the size, and its ratio to that of the small one."""
    shapes = [
        "a ladder of thresholds",
        "a code and an amount",
        "a flag of its own and an amount",
        "5 random tests of 20 numbers",
    ]
    jobs: list[tuple[str, Callable[[Model], object], Callable[[int], Model], int]] = [
        ("check: a formula 1,000 deep", lt.check, deep_formula, 100),
        *(
            (f"cases: 600 rules, {shape}", lt.cases, partial(decision_list, shape), 60)
            for shape in shapes
        ),
    ]
    for label, work, model, size in jobs:
        small, large = (
            min(cpu_timed(partial(work, model(each)))[0] for _ in range(3))
            for each in (size, 10 * size)
        )
        yield label, large, f"{large / small:.1f} times that of {size}"


def main() -> None:
    warnings.simplefilter("ignore", lt.LogicTreeWarning)
    for lines in (equivalences, diffs, checks, long_lists, explanations, linked_ratios, growth):
        if lines.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print_table(["Task", "CPU s", "Result"], lines())


if __name__ == "__main__":
    main()
