import random
from collections import Counter
from fractions import Fraction

import pytest

import logictree as lt
from tests.support.brute_force import outcome_of
from tests.support.paths import TRUE_DECISION
from tests.support.random_models import random_rules, random_schema, random_tree


@pytest.mark.parametrize("seed", range(20))
def test_rows_are_in_the_domain_and_rightly_labelled(seed, tmp_path):
    rng = random.Random(seed)
    schema = random_schema(rng, awkward=seed % 2 == 0, classes=rng.choice([0, 2, 3]))
    model = rng.choice([random_tree, random_rules])(rng, schema)
    rows = lt.sample(model, 40, seed)
    assert len(rows) == 40
    assert [row["y"] for row in rows] == [outcome_of(model, row) for row in rows]
    assert lt.predict(model, rows, unknown="error").tolist() == [row["y"] for row in rows]
    rows.to_csv(tmp_path / "rows.csv")
    assert lt.evaluate(model, tmp_path / "rows.csv", unknown="error").error == 0


def test_all_inputs_are_equally_likely():
    rows = lt.sample(lt.load(TRUE_DECISION), 20_000)
    assert Counter(row["WillWait"] for row in rows)["Yes"] == pytest.approx(
        20_000 * 4992 / 9216, rel=0.02
    )


def test_the_seed_decides_the_rows():
    truth = lt.load(TRUE_DECISION)
    assert lt.sample(truth, 5) == lt.sample(truth, 5, seed=0) != lt.sample(truth, 5, seed=1)


@pytest.mark.parametrize(
    "formula",
    [
        "x > 0",
        "x < 1900000001.5",
        "2e-7 < x < 9e-7",
        "x > 1e308",
        "-1e308 < x < 1e308",
        "x is missing",
        "x >= 2024-03-01",
        "attribute x: integer\nx = 3",
        "attribute x: number from 0\nx > 40",
    ],
)
def test_an_open_range_reaches_both_sides_of_its_tests(formula):
    rows = lt.sample(lt.parse_rules(formula), 200)
    assert {row["outcome"] for row in rows} == {False, True}


def test_a_sample_prints_briefly():
    lines = str(lt.sample(lt.parse("a"), 1000)).splitlines()
    assert (lines[0].split(), len(lines), lines[-1]) == (
        ["a", "outcome"],
        22,
        "... 1,000 rows in all",
    )


@pytest.mark.parametrize(
    ("n", "seed"), [(0, 0), (2.5, 0), ("9", 0), (5, -1), (5, None), (10**12, 0)]
)
def test_a_wrong_size_or_seed_is_refused(n, seed):
    with pytest.raises(lt.LogicTreeError):
        lt.sample(lt.parse("a"), n, seed)


def test_a_gap_is_an_error():
    with pytest.raises(lt.LogicTreeError, match="gap"):
        lt.sample(lt.parse_rules("if a then yes"), 50)


def test_computed_attributes_are_worked_out_and_their_texts_are_drawn():
    rows = lt.sample(lt.parse_rules('if a / b > 2 or mail ends with ".org" then yes else no'), 60)
    assert {row["mail"] for row in rows} == {".org", "other"}
    for row in rows:
        is_high = row["b"] != 0 and Fraction(str(row["a"])) / Fraction(str(row["b"])) > 2
        assert (row["outcome"] == "yes") == (is_high or row["mail"] == ".org")
