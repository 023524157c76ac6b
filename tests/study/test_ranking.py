"""Measures of probabilities, against scikit-learn's."""

import math

import numpy as np
import pytest
from sklearn import metrics
from sklearn.utils.class_weight import compute_sample_weight

import logictree as lt
from tests.support.paths import RESTAURANT


def noisy_rows(seed, classes):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, 200)).round(1)
    return {
        "a": a,
        "b": b,
        "y": np.digitize(a + b + rng.normal(size=200), [1, -0.5][: classes - 1][::-1]),
    }


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("counts", [True, False])
def test_measures_equal_scikit_learns(counts, classes, weighted):
    model, rows = (
        lt.learn(noisy_rows(0, classes), prune="none", max_depth=4),
        noisy_rows(1, classes),
    )
    y, given, shares = rows["y"], lt.predict(model, rows), lt.predict_proba(model, rows)
    if not counts:
        model, shares = lt.to_rules(model, "paths"), np.eye(classes)[given]
    weights = np.random.default_rng(2).random(200) * 3 if weighted else None
    report, same = lt.evaluate(model, rows, weights=weights), {"sample_weight": weights}
    scores = shares[:, 1] if classes == 2 else shares
    found = report.auc, report.log_loss, report.brier, report.accuracy, 1 - report.error
    assert found == pytest.approx(
        (
            metrics.roc_auc_score(y, scores, multi_class="ovr", **same),
            metrics.log_loss(y, shares, **same),
            metrics.brier_score_loss(y, scores, **same),
            *[metrics.accuracy_score(y, given, **same)] * 2,
        ),
        rel=1e-12,
    )
    assert report.confusion == pytest.approx(metrics.confusion_matrix(y, given, **same))
    assert (report.rows, "weight" in str(report), "AUC" in str(report)) == (200, weighted, counts)


def test_the_plotted_points_are_those_of_the_rows():
    tree, rows = lt.learn(noisy_rows(0, 2), prune="none", max_depth=3), noisy_rows(1, 2)
    y, scores = rows["y"], lt.predict_proba(tree, rows)[:, 1]
    roc, lift, calibration = (
        axes.lines[0].get_xydata() for axes in lt.evaluate(tree, rows).figure().axes
    )
    assert roc == pytest.approx(
        np.transpose(metrics.roc_curve(y, scores, drop_intermediate=False)[:2])
    )
    for score in set(scores):
        taken = scores >= score
        assert np.interp(taken.mean(), *lift.T) == pytest.approx(y[taken].mean() / y.mean())
        assert np.isclose(calibration, [score, y[scores == score].mean()]).all(axis=1).any()


def test_whole_weights_count_as_repeated_rows():
    rows, weights = noisy_rows(0, 2), np.arange(200) % 4
    repeated = {name: np.repeat(column, weights) for name, column in rows.items()}
    for target in ("y", "a"):
        tree = lt.learn(rows, target, prune="none", max_depth=2)
        one, other = lt.evaluate(tree, rows, weights=weights), lt.evaluate(tree, repeated)
        assert (one.error, one.baseline) == pytest.approx((other.error, other.baseline))
        assert (one.rows, one.weight) == (150, 300)
        one, other = lt.refit(tree, rows, weights=weights), lt.refit(tree, repeated)
        assert one.nodes[0]["samples"] == 150
        for node, labels in other.nodes(data=True):
            assert all(one.nodes[node][key] == pytest.approx(each) for key, each in labels.items())


def test_what_is_not_defined(tmp_path):
    report = lt.evaluate(lt.parse("a"), {"a": [True, False], "y": [True, True]})
    assert (math.isnan(report.auc), report.to_dict()["auc"], report.brier) == (True, None, 0.5)
    numbers = lt.evaluate(lt.parse("if a then 1.5 else 2.5"), {"a": [True], "y": [1.5]})
    assert numbers.auc is numbers.log_loss is numbers.brier is None
    for each in (report, numbers):
        with pytest.raises(lt.LogicTreeError, match="class"):
            lt.draw(each, tmp_path / "plots.svg")


def test_the_command_draws_the_plots(cli, tmp_path):
    lt.save(lt.learn(RESTAURANT, prune="none"), tree := tmp_path / "tree.json")
    assert "AUC 1.000" in cli("evaluate", tree, RESTAURANT, "-o", tmp_path / "plots.svg").out
    assert "Yes (AUC 1.000)" in (tmp_path / "plots.svg").read_text()


@pytest.mark.parametrize("class_weight", ["balanced", {1: 2.5}])
def test_class_weights_are_row_weights(class_weight):
    tree, rows = lt.learn(noisy_rows(0, 2), prune="none", max_depth=3), noisy_rows(1, 2)
    weights = compute_sample_weight(class_weight, rows["y"])
    one = lt.evaluate(tree, rows, class_weight=class_weight)
    other = lt.evaluate(tree, rows, weights=weights)
    assert one.confusion == pytest.approx(other.confusion)
    assert one.log_loss == pytest.approx(other.log_loss)


def test_refit_smooths_as_the_learner_did():
    rows = noisy_rows(0, 3)
    tree = lt.learn(rows, metric="log_loss")
    shares = lt.predict_proba(lt.refit(tree, rows), rows)
    assert shares == pytest.approx(lt.predict_proba(tree, rows), rel=1e-12)
    with pytest.warns(lt.LogicTreeWarning, match="not held monotone"):
        lt.refit(lt.learn(rows, increasing=["a"], prune="none", max_depth=2), rows)


def test_weights_in_training_do_not_pass_for_drift():
    rows = noisy_rows(0, 2)
    tree = lt.learn(rows, class_weight="balanced", prune="none", max_depth=2)
    assert lt.rule_table(tree, rows).psi == 0
    table = lt.rule_table(tree)
    assert [line["rows"] for line in table] == [line["rows"] for line in lt.rule_table(tree, rows)]
    assert sum(line["weight"] for line in table) == pytest.approx(200)
