import itertools
import random
from datetime import date

import pandas as pd
import pytest

import logictree as lt
from logictree.logic.core.hitting_sets import smallest_subset
from logictree.runtime.budget import Budget
from tests.support.auditing import answer, passes, predicted, random_model
from tests.support.brute_force import all_rows, holds, telling_values
from tests.support.paths import RESTAURANT, case
from tests.support.random_models import random_outcome, random_schema


def subsets(names):
    return (set(c) for size in range(len(names) + 1) for c in itertools.combinations(names, size))


@pytest.mark.parametrize("seed", range(100))
def test_explain_matches_enumeration(seed):
    rng, finite = random.Random(seed), seed % 2 == 0
    schema = random_schema(rng, 4 if finite else 2, finite=finite, classes=rng.choice([0, 2, 3]))
    model = random_model(rng, schema)
    answers = [(row, answer(model, row)) for row in all_rows(schema)]
    row = {name: value for name, value in rng.choice(answers)[0].items() if rng.random() < 0.85}
    to, keep = rng.choice([None, random_outcome(rng, schema)]), list(row)[: rng.choice([0, 0, 1])]

    def outcomes(names):
        return {given for other, given in answers if all(other[n] == row[n] for n in names)}

    if outcomes(row) == {None}:
        with pytest.raises(lt.LogicTreeError, match="gap or a conflict"):
            lt.explain(model, row)
        return
    found = lt.explain(model, row, to=to, keep=keep)
    assert found.proven
    assert set(found.possible) == outcomes(row)
    if found.settled:
        assert passes(found.reason.values(), row)
        assert len(found.reason) == len(next(s for s in subsets(row) if len(outcomes(s)) == 1))
        for other, given in answers:
            assert given == found.outcome or not passes(found.reason.values(), other)
        for name, condition in found.reason.items():
            others = [each for each in found.reason.values() if each is not condition]
            for value in [] if schema[name].is_ordered else telling_values(schema[name]):
                there = {g for o, g in answers if o[name] == value and passes(others, o)}
                assert (value in condition) == (there == {found.outcome})
    else:
        assert (found.outcome, found.reason) == (None, {})
        assert len(outcomes(row)) > 1
        assert found.undecided
    assert passes(found.path, row)
    if found.rule and len(row) == len(schema):
        assert holds(found.rule.formula, row)
        assert found.rule.outcome == found.outcome

    def is_wanted(given):
        return (
            given == to if to is not None else found.settled and given not in (None, found.outcome)
        )

    costs = [
        sum(other[name] != row[name] for name in row)
        for other, given in answers
        if is_wanted(given) and all(other[name] == row[name] for name in keep)
    ]
    assert (found.counterfactual is None) == (not costs)
    if costs:
        assert len(found.changes) == min(costs)
        assert not set(keep) & set(found.changes)
        assert predicted(model, found.counterfactual) == found.counterfactual_outcome
        assert is_wanted(found.counterfactual_outcome)


@pytest.mark.parametrize("seed", range(20))
def test_terms_that_score_alike_are_explained_as_enumeration_does(seed):
    rng, names = random.Random(seed), "abcdefg"
    terms = ", ".join(f"{rng.choice([1, 1, 2, -1])} if {name}" for name in names)
    model = lt.parse_rules(
        f"let n = sum({terms})\nif n >= {rng.randint(3, 5)} then high\n"
        f"else if n >= {rng.randint(1, 2)} or a and count(b, c, d) = 2 then mid else low"
    )
    rows = all_rows(model.schema)
    answers = list(zip(rows, lt.predict(model, rows), strict=True))
    (row, own), keep = rng.choice(answers), rng.sample(names, seed % 2)
    others = [{n for n in names if each[n] != row[n]} for each, to in answers if to != own]
    found = lt.explain(model, row, keep=keep)
    assert len(found.reason) == len(next(s for s in subsets(names) if all(s & o for o in others)))
    costs = [len(changed) for changed in others if changed.isdisjoint(keep)]
    assert len(found.changes) == min(costs, default=0)


def test_the_middle_band_of_a_long_count_is_explained():
    count = ", ".join(f"x{at} > 0" for at in range(24))
    bands = lt.parse_rules(f"let n = count({count})\nif n > 16 then a else if n > 7 then b else c")
    found = lt.explain(bands, {f"x{at}": at % 2 for at in range(24)})
    assert (len(found.reason), len(found.changes), found.proven) == (16, 5, True)


@pytest.mark.parametrize("seed", range(40))
def test_the_smallest_subset_is_found_where_greed_fails(seed):
    rng = random.Random(seed)
    sets = [sum(1 << bit for bit in rng.sample(range(10), rng.randint(2, 4))) for _ in range(16)]

    def suffices(chosen):
        return all(chosen & each for each in sets)

    chosen, proven = smallest_subset(1023, suffices, Budget(), sets[: seed % 17])
    assert proven
    assert suffices(chosen)
    assert chosen.bit_count() == min(map(int.bit_count, filter(suffices, range(1024))))


def test_a_search_out_of_time_is_marked_as_unproven():
    assert smallest_subset(0b111, lambda chosen: chosen & 3 == 3, Budget(0)) == (3, False)


def test_a_reason_can_be_shorter_than_the_path():
    row = {"Patrons": "Full", "Hungry": "No", "Type": "Italian", "Fri/Sat": "No"}
    found = lt.explain(lt.learn(RESTAURANT), row | {"Hungry": "Yes"})
    assert list(map(str, found.path)) == ["Patrons = Full", "Hungry = Yes", "Type = Italian"]
    assert list(found.reason) == ["Patrons", "Type"]


@pytest.mark.parametrize("parse", [lt.parse, lt.parse_rules])
@pytest.mark.parametrize(
    ("text", "value", "nearest"),
    [
        ("x < 1 or 9 < x < 50 or x > 70", 7, 10),
        ("x < 1 or 9 < x < 50 or x > 70", 2.5, 0.9),
        ("x > 0.00035", 0.0001, 0.0004),
        ("0.3 < x < 0.3000000000000001", 0, 0.30000000000000004),
        ("x is missing or x > 3", 1, 4),
        ("x >= 2024-03-01", date(2020, 1, 1), date(2024, 3, 1)),
    ],
)
def test_a_changed_value_moves_no_further_than_it_must(parse, text, value, nearest):
    assert lt.explain(parse(text), {"x": value}).counterfactual == {"x": nearest}


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ({"membr": True}, {}, "Did you mean member?"),
        ({"age": "old"}, {}, "not a number"),
        ({"age": 3}, {"to": "acept"}, "Did you mean accept?"),
        ({"age": 3}, {"to": [1]}, "not an outcome"),
        ({"age": 3}, {"keep": "agee"}, "Did you mean age?"),
        ({"age": 3}, {"keep": ["member"]}, "gives it no value"),
        ({"age": 3}, {"keep": 5}, "names of attributes"),
        (3, {}, "must be a dict"),
    ],
)
def test_bad_arguments_are_named(row, options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.explain(lt.parse("if age > 18 and member then accept else reject"), row, **options)


def test_a_row_that_shows_a_word_to_be_a_column_is_refused_as_predict_refuses_it():
    rules = lt.parse_rules("if owner = requester then deny else allow")
    for call in (lt.predict, lt.explain):
        with pytest.raises(lt.LogicTreeError, match="in backticks"):
            call(rules, {"owner": "ann", "requester": "ann"})
    assert lt.explain(rules, {"owner": "ann"}).outcome == "allow"


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
def test_a_table_gives_each_rows_explanation_and_a_frames_row_is_a_row():
    frame = pd.read_csv(RESTAURANT, keep_default_na=False)
    tree = lt.learn(frame)
    listed = lt.explain(tree, frame, keep="Patrons")
    assert isinstance(listed, list)
    assert [each.outcome for each in listed] == lt.predict(tree, frame).tolist()
    for at, found in enumerate(listed):
        assert str(found) == str(lt.explain(tree, frame.iloc[at], keep="Patrons"))
    assert lt.explain(tree, frame.iloc[[3]]).reason == listed[3].reason
    frame.loc[0, "Patrons"] = "Crowded"
    assert str(lt.explain(tree, frame)[0]) == "Outcome: no answer"


def test_a_changed_category_is_the_nearest_or_else_the_commonest_that_works():
    ranked = lt.parse_rules("attribute s: {a < b < c < d}\ns >= d")
    assert lt.explain(ranked, {"s": "d"}).changes == {"s": "c"}
    schooling = ["10th"] * 2 + ["college"] * 5 + ["school"] * 9
    rows = {"s": schooling, "y": [each == "college" for each in schooling]}
    assert lt.explain(lt.learn(rows), {"s": "college"}).changes == {"s": "school"}
    written = lt.parse_rules('attribute s: {"10th", college, school}\ns = college')
    assert lt.explain(written, rows)[2].changes == {"s": "school"}


def test_a_changed_number_is_never_a_marker_for_a_blank():
    rules = lt.parse_rules('attribute x: integer default 5 read with missing "-1"\nx < 0')
    assert lt.explain(rules, {"x": 3}).changes == {"x": -2}


@pytest.mark.parametrize("parse", [lt.parse, lt.parse_rules])
@pytest.mark.slow
def test_a_counterfactual_changes_real_columns(parse):
    policy = parse(case(53).read_text())
    row = {"debt": 46, "income": 100, "loan": 50, "price": 100, "score": 700}
    found = lt.explain(policy, row)
    assert list(map(str, found.reason.values())) == ["dti > 0.45"]
    assert lt.explain(policy, row, keep="debt").counterfactual == row | {"income": 103}
    assert lt.explain(policy, row, keep="income").changes == {"debt": 45}
    assert lt.explain(policy, row | {"debt": 45}).outcome == "approve"
    assert lt.explain(policy, {"debt": 0, "loan": 1, "score": 700}).possible == [
        "approve",
        "insure",
    ]
