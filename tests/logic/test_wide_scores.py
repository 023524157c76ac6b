"""Scores in every form, against adding their points row by row."""

from itertools import product
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import logictree as lt
from logictree.logic.trees import shared_diagram
from logictree.model.scores import COMPARISONS

NAMES = "abcd"
TERMS = ["a", "b", "c", "d", "not a", "b and c", "c or d"]
ROWS = [dict(zip(NAMES, row, strict=True)) for row in product([False, True], repeat=4)]
DECLARED = "".join(f"attribute {name}: boolean\n" for name in NAMES)


def at_least(wanted, size):
    return lt.parse_rules(f"count({', '.join(f'x{at}' for at in range(size))}) >= {wanted}")


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(-5, 9), st.sampled_from(TERMS)), min_size=1, max_size=6),
    st.sampled_from(sorted(COMPARISONS)),
    st.integers(-3, 12),
    st.permutations(NAMES),
)
def test_every_form_of_a_sum_adds_its_points(terms, sign, bound, order):
    listed = ", ".join(f"{points} if {term}" for points, term in terms)
    rules = lt.parse_rules(f"{DECLARED}sum({listed}) {sign} {bound}")
    totals = [sum(points for points, term in terms if eval(term, {}, row)) for row in ROWS]
    expected = [COMPARISONS[sign](total, bound) for total in totals]
    table = {name: [row[name] for row in ROWS] for name in NAMES}
    for form in (lt.to_tree(rules), lt.to_tree(rules, order=order), lt.to_rules(rules)):
        assert list(lt.predict(form, table)) == expected
        assert lt.equivalent(form, rules)
    found = lt.diff(rules, lt.parse_rules("false"), table)
    assert found.share * len(ROWS) == sum(move.rows for move in found.moves) == sum(expected)


def test_a_wide_count_is_drawn_shared_and_refused_as_a_tree():
    rules = at_least(20, 40)
    assert "422 nodes" in lt.to_svg(rules)
    assert len(shared_diagram(rules, [f"x{at}" for at in reversed(range(40))])) == 422
    with pytest.raises(lt.LimitError, match="share=True"):
        lt.to_tree(rules)


def test_the_tree_of_a_count_has_a_leaf_for_each_way_to_settle_it():
    assert len(lt.to_tree(at_least(2, 30)).leaves) == comb(31, 2)


def test_two_wide_counts_differ_where_the_count_is_between_them():
    assert lt.diff(at_least(20, 40), at_least(21, 40), max_regions=1).share * 2**40 == comb(40, 20)


def test_doubling_points_give_a_diagram_of_linear_size():
    listed = ", ".join(f"{2**at} if x{at}" for at in range(30))
    assert len(shared_diagram(lt.parse_rules(f"sum({listed}) >= {2**30 // 3}"))) <= 32
