"""Pictures of a probability, and of one table's rows."""

import re

import pytest

import logictree as lt
from logictree.drawing.palette import scale_colour

OLD = {"x": [1] * 10 + [5] * 4 + [9] * 5, "y": [*"nnnnnnnnny", *"nnny", *"nnnyy"]}
NEW = {"x": [1, 5, 5, 9, 9, 9, 9], "y": [*"nnynyyy"]}


def words(svg):
    return re.findall(r">([^<]+)</text>", svg)


def test_leaves_of_one_class_are_told_apart_by_probability():
    tree = lt.learn(OLD, prune="none")
    svg = lt.to_svg(tree, proba=True)
    assert {"p(y)", "10%", "25%", "40%"} <= set(words(svg))
    assert all(scale_colour(position) in svg for position in (0, 0.5, 1))
    assert {"p(n)", "90%", "75%", "60%"} <= set(words(lt.to_svg(tree, proba="n")))


def test_data_replaces_the_counts_of_training():
    tree = lt.learn(OLD, prune="none")
    shown = words(lt.to_svg(tree, data=NEW))
    assert {"7 rows", "1 of 1", "1 of 2", "1 of 4"} <= set(shown)
    assert not [text for text in shown if "19" in text]
    assert {"0%", "50%", "75%"} <= set(words(lt.to_svg(tree, data=NEW, proba=True)))


def test_rows_without_answers_get_the_trees_probabilities():
    with pytest.warns(lt.LogicTreeWarning, match="own outcomes"):
        svg = lt.to_svg(lt.learn(OLD, prune="none"), data={"x": NEW["x"]}, proba=True)
    assert {"7 rows", "10%", "25%", "40%"} <= set(words(svg))


def test_rules_need_rows_for_a_probability():
    rules = lt.parse_rules("if x > 7 then y else n")
    assert "75%" in words(lt.to_svg(rules, data=NEW, proba=True))
    with pytest.raises(lt.LogicTreeError, match="refit"):
        lt.to_svg(rules, proba=True)
