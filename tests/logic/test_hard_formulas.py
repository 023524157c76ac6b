"""Formulas that no tree can hold, and the limits on work."""

import csv
import itertools
from fractions import Fraction

import pytest

import logictree as lt
from logictree.audit.diff import compare as diff
from logictree.logic.core import compiled, sat
from tests.support.auditing import predicted
from tests.support.paths import DATA, case, needs_data, table

FALSE = lt.parse_rules("false")
PAIRS = range(1, 21)


def wide_row(a, b):
    return {f"a{index}": a for index in PAIRS} | {f"b{index}": b for index in PAIRS}


def pigeonhole(holes):
    """An unsatisfiable formula whose every resolution proof is exponential."""
    birds, nests = range(holes + 1), range(holes)
    somewhere = [" or ".join(f"p{bird}_{nest}" for nest in nests) for bird in birds]
    apart = [
        f"not p{one}_{nest} or not p{other}_{nest}"
        for nest in nests
        for one, other in itertools.combinations(birds, 2)
    ]
    return lt.parse_rules(" and ".join(f"({clause})" for clause in somewhere + apart))


def test_the_wide_formula_is_checked_verified_and_compared():
    wide = lt.parse_rules(case(18).read_text())
    negated = " or ".join(f"a{index} != on and b{index} != on" for index in PAIRS)
    assert lt.check(wide).ok
    assert lt.verify(wide, "outcome implies a7 = on or b7 = on").holds
    assert predicted(wide, lt.verify(wide, "outcome implies a7 = on").counterexample) is True
    assert lt.equivalent(wide, lt.parse_rules(f"not ({negated})"))
    (region,) = lt.diff(
        lt.parse_rules(f"not ({negated}) and " + " and ".join(f"a{i} = on" for i in PAIRS)), FALSE
    ).regions
    assert len(region.conditions) == 20


def test_the_wide_formula_is_counted():
    declared = "".join(f"attribute {name}: {{on, off}}\n" for name in wide_row(0, 0))
    found = lt.diff(lt.parse_rules(declared + case(18).read_text()), FALSE, max_regions=5)
    assert (found.share, found.complete) == (Fraction(3, 4) ** 20, False)


@pytest.mark.parametrize(
    ("a", "b", "reason", "changes"),
    [("on", "off", 20, 1), ("on", "on", 20, 2), ("off", "off", 2, 20)],
)
def test_the_wide_formula_is_explained(a, b, reason, changes):
    found = lt.explain(lt.parse_rules(case(18).read_text()), wide_row(a, b))
    assert (len(found.reason), len(found.changes), found.proven) == (reason, changes, True)


def cnf_formula(name):
    clauses = []
    for line in (DATA / "logic" / "cnf" / f"{name}.cnf").read_text().split("%")[0].splitlines():
        if line.strip() and line[0] not in "cp":
            clauses.append(
                " or ".join(f"x{word}".replace("x-", "not x") for word in line.split()[:-1])
            )
    return lt.parse_rules(" and ".join(f"({clause})" for clause in clauses))


@needs_data
@pytest.mark.parametrize("place", range(6))
def test_satlib_formulas_get_their_status_and_model_count(place):
    known = list(csv.DictReader((DATA / "logic/cnf/status.csv").read_text().splitlines()))[place]
    formula, unsatisfiable = cnf_formula(known["name"]), known["status"] == "UNSAT"
    assert [dead.kind for dead in lt.check(formula).dead] == ["impossible"] * unsatisfiable
    assert lt.verify(formula, "not outcome").holds == unsatisfiable
    assert lt.diff(formula, FALSE).share * 2 ** int(known["variables"]) == int(known["models"])


@needs_data
@pytest.mark.slow
def test_models_are_counted_without_listing_them():
    assert lt.diff(cnf_formula("uf50-01"), FALSE, max_regions=1).share * 2**50 == 24


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("name", ["adult", "letter"])
def test_a_large_tree_equals_its_rules(name):
    tree = lt.learn(table(name), prune="none")
    rules = lt.to_rules(tree, form="paths", use_else=False)
    assert lt.equivalent(tree, rules)
    assert lt.equivalent(rules, lt.to_rules(tree, form="paths"))
    assert lt.check(rules).ok


@pytest.mark.parametrize(
    "work",
    [
        lambda model, **limit: lt.check(model, **limit),
        lambda model, **limit: lt.equivalent(model, FALSE, **limit),
        lambda model, **limit: lt.diff(model, FALSE, **limit),
        lambda model, **limit: lt.verify(model, "not outcome", **limit),
        lambda model, **limit: lt.explain(model, {}, **limit),
    ],
)
@pytest.mark.slow
def test_a_hopeless_search_ends_at_its_time_limit(work):
    with pytest.raises(lt.LimitError, match=r"0.05 s .* time_limit"):
        work(pigeonhole(12), time_limit=0.05)


def test_a_share_that_runs_out_of_time_leaves_the_regions(monkeypatch):
    monkeypatch.setattr(diff, "STEP_SHARE", 0)
    found = lt.diff(lt.parse_rules("a and b"), FALSE)
    assert len(found.regions) == 1
    assert "time_limit" in str(found)
    with pytest.raises(lt.LimitError, match="Counting"):
        _ = found.share


@pytest.mark.parametrize(("module", "limit"), [(sat, "MAX_THRESHOLDS"), (compiled, "MAX_SIZE")])
def test_a_model_too_large_to_index_is_refused(monkeypatch, module, limit):
    tree = lt.parse("1 < x < 2 or x > 3")
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(lt.LimitError, match="limit"):
        lt.equivalent(tree, lt.parse_rules("x > 3"))


def test_a_claim_needs_neither_an_index_nor_every_leaf(monkeypatch):
    rules = lt.parse_rules(" or ".join(f"{2 * at} < x < {2 * at + 1}" for at in range(100)))
    tree = lt.learn(
        {"x": list(range(200)), "y": ["even", "odd"] * 100}, prune="none", numeric=["x"]
    )
    monkeypatch.setattr(compiled, "MAX_SIZE", 50)
    assert lt.verify(rules, "outcome implies x > 0").holds
    monkeypatch.setattr(compiled, "MAX_UNINDEXED", 50)
    assert lt.verify(tree, "x > 198.7 implies y = odd").holds
    assert 197.5 < lt.verify(tree, "x > 197.7 implies y = odd").counterexample["x"] <= 198.5
