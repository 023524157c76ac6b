"""Verdicts on small random ensembles, against `predict` on every row."""

import random
from itertools import combinations

import pytest

import logictree as lt
from logictree.audit.ensembles import search
from logictree.model.ensemble import Ensemble
from tests.support.ensembles import LINKS, ROWS, VALUES, random_ensemble

SEEDS = [0, pytest.param(1, marks=pytest.mark.slow), pytest.param(2, marks=pytest.mark.slow)]
PREMISES = {
    "x > 1.5": lambda row: row["x"] is not None and row["x"] > 1.5,
    "x is missing and flag": lambda row: row["x"] is None and row["flag"],
    "hue = red or y < 0.5": lambda row: row["hue"] == "red" or row["y"] < 0.5,
    "(flag xor y > 1.5) and hue != blue and x < 0.5": lambda row: (
        row["flag"] != (row["y"] > 1.5) and row["hue"] != "blue" and row["x"] == 0
    ),
}


@pytest.fixture(params=SEEDS)
def models(request, monkeypatch):
    """Models of each kind. Climbing would find nearly every row, so mostly the solver must."""
    if request.param != 1:
        monkeypatch.setattr(search.Search, "climb", lambda *_: None)
    rng = random.Random(request.param)
    kinds = [*LINKS] * 5 if request.param else ["forest", "number"]
    return [random_ensemble(rng, kind) for kind in kinds]


def outcomes(model, rows=ROWS):
    return lt.predict(model, rows).tolist()


def neighbours(name):
    """The indices of each two rows that differ in just one attribute, the earlier value first."""
    others = [other for other in VALUES if other != name]
    keys = [[row[other] for other in others] for row in ROWS]
    return [(i, j) for i, j in combinations(range(len(ROWS)), 2) if keys[i] == keys[j]]


def test_claims(models):
    for model in models:
        given = outcomes(model)
        for premise, meets in PREMISES.items():
            met = [outcome for row, outcome in zip(ROWS, given, strict=True) if meets(row)]
            if model.schema.is_regression:
                claims = {f"outcome >= {min(met)!r}": True, f"outcome < {max(met)!r}": False}
            else:
                claims = {f"outcome != {each}": each not in met for each in model.schema.classes}
            for conclusion, holds in claims.items():
                verdict = lt.verify(model, f"({premise}) implies {conclusion}")
                assert verdict.holds == holds
                assert holds or outcomes(model, [verdict.counterexample]) == [verdict.outcome]


def test_monotonicity(models):
    def scores(model, rows):
        return (
            lt.predict_proba(model, rows)[:, -1] if model.schema.classes else outcomes(model, rows)
        )

    for model in models:
        given = scores(model, ROWS)
        options = {"positive": model.schema.classes[-1]} if model.schema.classes else {}
        for name, option, sign in [("x", "increasing", 1), ("y", "decreasing", -1)]:
            pairs = [(i, j) for i, j in neighbours(name) if ROWS[j][name] is not None]
            verdict = lt.verify(model, **{option: name}, **options)
            assert verdict.holds == all(sign * given[i] <= sign * given[j] for i, j in pairs)
            if not verdict.holds:
                low, high = verdict.counterexample
                assert low[name] < high[name]
                assert low | {name: 0} == high | {name: 0}
                before, after = scores(model, [low, high])
                assert sign * before > sign * after


def test_independence(models):
    for model in models:
        given = outcomes(model)
        for name in ("x", "hue", "flag"):
            verdict = lt.verify(model, independent=[name])
            assert verdict.holds == all(given[i] == given[j] for i, j in neighbours(name))
            if not verdict.holds:
                one, other = verdict.counterexample
                assert one | {name: 0} == other | {name: 0}
                assert len(set(outcomes(model, [one, other]))) == 2


def test_reasons_and_counterfactuals_are_the_smallest(models):
    for number, model in enumerate(models):
        given, at = outcomes(model), 17 * number % len(ROWS)
        found = lt.explain(model, ROWS[at])
        rivals = [row for row, outcome in zip(ROWS, given, strict=True) if outcome != given[at]]
        changes = [{name for name in VALUES if row[name] != ROWS[at][name]} for row in rivals]
        assert (found.outcome, found.proven) == (given[at], True)
        assert all(ROWS[at][name] in test for name, test in found.reason.items())
        assert not any(
            all(row[name] in test for name, test in found.reason.items()) for row in rivals
        )
        fewer = combinations(VALUES, len(found.reason) - 1) if found.reason else []
        assert all(any(each.isdisjoint(names) for each in changes) for names in fewer)
        assert len(found.changes) == min(map(len, changes), default=0)
        if rivals:
            assert outcomes(model, [found.counterfactual]) == [found.counterfactual_outcome]
            assert found.counterfactual_outcome != given[at]


def test_a_row_with_values_left_out(models):
    for model in (each for each in models if each.schema.classes):
        left_open = {
            outcome
            for row, outcome in zip(ROWS, outcomes(model), strict=True)
            if row["x"] == 1 and row["flag"]
        }
        assert set(lt.explain(model, {"x": 1, "flag": True}).possible) == left_open


def test_differences(models):
    for model in models:
        parts = model.schema, model.tests
        fewer = Ensemble(*parts, model.members[:-1], model.base, model.link)
        backwards = Ensemble(*parts, model.members[::-1], model.base, model.link)
        for other in (model, fewer, backwards, lt.to_tree(model), lt.to_tree(fewer)):
            changed = sum(a != b for a, b in zip(outcomes(model), outcomes(other), strict=True))
            found = lt.diff(model, other, ROWS)
            assert (bool(found.regions), found.changed) == (bool(changed), changed)
            for region in found.regions:
                given = [outcomes(each, [region.example])[0] for each in (model, other)]
                assert given == [region.before, region.after]
                assert region.before != region.after


def test_running_out_of_time_gives_no_verdict():
    model = random_ensemble(random.Random(0), "binary")
    with pytest.raises(lt.LimitError, match="time limit"):
        lt.verify(model, "outcome = yes", time_limit=0)
