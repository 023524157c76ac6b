import random
import statistics
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest

import logictree as lt
from tests.support.paths import RESTAURANT, TRUE_DECISION, case

TEXTBOOK_ACCURACY = {5: 0.68, 10: 0.80, 20: 0.90, 40: 0.95, 80: 0.96}


@pytest.fixture(scope="module")
def noisy():
    rows, rng = lt.sample(lt.load(TRUE_DECISION), 200), random.Random(0)
    for row in rng.sample(rows, 40):
        row["WillWait"] = {"Yes": "No", "No": "Yes"}[row["WillWait"]]
    return rows


@pytest.mark.parametrize(
    ("draws", "repeats", "tolerance"),
    [(12, 3, 0.05), pytest.param(30, 20, 0.02, marks=pytest.mark.slow)],
)
@pytest.mark.slow
def test_the_restaurant_curve_is_the_textbooks(draws, repeats, tolerance):
    samples = (lt.sample(lt.load(TRUE_DECISION), 100, seed) for seed in range(draws))
    curves = [lt.learning_curve(rows, sizes=TEXTBOOK_ACCURACY, repeats=repeats) for rows in samples]
    means = np.mean([curve.accuracy for curve in curves], axis=0)
    assert means == pytest.approx(list(TEXTBOOK_ACCURACY.values()), abs=tolerance)


def test_a_curve_measures_only_rows_that_it_did_not_learn():
    # Each row is a class of its own, so a row that was not learned is always wrong.
    curve = lt.learning_curve({"x": range(6), "y": list("abcdef")}, repeats=2)
    assert (curve.sizes, curve.accuracy) == ([1, 2, 3, 4, 5], [0] * 5)
    assert [line["training_error"] for line in curve.table] == [0] * 5


def test_a_point_depends_on_neither_row_order_nor_other_sizes(noisy):
    alone = lt.learning_curve(noisy[::-1], sizes=[20], repeats=3)
    assert lt.learning_curve(noisy, sizes=[20, 5], repeats=3).table[1:] == alone.table
    assert lt.learning_curve(noisy, sizes=[20], repeats=3, seed=1).table != alone.table


def test_blanks_in_held_out_rows_raise_no_notes():
    with warnings.catch_warnings(action="error"):
        assert lt.learning_curve(case(9), repeats=3).accuracy[-1] > 0.5


def test_on_noise_training_error_falls_while_held_out_error_turns_up(noisy):
    curve = lt.depth_curve(noisy)
    assert curve.training_error == sorted(curve.training_error, reverse=True)
    assert curve.training_error[-1] < 0.02
    assert 0 < curve.best_depth < 4
    assert curve.held_out_error[-1] > min(curve.held_out_error) + 0.05


def test_depths_on_development_rows_match_learn_and_evaluate(noisy):
    training, dev = noisy[:120], noisy[120:]
    curve = lt.depth_curve(training, max_depth=3, dev=dev, criterion="gini")
    trees = [lt.learn(training, max_depth=d, prune="none", criterion="gini") for d in range(4)]
    assert curve.training_error == [lt.evaluate(tree, training).error for tree in trees]
    assert curve.held_out_error == [lt.evaluate(tree, dev).error for tree in trees]
    assert curve.table[0]["held_out_spread"] is None


def test_leaving_one_out_matches_plain_arithmetic():
    ys = [1.5, 2.5, 4.0, 9.0]
    squares = [(y - (sum(ys) - y) / 3) ** 2 for y in ys]
    (line,) = lt.depth_curve({"x": range(4), "y": ys}, depths=[0], folds=10).table
    assert line["held_out_error"] == pytest.approx(statistics.mean(squares))
    assert line["held_out_spread"] == pytest.approx(statistics.stdev(squares))


def test_tuning_picks_the_least_error_and_learn_repeats_it(noisy):
    training, dev = noisy[:120], noisy[120:]
    tuning = lt.tune(training, dev=dev)
    assert tuning.tuned == ["max_depth", "max_leaves", "min_gain", "min_split", "min_leaf"]
    assert tuning.error == min(line["held_out_error"] for line in tuning.table)
    assert tuning.error == lt.evaluate(tuning.tree, dev).error
    assert tuning.error < lt.evaluate(lt.learn(training, prune="none"), dev).error
    assert lt.to_text(lt.learn(training, **tuning.best)) == lt.to_text(tuning.tree)


def test_a_grid_is_tried_in_full_and_ties_go_to_the_smaller_tree():
    rows = {"x": range(8), "y": list("aaaabbab")}
    grid = {"max_depth": [None, 1], "criterion": ["gini", "entropy"]}
    tuning = lt.tune(rows, grid=grid, dev={"x": [0, 7], "y": ["a", "b"]})
    assert [line["held_out_error"] for line in tuning.table] == [0] * 4
    assert tuning.best == {"prune": "none", "max_depth": 1, "criterion": "gini"}
    assert len(tuning.figure().axes) == 2


def test_a_given_option_stays_fixed():
    tuning = lt.tune(RESTAURANT, max_depth=2, dev=0.25)
    assert "max_depth" not in tuning.tuned
    assert tuning.best["max_depth"] == 2


@pytest.mark.parametrize("study", [lt.learning_curve, lt.depth_curve, lt.tune])
@pytest.mark.parametrize("number", [3, 8])
def test_one_class_and_regression_print_and_plot(study, number):
    result = study(case(number))
    assert len(str(result).splitlines()) > len(result.table)
    assert result.figure().axes[0].collections


def test_a_plot_shows_the_table_and_keeps_names_as_text(tmp_path):
    name = r"$\bad <b>&$"
    curve = lt.depth_curve({"x": range(10), name: list("aabbaabbab")})
    held_out, training = curve.figure().axes[0].lines[:2]
    assert list(held_out.get_ydata()) == curve.held_out_error
    assert list(training.get_ydata()) == curve.training_error
    lt.draw(curve, tmp_path / "curve.svg")
    assert name in "".join(ElementTree.parse(tmp_path / "curve.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        (lt.learning_curve, {"sizes": [12]}, "largest is 11"),
        (lt.learning_curve, {"sizes": 5}, "list"),
        (lt.learning_curve, {"sizes": [0.5]}, "whole number"),
        (lt.learning_curve, {"sizes": []}, "from 1"),
        (lt.learning_curve, {"repeats": 0}, "repeats"),
        (lt.learning_curve, {"repeats": 10**6}, "limit"),
        (lt.learning_curve, {"max_deep": 2}, "max_depth"),
        (lt.depth_curve, {"depths": [1], "max_depth": 2}, "not both"),
        (lt.depth_curve, {"dev": 1.5}, "fraction"),
        (lt.depth_curve, {"repeats": 10**30}, "limit"),
        (lt.tune, {"grid": [1]}, "must map"),
        (lt.tune, {"grid": {"depth": [1]}}, "max_depth"),
        (lt.tune, {"grid": {"min_leaf": [0]}}, "min_leaf"),
        (lt.tune, {"grid": {"min_leaf": [1]}, "min_leaf": 2}, "both"),
        (lt.tune, {"grid": {"min_leaf": range(1, 999), "max_depth": range(999)}}, "limit"),
    ],
)
def test_wrong_options_are_named(study, options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        study(RESTAURANT, **options)


@pytest.mark.parametrize("study", [lt.learning_curve, lt.depth_curve, lt.tune])
def test_one_row_is_too_few(study):
    with pytest.raises(lt.LogicTreeError, match="at least 2 rows"):
        study({"x": [1], "y": ["a"]})
