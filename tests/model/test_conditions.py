import operator
import random
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logictree.model.condition import anything, compare, is_missing, one_of
from logictree.model.schema import Attribute
from logictree.runtime.errors import ModelError
from tests.support.brute_force import telling_values
from tests.support.random_models import random_attribute, random_condition

NUMBER = Attribute("x", "number")
MAYBE = Attribute("x", "number", nullable=True)
AGE = Attribute("age", "integer", low=0, high=120)
HUE = Attribute("hue", "category", ("red", "green", "blue", "grey"))
FLAG = Attribute("ok", "boolean", nullable=True)


@pytest.mark.parametrize("seed", range(10))
def test_conditions_behave_as_sets(seed):
    rng = random.Random(seed)
    for _ in range(100):
        attribute = random_attribute(rng, "x")
        values = telling_values(attribute)
        a, b = (random_condition(rng, attribute) for _ in "ab")

        def passing(condition, values=values):
            return {value for value in values if value in condition}

        for operation in (operator.and_, operator.or_, operator.sub):
            assert passing(operation(a, b)) == operation(passing(a), passing(b))
        assert passing(~a) == set(values) - passing(a)
        assert (a == b) == (passing(a) == passing(b))
        assert (a <= b) == (passing(a) <= passing(b))
        assert a.is_empty or a.example() in a
        assert a.simplified(b) & b == a & b
        assert a.size() in (None, len(passing(a))) or attribute.low is None
        points = [np.nan if value is None else attribute.point_of(value) for value in values]
        assert list(a.matches(np.array(points, dtype=float))) == [value in a for value in values]


finite = st.floats(allow_nan=False, allow_infinity=False)


@given(finite, finite)
def test_comparisons_are_those_of_doubles(bound, value):
    signs = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
    for sign, holds in {**signs, "=": operator.eq, "!=": operator.ne}.items():
        for probe in (value, bound):
            assert (probe in compare(NUMBER, sign, bound)) == holds(probe, bound)


def test_nothing_lies_between_neighbours():
    assert (compare(NUMBER, ">", 0.3) & compare(NUMBER, "<", 0.1 + 0.2)).is_empty
    assert (compare(AGE, "<=", 17) | compare(AGE, ">=", 18)).is_full
    assert compare(AGE, "=", 17.5).is_empty


def test_one_true_and_the_text_one_differ():
    mixed = Attribute("x", "category", ("1", 1, True))
    assert [repr(value) for value in mixed.values] == ["True", "1", "'1'"]
    assert [value in one_of(mixed, [1]) for value in mixed.values] == [False, True, False]


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (compare(NUMBER, "<=", 0.3), "x <= 0.3"),
        (compare(NUMBER, ">=", 0), "x >= 0"),
        (compare(NUMBER, "!=", 5), "x != 5"),
        (compare(MAYBE, "!=", 5) - is_missing(MAYBE), "x != 5 and x is not missing"),
        (~compare(MAYBE, ">", 40.5), "x <= 40.5 or x is missing"),
        (~is_missing(MAYBE), "x is not missing"),
        (compare(AGE, ">", 2) & compare(AGE, "<", 7), "3 <= age <= 6"),
        (compare(Attribute("on", "date"), ">", date(2024, 2, 28)), "on >= 2024-02-29"),
        (one_of(HUE, ["red", "green", "blue"]), "hue != grey"),
        (one_of(HUE, ["red", "green"]), "hue in {green, red}"),
        (one_of(FLAG, [False]), "ok = false"),
        (~one_of(FLAG, [True]), "not ok"),
        (anything(HUE), "true"),
    ],
)
def test_conditions_read_plainly(condition, text):
    assert str(condition) == text


def test_an_unlisted_value_names_the_nearest():
    with pytest.raises(ModelError, match="Did you mean green"):
        one_of(HUE, ["gren"])
