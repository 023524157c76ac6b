import random
from dataclasses import replace

import pytest
from scipy.stats import beta

import logictree as lt
from logictree.model.formula import all_of
from logictree.study.prune_rules import pessimistic_error
from tests.support.brute_force import outcome_of

TRUTH = """
attribute a: boolean
attribute b: boolean
attribute c: boolean
attribute d: boolean
attribute e: {p, q, r} or missing
if a and b then red
else if e = p then green
else blue
"""


def noisy_rows(seed, count=600):
    rng, rows = random.Random(seed), lt.sample(lt.parse_rules(TRUTH), count, seed=seed)
    for row in rng.sample(rows, count // 10):
        row["outcome"] = rng.choice(["red", "green", "blue"])
    return rows


def wrong(model, rows):
    return sum(outcome_of(model, row) != row["outcome"] for row in rows)


@pytest.mark.parametrize("as_rules", [False, True])
def test_pruning_finds_the_rules_behind_noise(as_rules):
    rows = [row | {"noise": float(at * 37 % 101)} for at, row in enumerate(noisy_rows(0))]
    tree = lt.learn(rows, target="outcome", prune="none")
    pruned = lt.prune_rules(lt.to_rules(tree, time_limit=0) if as_rules else tree, rows)
    fresh = [
        row | {"noise": float(at % 101)}
        for at, row in enumerate(lt.sample(lt.parse_rules(TRUTH), 500, seed=9))
    ]
    assert wrong(pruned, fresh) < 15 < wrong(tree, fresh)
    assert sum(len(rule.conditions) for rule in pruned.rules) < 15 < len(tree.leaves)
    changed = sum(outcome_of(pruned, row) != outcome_of(tree, row) for row in rows)
    assert f"outcome of {changed} of 600 rows" in str(pruned).splitlines()[0]
    assert f"get {wrong(pruned, rows)} wrong, and the model {wrong(tree, rows)}." in pruned.comment
    assert lt.check(lt.parse_rules(str(pruned)))


@pytest.mark.parametrize("seed", range(4))
def test_each_condition_that_stays_gets_more_than_one_row_right(seed):
    rows = noisy_rows(seed, 100)
    pruned = lt.prune_rules(lt.learn(rows, prune="none"), rows)
    errors = wrong(pruned, rows)
    for at, rule in enumerate(pruned.rules):
        before, after, tests = pruned.rules[:at], pruned.rules[at + 1 :], rule.conditions
        assert wrong(replace(pruned, rules=before + after), rows) > errors + len(tests)
        for test in tests:
            shorter = replace(rule, formula=all_of(each for each in tests if each != test))
            assert wrong(replace(pruned, rules=(*before, shorter, *after)), rows) > errors + 1


def test_pessimistic_error_is_near_the_exact_binomial_limit():
    for rows, errors in [(6, 0), (16, 1), (100, 10), (1000, 400)]:
        exact = beta.ppf(0.75, errors + 1, rows - errors)
        assert pessimistic_error(rows, errors) == pytest.approx(exact, abs=0.005)


def test_rules_need_no_tree_to_be_pruned():
    wide = lt.parse_rules(" and ".join(f"(a{i} or b{i})" for i in range(20)))
    names = list(wide.schema)
    rows = [
        dict.fromkeys(names, True) | {"a0": at > 9, "b0": False, "outcome": at > 9}
        for at in range(30)
    ]
    assert [str(rule) for rule in lt.prune_rules(wide, rows).rules] == ["if not a0 then false"]


def test_refusals():
    with pytest.raises(lt.LogicTreeError, match="predicts numbers"):
        lt.prune_rules(lt.parse("if a then 1.5 else 2.5"), {"a": [True], "outcome": [1.5]})
    with pytest.raises(lt.LogicTreeError, match="No row has one of the model's classes"):
        lt.prune_rules(lt.parse("if a then x else y"), {"a": [True], "outcome": ["z"]})
