import math
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy

import logictree as lt
from tests.support.paths import RESTAURANT, case


def plain_entropy(labels):
    return -sum(n / len(labels) * math.log2(n / len(labels)) for n in Counter(labels).values())


def plain_gain(keys, labels):
    groups = [[y for k, y in zip(keys, labels, strict=True) if k == key] for key in set(keys)]
    return plain_entropy(labels) - sum(len(each) * plain_entropy(each) for each in groups) / len(
        keys
    )


def test_textbook_entropies():
    assert lt.entropy([0.5, 0.5]) == 1
    assert lt.entropy([1, 0]) == 0
    assert lt.entropy([Fraction(1, 4)] * 4) == 2
    assert float(lt.entropy([0.99, 0.01])) == pytest.approx(0.0808, abs=5e-5)


@pytest.mark.parametrize(
    "weights",
    [
        [0.99, 0.01],
        (198, 2),
        np.array([0.99, 0.01], dtype=np.float32),
        np.array([99, 1]),
        [Decimal("0.99"), Decimal("0.01")],
        [sympy.Rational(99, 100), sympy.Rational(1, 100)],
        Counter("h" * 99 + "t"),
        iter([99, 0, 1]),
    ],
)
def test_a_probability_is_the_decimal_that_it_shows(weights):
    assert lt.entropy(weights) == lt.entropy([99, 1])


def test_rounded_probabilities_are_scaled_to_one():
    assert lt.entropy([1 / 3] * 3) == lt.entropy([0.33] * 3) == sympy.log(3, 2)


def test_long_decimals_are_not_broken_into_primes():
    chances = [1e-300, math.pi / 10, 1 - math.pi / 10]
    expected = -sum(chance * math.log2(chance) for chance in chances)
    assert float(lt.entropy(chances)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    "wrong",
    [
        0.99,
        [0.99],
        [0.5, 0.6],
        [],
        [0, 0],
        [-1, 2],
        [math.nan],
        [math.inf],
        "66",
        ["6"],
        [True],
        {1, 2},
        None,
    ],
)
def test_what_is_no_distribution_is_refused(wrong):
    with pytest.raises(lt.LogicTreeError):
        lt.entropy(wrong)


def test_textbook_gains():
    gains = lt.gains(RESTAURANT)
    assert list(gains)[:3] == ["Alternate", "Bar", "Fri/Sat"]
    assert gains["Patrons"] == sympy.Rational(4, 3) - sympy.log(3, 2) / 2
    assert gains["Type"] == 0
    assert lt.remainder(RESTAURANT, "Patrons") == 1 - gains["Patrons"]
    assert lt.remainder(RESTAURANT, "Type") == 1


def test_equal_gains_are_identical():
    gains = lt.gains(case(1))
    assert gains["clay"] == gains["glaze"]
    assert float(gains["clay"]) == pytest.approx(0.032530, abs=1e-6)


@pytest.mark.parametrize("number", [2, 3])
def test_no_gain_is_exactly_zero(number):
    assert {str(gain) for gain in lt.gains(case(number)).values()} == {"0"}


def test_gains_match_plain_arithmetic_at_the_best_threshold():
    rng = random.Random(0)
    for _ in range(30):
        labels = rng.choices("abc", k=15)
        sizes, hues = [rng.randint(0, 6) / 2 for _ in labels], rng.choices("rgb", k=15)
        gains = lt.gains({"size": sizes, "hue": hues, "y": labels})
        best = max(plain_gain([size <= cut for size in sizes], labels) for cut in sizes)
        assert float(gains["size"]) == pytest.approx(best, abs=1e-12)
        assert float(gains["hue"]) == pytest.approx(plain_gain(hues, labels), abs=1e-12)


def test_missing_alone_can_give_all_the_information():
    gains = lt.gains({"x": [1.0, 2.0, None, None], "y": list("aabb")})
    assert gains == {"x": 1}


def test_a_quantity_has_no_entropy():
    with pytest.raises(lt.LogicTreeError, match='task="classification"'):
        lt.gains(case(8))


@pytest.mark.parametrize(
    ("attribute", "message"), [("Patron", "Patrons"), ("WillWait", "target"), (3, "name")]
)
def test_remainder_needs_an_input_column(attribute, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.remainder(RESTAURANT, attribute)


def test_the_working_follows_the_learned_tree():
    working = lt.gains(RESTAURANT, steps=True)
    assert lt.equivalent(working.tree, lt.learn(RESTAURANT))
    splits = [step for step in working.steps if step.chosen]
    assert [step.chosen.attribute for step in splits] == ["Patrons", "Hungry", "Type", "Fri/Sat"]
    assert all(step.chosen.gain == max(score.gain for score in step.scores) for step in splits)
    assert splits[1].tied_attributes == ["Price", "Reservation", "Type", "WaitEstimate"]
    assert "No rows, so it takes its parent's vote: Yes." in str(working)


def test_the_working_names_a_tied_vote():
    text = str(lt.gains(case(4), steps=True))
    assert "No attribute parts them" in text
    assert "Tie: risen has as many rows as flat. The class that sorts last wins." in text


def test_the_working_names_just_the_tied_thresholds():
    rng = random.Random(1)
    ties = 0
    for _ in range(60):
        labels = ["a", "b", *rng.choices("ab", k=5)]
        xs = range(len(labels))
        gains = {cut + 0.5: plain_gain([x <= cut for x in xs], labels) for cut in xs[:-1]}
        best = [cut for cut, gain in gains.items() if gain > max(gains.values()) - 1e-9]
        root = lt.gains({"x": list(xs), "y": labels}, steps=True, max_depth=1).steps[0]
        assert str(root.chosen.branches[0][0]) == f"x <= {best[0]}"
        assert str(root.tied_threshold) == (f"x <= {best[-1]}" if best[1:] else "None")
        ties += len(best) > 1
    assert ties > 3


def test_too_long_a_working_is_refused(monkeypatch):
    monkeypatch.setattr("logictree.study.working.MAX_SCORES", 20)
    with pytest.raises(lt.LimitError, match="max_depth"):
        lt.gains(RESTAURANT, steps=True)
    assert "depth limit" in str(lt.gains(RESTAURANT, steps=True, max_depth=1))
