"""Proofs of monotonicity, against a sweep along each attribute."""

import itertools
import json
import random

import pytest

import logictree as lt
from tests.support.auditing import answer, random_model
from tests.support.brute_force import CONFLICT, GAP, all_rows, outcome_of, telling_values
from tests.support.paths import case
from tests.support.random_models import random_outcome, random_rules, random_schema, random_tree


def scorer(model, rows, has_counts):
    """Each row's score, by its values; None at a gap or a conflict."""
    if has_counts:
        scores = lt.predict_proba(model, rows)[:, -1].tolist()
    else:
        outcomes, classes = [outcome_of(model, row) for row in rows], model.schema.classes
        scores = [
            None if each in (GAP, CONFLICT) else each == classes[-1] if classes else each
            for each in outcomes
        ]
    return dict(zip((tuple(row.values()) for row in rows), scores, strict=True))


@pytest.mark.parametrize("seed", range(90))
def test_the_proof_agrees_with_a_sweep(seed):
    rng = random.Random(seed)
    schema = random_schema(rng, size=rng.choice([2, 3]), classes=0 if seed % 4 == 0 else None)
    rows, has_counts = all_rows(schema), seed % 3 == 0 and not schema.is_regression
    if seed % 3 == 1:
        model = random_rules(rng, schema, rng.randint(1, 4), sound=seed % 5 > 0)
    else:
        model = random_tree(rng, schema, rng.randint(1, 3))
    if has_counts:
        model = lt.refit(model, [row | {"y": random_outcome(rng, schema)} for row in rows[::3]])
    scores = scorer(model, rows, has_counts)
    for (name, attribute), sign in itertools.product(schema.items(), (1, -1)):
        if attribute.kind == "category" and not attribute.ranked:
            continue
        values = [
            each for each in telling_values(attribute) if each not in (None, "something else")
        ]
        pairs = [
            [scores[tuple((row | {name: value}).values())] for value in neighbours]
            for row in rows
            if row[name] == values[0]
            for neighbours in itertools.pairwise(values)
        ]
        direction = {"increasing" if sign > 0 else "decreasing": name}
        verdict = lt.verify(model, positive=(schema.classes or [None])[-1], **direction)
        if any(None in pair for pair in pairs) and verdict.holds:
            assert len({tuple(pair) for pair in pairs if None in pair}) == 1  # Nothing changes.
            continue
        assert verdict.holds == all(None not in (a, b) and sign * (b - a) >= 0 for a, b in pairs)
        if not verdict.holds:
            low, high = verdict.counterexample
            assert low | {name: high[name]} == high
            assert attribute.point_of(low[name]) < attribute.point_of(high[name])
            a, b = scorer(model, [low, high], has_counts).values()
            assert None in (a, b) or sign * (b - a) < 0


def test_a_fall_is_found_where_no_label_changes():
    rows = {"debt": [1, 1, 1, 9, 9, 9, 9], "y": [0, 0, 1, 0, 0, 0, 1]}
    verdict = lt.verify(lt.learn(rows, prune="none"), increasing=["debt"])
    assert verdict.outcome == (1 / 3, 1 / 4)
    assert "the probability of 1 never falls as debt rises" in str(verdict)


def test_labels_that_go_against_their_probabilities_get_a_note():
    rules = lt.parse_rules("if debt > 5 then no else yes")
    verdict = lt.verify(lt.refit(rules, {"debt": [1, 9], "y": ["no", "yes"]}), increasing="debt")
    assert verdict.holds
    assert "does not follow" in str(verdict)


def test_ordered_classes_go_by_rank_and_scores_need_no_tree():
    terms = ", ".join(f"x{at} > 1" for at in range(25))
    rules = lt.parse_rules(
        f"target risk: {{low < mid < high}}\nlet n = count({terms})\n"
        "if n >= 20 then high else if n >= 10 and z < 3 then mid else low"
    )
    assert lt.verify(rules, increasing=["x0", "x24"], decreasing="z")
    assert lt.verify(rules, increasing="z").outcome == ("mid", "low")


def test_a_claim_and_a_direction_must_both_hold():
    rules = lt.parse_rules(
        "attribute idle: number\nattribute x: number\nif x > 1 then 2.5 else 1.5"
    )
    assert lt.verify(rules, "outcome > 1", increasing="x")
    assert not lt.verify(rules, "outcome > 2", increasing="x")
    assert not lt.verify(rules, "outcome > 1", decreasing="x")
    assert lt.verify(rules, increasing="idle").ok


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": True}, "goes with"),
        ({"increasing": "hue"}, "no order"),
        ({"increasing": "mas"}, "mass"),
        ({"increasing": [3]}, "names"),
        ({"increasing": "mass", "decreasing": ["mass"]}, "both"),
    ],
)
def test_what_cannot_be_claimed(options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.verify(lt.parse("hue = red and mass > 2"), **options)


def test_the_command(cli):
    model = "-e", "a > 1 and b < 2"
    assert cli("verify", *model, "--increasing", "a", "--decreasing", "b").code == 0
    done = cli("verify", *model, "--increasing", "a,b", "--json")
    low, high = json.loads(done.out)["counterexample"]
    assert (done.code, low["b"] < 2 <= high["b"]) == (1, True)


def test_classes_with_no_order_need_a_positive_one():
    rules = "if debt < 10 then high else if debt > 50 then medium else low"
    with pytest.raises(lt.LogicTreeError, match="have no order"):
        lt.verify(lt.parse(rules), increasing="debt")
    assert lt.verify(lt.parse(rules), increasing="debt", positive="medium")
    assert not lt.verify(lt.parse(rules), increasing="debt", positive="high")
    assert not lt.verify(lt.parse("target r: {low < medium < high}\n" + rules), increasing="debt")


def test_a_learned_tree_is_verified_for_its_own_positive_class():
    tree = lt.learn(case(49), positive="default", prune="none")
    assert "probability of default" in lt.verify(tree, increasing="debt").claim
    assert lt.verify(tree, increasing="debt")
    assert lt.verify(tree, decreasing="debt", positive="paid")
    assert not lt.verify(tree, increasing="debt", positive="paid")


def test_a_computed_attribute_cannot_change_by_itself():
    with pytest.raises(lt.LogicTreeError, match="Name debt or income"):
        lt.verify(lt.load(case(53)), independent="dti")


@pytest.mark.parametrize("seed", range(40))
def test_independence_agrees_with_a_sweep(seed):
    rng = random.Random(seed)
    schema = random_schema(rng, 2, classes=rng.choice([0, 2, 3]))
    model = random_model(rng, schema)
    for name, attribute in schema.items():
        values = telling_values(attribute)
        lines = ({answer(model, row | {name: at}) for at in values} for row in all_rows(schema))
        verdict = lt.verify(model, independent=[name])
        assert verdict.ok == all(len(outcomes) == 1 for outcomes in lines)
        if not verdict:
            one, other = verdict.counterexample
            assert one | {name: other[name]} == other
            assert (answer(model, one), answer(model, other)) == verdict.outcome
            assert verdict.outcome[0] != verdict.outcome[1]
