import math
import random

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import logictree as lt
from tests.support.paths import RESTAURANT, TRUE_DECISION, case

SIZES = lt.parse_rules("if x <= 3 then low\nelse if x <= 6 then mid\nelse top")
STEP = lt.parse_rules("target y: number\nif x <= 0.5 then 1.5 else 4.5")


def test_classes_match_scikit_learn():
    rng = random.Random(0)
    rows = {"x": rng.choices(range(10), k=200), "y": rng.choices(["low", "mid", "top"], k=200)}
    report, given = lt.evaluate(SIZES, rows, "y"), lt.predict(SIZES, rows)
    assert report.classes == ("low", "mid", "top")
    assert (report.confusion == metrics.confusion_matrix(rows["y"], given)).all()
    assert report.error == pytest.approx(metrics.zero_one_loss(rows["y"], given))
    assert report.precision == pytest.approx(
        metrics.precision_score(rows["y"], given, average=None)
    )
    assert report.recall == pytest.approx(metrics.recall_score(rows["y"], given, average=None))
    wilson = binomtest(round(report.error * 200), 200).proportion_ci(method="wilson")
    assert report.interval == pytest.approx(tuple(wilson))
    assert report.baseline == pytest.approx(1 - max(map(rows["y"].count, report.classes)) / 200)


def test_no_errors_on_few_rows_still_leaves_doubt():
    report = lt.evaluate(lt.load(TRUE_DECISION), RESTAURANT)
    assert (report.error, report.accuracy, report.baseline_outcome) == (0, 1, "Yes")
    assert report.interval == (0, pytest.approx(0.2425, abs=1e-4))


def test_a_class_that_the_model_lacks_is_wrong_and_noted():
    with pytest.warns(lt.LogicTreeWarning, match="never gives huge"):
        report = lt.evaluate(SIZES, {"x": [1, 9], "y": ["low", "huge"]}, "y")
    assert report.error == 0.5
    assert report.to_dict()["precision"] == [None, 1, None, 0]
    assert report.to_dict()["recall"] == [0, 1, None, None]


def test_one_and_true_are_different_classes():
    rules = lt.parse_rules("target y: {1, true}\nif x > 0 then 1 else true")
    report = lt.evaluate(rules, {"x": [1, 1, 0], "y": [1, True, True]})
    assert report.confusion.tolist() == [[1, 1], [0, 1]]


def test_unseen_values_follow_unknown():
    rules = lt.parse_rules("attribute x: {a, b} default a\nif x = a then yes else no")
    rows = {"x": ["c"], "y": ["yes"]}
    report = lt.evaluate(rules, rows)
    assert (report.error, report.defaulted) == (0, 1)
    assert "answered through a default: 1 of 1 row" in str(report)
    with pytest.raises(lt.LogicTreeError, match="row 1"):
        lt.evaluate(rules, rows, unknown="error")


def test_square_loss_and_its_baseline():
    report = lt.evaluate(STEP, {"x": [0, 0, 1, 1], "y": [1, 2, 4, 7]})
    assert (report.error, report.baseline, report.baseline_outcome) == (1.75, 5.25, 3.5)
    assert report.confusion is report.precision is report.accuracy is None
    assert 0 < report.interval[0] < 1.75 < report.interval[1]
    assert lt.evaluate(STEP, {"x": [0], "y": [1]}).to_dict()["interval"] == [0, None]


def test_the_square_loss_interval_covers_the_truth():
    rng = np.random.default_rng(0)
    samples = ({"x": np.zeros(100), "y": rng.normal(1.5, 2, 100)} for _ in range(400))
    intervals = [lt.evaluate(STEP, rows).interval for rows in samples]
    assert 0.91 < np.mean([low <= 4 <= high for low, high in intervals]) < 0.98


def test_a_large_offset_does_not_cancel():
    report = lt.evaluate(lt.learn(case(8)), case(8))
    assert (report.error, report.baseline) == (0, 0.0625)


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (STEP, {"x": [], "y": []}),
        (STEP, {"x": [1], "y": ["tall"]}),
        (STEP, {"x": [1], "y": [1e300]}),
        (STEP, {"x": [1]}),
        ("x > 1", {"x": [1], "y": [True]}),
    ],
)
def test_what_cannot_be_measured_is_refused(model, rows):
    with pytest.raises(lt.LogicTreeError):
        lt.evaluate(model, rows)


@pytest.mark.parametrize("criterion", ["entropy", "gini", "squared_error"])
def test_importances_match_scikit_learn(criterion):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 1000, (300, 3)).astype(float)
    y = X[:, 0] + X[:, 1] / 2 + rng.normal(0, 100, 300)
    if criterion == "squared_error":
        peer, options = DecisionTreeRegressor(max_depth=2).fit(X, y), {}
    else:
        y, options = y > 750, {"criterion": criterion}
        peer = DecisionTreeClassifier(max_depth=2, **options).fit(X, y)
    rows = {"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "y": y}
    shares = lt.importances(lt.learn(rows, prune="none", max_depth=2, **options))
    assert list(shares) == ["a", "b", "c"]
    assert list(shares.values()) == pytest.approx(peer.feature_importances_)


def test_the_root_of_the_restaurant_has_its_gain_as_importance():
    # The leaves are pure, so all the splits together gain the root's one bit.
    assert lt.importances(lt.learn(RESTAURANT))["Patrons"] == pytest.approx(
        4 / 3 - math.log2(3) / 2
    )


def test_importances_by_mistakes_count_the_mistakes_saved():
    assert lt.importances(lt.learn(RESTAURANT, criterion="mistakes"))["Patrons"] == 4 / 6


def test_a_split_that_gains_nothing_has_no_importance():
    assert set(lt.importances(lt.learn(case(2), max_depth=1)).values()) == {0}


@pytest.mark.parametrize("model", [SIZES, lt.parse("a and b")])
def test_importances_need_counts(model):
    with pytest.raises(lt.LogicTreeError, match="learned"):
        lt.importances(model)
