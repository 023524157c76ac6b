import pickle
from decimal import Decimal
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import logictree as lt
from logictree.model.condition import one_of
from logictree.model.formula import Compound, named, score, score_against, truth
from logictree.model.scores import COMPARISONS

FLAGS = [one_of(lt.Attribute(name, "boolean"), [True]) for name in "abcde"]
tenths = st.integers(-30, 30).map(lambda each: Decimal(each) / 10)


@given(st.lists(tenths, max_size=5), st.sampled_from(sorted(COMPARISONS)), tenths)
def test_a_sum_compares_as_decimals_do_on_every_row(points, sign, bound):
    formula = score_against(score(FLAGS[: len(points)], points), sign, bound)
    for row in product([0.0, 1.0], repeat=len(points)):
        cells = dict(zip("abcde", row, strict=False))
        total = sum(each for each, cell in zip(points, row, strict=True) if cell)
        expected = COMPARISONS[sign](total, bound)
        columns = {name: np.array([cell]) for name, cell in cells.items()}
        assert truth(formula, columns, 1).tolist() == [expected]


def test_a_name_that_doubles_at_each_step_is_visited_once():
    formula = named("n0", FLAGS[0])
    for step in range(1, 200):
        formula = named(f"n{step}", Compound("or", (formula, Compound("and", (formula, FLAGS[1])))))
    copy = pickle.loads(pickle.dumps(formula))
    assert copy.definition() == "n198 or n198 and b"
    assert truth(copy, {"a": np.array([0.0, 1.0]), "b": np.ones(2)}, 2).tolist() == [False, True]


def test_points_too_long_to_add_exactly_are_refused():
    with pytest.raises(lt.LimitError, match="15 digits"):
        score_against(score(FLAGS[:2], [Decimal("1e9"), Decimal("1e-9")]), ">", Decimal(0))
