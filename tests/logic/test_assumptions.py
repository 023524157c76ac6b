import random

import pytest

import logictree as lt
from tests.logic.test_minimise import every_term, least_size, size, small_model
from tests.support.brute_force import all_rows, holds, outcome_of
from tests.support.paths import RESTAURANT, needs_data, table
from tests.support.random_models import random_formula, random_schema, random_tree


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 150), marks=pytest.mark.slow)])
def test_rules_under_an_assumption_are_as_short_as_brute_force_finds(seeds):
    for seed in seeds:
        model = small_model(seed)
        assumed = random_formula(random.Random(seed), model.schema, 2)
        rows, first = all_rows(model.schema), model.schema.classes[seed % 2]
        given = [outcome_of(model, row) if holds(assumed, row) else None for row in rows]
        if not any(given):
            with pytest.raises(lt.LogicTreeError, match="No input meets"):
                lt.to_rules(model, assume=str(assumed))
            continue
        terms = list(every_term(model.schema, rows))
        masks = {
            outcome: sum(1 << at for at, each in enumerate(given) if each == outcome)
            for outcome in (None, *model.schema.classes)
        }
        least = {each: least_size(terms, masks[each], masks[None]) for each in model.schema.classes}
        for options in ({}, {"use_else": False}, {"outcome": first}):
            rules = lt.to_rules(model, assume=str(assumed), **options)
            assert rules.proven, seed
            for row, outcome in zip(rows, given, strict=True):
                assert outcome is None or outcome_of(rules, row) == outcome
            for outcome in set(least) - {rules.otherwise}:
                assert size(rules, outcome) == least[outcome], seed
            if rules.otherwise is not None:
                rivals = (least[each] for each in least if each != options.get("outcome"))
                assert least[rules.otherwise] == max(rivals)
            report = lt.check(rules)
            assert not report.conflicts
            assert not report.dead


def test_a_digit_of_five_or_more_in_binary_coded_decimal(tmp_path):
    """The textbook's answer is A + BC + BD, though the rules say nothing of 10 to 15."""
    digits = []
    for digit in range(10):
        tests = ("not " * (not digit & 8 >> at) + name for at, name in enumerate("ABCD"))
        digits.append(f"if {' and '.join(tests)} then {'high' if digit >= 5 else 'low'}")
    model, assume = lt.parse_rules("\n".join(digits)), "not (A and (B or C))"
    rules = lt.to_rules(model, outcome="high", assume=assume)
    assert sorted(str(rule.formula) for rule in rules.rules) == ["A", "B and C", "B and D"]
    for name in ("digits.json", "digits.rules"):
        lt.save(rules, tmp_path / name)
        assert str(lt.load(tmp_path / name)).startswith(
            f"# Assumes that every input meets: {assume}\n"
        )
    assert lt.to_rules(model, assume="not (A and B)").otherwise is None  # 10 and 11 are gaps.


def test_an_assumption_may_use_the_names_of_the_rules_and_span_lines():
    model = lt.parse_rules("let ADULT = 18\nlet grown = age >= ADULT\ngrown and member")
    rules = lt.to_rules(model, outcome=True, assume="member implies # by the statutes\n grown")
    assert [str(rule) for rule in lt.parse_rules(str(rules)).rules] == ["if member then true"]


@pytest.mark.parametrize("form", ["minimal", "paths"])
@pytest.mark.parametrize("data", [None, RESTAURANT])
def test_the_rules_of_an_outcome_come_first(form, data):
    tree = lt.learn(RESTAURANT, target="Price")
    for outcome in tree.schema.classes:
        rules = lt.to_rules(tree, form, True, outcome=outcome, data=data)
        leads = [rule.outcome == outcome for rule in rules.rules]
        assert leads[0]
        assert leads == sorted(leads, reverse=True)
        assert rules.otherwise not in (outcome, None)
        assert lt.equivalent(rules, tree)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "yes"}, "not an outcome"),
        ({"assume": "membr"}, "Did you mean member"),
        ({"assume": True}, "formula as text"),
        ({"assume": "member", "form": "paths"}, "cannot go with paths"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.to_rules(lt.parse("member"), **options)


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("steps", [0, 100, 400, 1600])
def test_no_rule_is_dead_wherever_the_budget_runs_out(steps, monkeypatch):
    monkeypatch.setattr("logictree.logic.minimise.budgets.STEPS_PER_SECOND", steps / 10)
    for seed in range(20):
        rng = random.Random(seed)
        tree = random_tree(rng, random_schema(rng, 4), 5)
        rules = lt.to_rules(tree)
        assert lt.equivalent(rules, tree)
        assert not lt.check(rules).dead


@needs_data
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
def test_no_rule_of_a_vast_tree_is_dead():
    rules = lt.to_rules(lt.learn(table("adult"), prune="none"))
    assert not lt.check(rules, time_limit=600).dead
