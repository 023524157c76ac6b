import random

import pytest

import logictree as lt
from logictree.model.formula import Compound
from tests.support.auditing import answer, predicted, random_model, without_defaults
from tests.support.brute_force import all_rows, holds
from tests.support.random_models import random_condition, random_formula, random_schema

LOANS = "target decision: {accept, reject}\nif age >= 18 and job = paid then accept else reject"


@pytest.mark.parametrize("seed", range(100))
def test_verify_matches_enumeration(seed):
    rng = random.Random(seed)
    schema = without_defaults(random_schema(rng, 2, classes=rng.choice([0, 2, 3])))
    model, conclusion = random_model(rng, schema), random_condition(rng, schema.target)
    claim = Compound("implies", (random_formula(rng, schema, 2), conclusion))

    def fails(row):
        outcome = answer(model, row)
        if outcome is None:
            return holds(claim.operands[0], row) and not conclusion.is_full
        return not holds(claim, row | {"y": outcome})

    failing, verdict = list(filter(fails, all_rows(schema))), lt.verify(model, str(claim))
    assert verdict.holds == bool(verdict) == (not failing) == (verdict.counterexample is None)
    if failing:
        assert fails(verdict.counterexample)
        assert verdict.outcome == predicted(model, verdict.counterexample)
        assert (verdict.outcome is None) == all(answer(model, row) is None for row in failing)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("aeg < 18 implies decision = reject", "Did you mean age?"),
        ("age < 18 implies decision = rejekt", "Did you mean reject?"),
        ("job = payed implies decision = accept", "Did you mean paid?"),
        (True, "formula as text"),
    ],
)
def test_a_slip_in_the_claim_is_an_error(claim, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.verify(lt.parse_rules(LOANS), claim)


def test_a_gap_proves_nothing():
    verdict = lt.verify(
        lt.parse_rules("if age >= 18 then a\nif age < 5 then b"), "age < 18 -> outcome = b"
    )
    assert 5 <= verdict.counterexample["age"] < 18
    assert "gap or a conflict" in str(verdict)


def test_a_counterexample_has_no_needless_blank():
    text = "attribute a: number or missing\nattribute b: number or missing\na is missing or b > 1"
    row = lt.verify(lt.parse_rules(text), "not outcome").counterexample
    assert None not in row.values()


@pytest.mark.parametrize(
    ("scale", "bound", "is_noted"),
    [
        ("fraction", 50, True),
        ("fraction", 1, False),
        ("fraction", 0.5, False),
        ("points", 0.5, True),
        ("points", 1, False),
        ("points", 50, False),
    ],
)
def test_a_claim_in_the_other_scale_of_percentages_gets_a_note(scale, bound, is_noted):
    rules = lt.parse_rules(f"attribute rate: number read with percent {scale}\nrate > 0.4")
    verdict = lt.verify(rules, f"rate >= {bound} implies outcome")
    assert verdict.holds
    assert ("the scale of rate" in str(verdict)) == is_noted
