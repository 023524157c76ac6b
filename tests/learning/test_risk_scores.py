"""Log loss, monotone trees, ordered categories and round thresholds."""

import itertools
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.isotonic import isotonic_regression
from sklearn.metrics import log_loss

import logictree as lt
from logictree.learning.attributes import round_threshold
from logictree.learning.monotone import isotonic
from logictree.model.schema import Attribute
from tests.support.paths import case

BANDS = ["low", "mid", "high", "top"]


def risks(rows, seed=0):
    """A table in which bad is never the likelier class, but is far likelier with debt."""
    rng = np.random.default_rng(seed)
    debt = rng.integers(0, 4, rows)
    return {"debt": debt, "bad": rng.random(rows) < np.where(debt == 3, 0.25, 0.01)}


def test_log_loss_keeps_a_split_between_leaves_of_one_class():
    with pytest.warns(lt.LogicTreeWarning, match="true is rare.*for none.*log_loss.*cut-off"):
        assert len(lt.learn(risks(400))) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        tree = lt.learn(risks(400), metric="log_loss")
        lt.learn(risks(400), class_weight="balanced")
    assert [tree.nodes[leaf]["outcome"] for leaf in tree.leaves] == [False, False]
    low, high = lt.predict_proba(tree, {"debt": [0, 3]})[:, 1]
    assert 0 < low < 0.03 < 0.15 < high < 0.35


def test_no_leaf_claims_certainty():
    tree = lt.learn("examples/restaurant.csv", metric="log_loss")
    chances = np.array([labels["probabilities"] for labels in tree.nodes.values()])
    assert 0 < chances.min() < chances.max() < 1
    assert chances.sum(axis=1) == pytest.approx(1)


def test_the_recorded_and_the_tuned_loss_are_log_losses():
    training, dev = risks(300), risks(200, seed=1)
    tree = lt.learn(training, metric="log_loss", dev=dev)
    wanted = log_loss(dev["bad"], lt.predict_proba(tree, dev))
    assert tree.graph["learning"]["development_error"] == pytest.approx(wanted)
    tuning = lt.tune(training, metric="log_loss", dev=dev, grid={"max_depth": [0, 1]})
    assert tuning.best["max_depth"] == 1
    assert tuning.error == pytest.approx(log_loss(dev["bad"], lt.predict_proba(tuning.tree, dev)))
    assert "Held-out log loss" in str(tuning)


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("seed", range(18))
def test_constrained_trees_are_monotone(seed):
    rng, rows = np.random.default_rng(seed), 45
    domains = {
        "debt": [0.0, 1.0, 2.0, 3.0, 4.0],
        "band": BANDS,
        "owner": [False, True],
        "free": ["a", "b", "c"],
    }
    table = {name: rng.choice(values, rows).tolist() for name, values in domains.items()}
    signal = np.array(table["debt"]) * rng.choice([-0.2, 0.3, 0.6]) + rng.normal(size=rows)
    table["debt"][:4] = table["band"][4:8] = [None] * 4
    is_regression = seed % 3 == 0
    ranks = signal.argsort().argsort()
    table["y"] = signal if is_regression else ranks * (1 + seed % 3) // rows
    options = {
        "prune": ["none", "none", "cost"][rng.integers(3)],
        "metric": "error" if is_regression or rng.random() < 0.5 else "log_loss",
        "weights": [None, rng.random(rows)][rng.integers(2)],
        "lookahead": rng.random() < 0.2,
        "folds": 2,
        "positive": None if is_regression else 0 if seed % 2 else seed % 3,
    }
    directions = {"increasing": ["debt", "owner"], "decreasing": ["band"]}
    tree = lt.learn(table, ordered={"band": BANDS}, **directions, **options)
    assert len(tree) > 1 or options["prune"] != "none"
    assert lt.verify(tree, **directions).holds

    domains["debt"], domains["band"] = [*domains["debt"], None], [*BANDS, None]
    grid = [dict(zip(domains, row, strict=True)) for row in itertools.product(*domains.values())]
    scores = (
        lt.predict(tree, grid)
        if is_regression
        else lt.predict_proba(tree, grid)[:, options["positive"]]
    )
    scores = scores.reshape([len(values) for values in domains.values()])
    assert (np.diff(scores[:-1], axis=0) >= 0).all()
    assert (np.diff(scores[:, :-1], axis=1) <= 0).all()
    assert (np.diff(scores, axis=2) >= 0).all()
    if seed % 3 == 1 and options["positive"]:
        assert (lt.predict(tree, grid) == (scores.ravel() >= 0.5)).all()


def test_a_constraint_that_the_rows_meet_changes_nothing():
    table = {"x": [1, 2, 3, 4, 5, 6], "y": [0.5, 1.5, 2.25, 7.5, 8.0, 20.5]}
    assert lt.to_text(lt.learn(table, increasing="x")) == lt.to_text(lt.learn(table))
    assert len(lt.learn(table, decreasing="x")) == 1


@pytest.mark.parametrize(
    "make",
    [
        lambda cells, y: lt.learn({"band": cells, "y": y}, ordered={"band": BANDS}),
        lambda cells, y: lt.learn(
            pd.DataFrame({"band": pd.Categorical(cells, BANDS, True), "y": y})
        ),
        lambda cells, y: lt.learn(
            pl.DataFrame({"band": pl.Series(cells, dtype=pl.Enum(BANDS)), "y": y})
        ),
        lambda cells, y: lt.learn(
            pa.table({"band": pa.array(pd.Categorical(cells, BANDS, True)), "y": y})
        ),
    ],
)
def test_ordered_categories_split_only_along_their_order(make):
    tree = make(["top", "low", "mid", "low", None], ["a", "a", "b", "a", "a"])
    assert str(tree.schema["band"]).startswith("band: {low < mid < high < top} or missing")
    assert tree.depth == 2
    assert lt.predict(tree, {"band": BANDS}).tolist() == ["a", "b", "b", "a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"increasing": ["band"]}, "have no order"),
        ({"increasing": ["det"]}, "not among the columns.*debt"),
        ({"increasing": ["debt"], "decreasing": "debt"}, "both increasing and decreasing"),
        ({"ordered": {"band": ["low"]}}, "lacks mid"),
        ({"ordered": {"band": ["low", "mid", "LOW"]}}, "twice"),
        ({"ordered": {"debt": [2, 1]}}, "categorical="),
        ({"ordered": ["band"]}, "must give columns their values"),
        ({"metric": "log_loss", "task": "regression"}, "needs classes"),
    ],
)
def test_unfit_constraints_are_refused(options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.learn({"debt": [1, 2], "band": ["low", "mid"], "y": [0, 1]}, **options)


def test_a_round_threshold_is_the_shortest_decimal_between():
    rng, x = np.random.default_rng(0), Attribute("x", "number")

    def digits(thousandths):
        return len(str(abs(thousandths)).rstrip("0"))

    for low in rng.integers(-3000, 3000, 200).tolist():
        high = low + int(rng.choice([1, 7, 60, 900]))
        found = round(1000 * round_threshold(x, low / 1000, high / 1000))
        assert low <= found < high
        assert digits(found) == min(map(digits, range(low, high)))
    assert round_threshold(x, 0.3, 0.1 + 0.2) == 0.3
    assert round_threshold(x, 1.7e308, 1.79e308) == 1.7e308


def test_round_thresholds_part_the_training_rows_alike():
    rng = np.random.default_rng(0)
    table = {"x": rng.normal(size=80) * 1000}
    table["y"] = table["x"] + rng.normal(size=80) * 300 > 400
    plain, rounded = lt.learn(table), lt.learn(table, thresholds="round")
    assert dict(plain.nodes) == dict(rounded.nodes)
    assert (lt.predict(plain, table) == lt.predict(rounded, table)).all()
    assert len(lt.to_text(rounded)) < len(lt.to_text(plain))


def test_the_positive_class_is_what_a_cutoff_is_about():
    rows = {"debt": [90, 10]}
    tree = lt.learn(case(49), metric="log_loss", positive="default", increasing=["debt"])
    assert tree.schema.classes == ("default", "paid")
    assert lt.predict(lt.relabel(tree, 0.2), rows).tolist() == ["default", "paid"]
    unnamed = lt.learn(case(49), metric="log_loss")
    assert lt.predict(lt.relabel(unnamed, 0.2, positive="default"), rows)[0] == "default"
    for needs_it in (
        lambda: lt.relabel(unnamed, 0.2),
        lambda: lt.learn(case(49), increasing="debt"),
    ):
        with pytest.raises(lt.LogicTreeError, match="positive"):
            needs_it()


@pytest.mark.parametrize("metric", ["error", "log_loss"])
def test_a_constraint_does_not_hide_a_risky_segment(metric):
    rows = pl.read_csv(case(50))
    # A few rows that go against debt make the free tree break the constraint elsewhere.
    against = pl.DataFrame(
        {"debt": [95] * 200, "flag": ["no"] * 200, "bad": [0, 0, 1] * 66 + [0, 0]}
    )
    for table in (rows, pl.concat([rows, against])):
        tree = lt.learn(table, increasing=["debt"], metric=metric)
        segment = {"debt": [10], "flag": ["yes"]}
        assert lt.predict(tree, segment)[0] == 1
        assert lt.predict_proba(tree, segment)[0, 1] == pytest.approx(0.7, abs=0.03)


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
def test_where_the_free_tree_is_monotone_the_constrained_one_scores_alike():
    monotone = 0
    for seed in range(14):
        rng = np.random.default_rng(seed)
        table = {"debt": rng.integers(0, 3, 200), "flag": rng.choice(["a", "b", "c"], 200)}
        chances = np.sort(rng.random((3, 3)), axis=0)[
            table["debt"], np.searchsorted(["a", "b", "c"], table["flag"])
        ]
        table["bad"] = rng.random(200) < chances
        options = {"metric": ["error", "log_loss"][seed % 2], "lookahead": False, "folds": 2}
        free, held = (lt.learn(table, increasing=names, **options) for names in ([], ["debt"]))
        assert lt.verify(held, increasing=["debt"]).holds
        if lt.verify(free, increasing=["debt"]).holds:
            monotone += 1
            assert np.array_equal(lt.predict_proba(held, table), lt.predict_proba(free, table))
    assert 3 < monotone < 14


def test_along_one_column_pooling_is_isotonic_regression():
    rng = np.random.default_rng(0)
    scores, weights = (np.arange(60) / 20 + rng.normal(size=60)).tolist(), rng.random(60)
    fitted = isotonic(scores, dict(enumerate(weights)), itertools.pairwise(range(60)))
    assert list(fitted.values()) == pytest.approx(
        isotonic_regression(scores, sample_weight=weights)
    )


def test_no_events_are_no_proof_of_no_risk():
    tree = lt.learn(case(51), metric="log_loss")
    for model in (tree, lt.refit(tree, case(51))):
        assert 0.0005 < lt.predict_proba(model, {"a": ["x"], "b": ["p"]})[0, 1] < 0.006


def test_small_counts_that_give_one_leaf_suggest_regression():
    rng = np.random.default_rng(0)
    exposure = rng.integers(0, 2, 600)
    with pytest.warns(lt.LogicTreeWarning, match='task="regression"'):
        lt.learn({"exposure": exposure, "claims": rng.poisson(0.1 + 0.3 * exposure)})
