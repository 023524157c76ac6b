"""However the search is run and cut up, it finds the same splits."""

import math

import numpy as np
import pytest

import logictree as lt
from logictree.learning import lookahead
from logictree.learning.scans import batch, categories, classes
from logictree.learning.scans.contests import Contests
from logictree.learning.scans.merits import Scoring
from logictree.runtime import kernels

pytestmark = pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")


def random_task(seed):
    """A table with ties, blanks and categories of few and of many values, and options for it."""
    rng = np.random.default_rng(seed)
    rows, labels = int(rng.integers(40, 250)), int(rng.choice([0, 0, 2, 2, 3, 30]))

    def category(values):
        return [None if at == values else f"v{at}" for at in rng.integers(0, values + 1, rows)]

    fine, coarse = rng.normal(size=rows), rng.integers(0, 6, rows).astype(float)
    signal = fine + coarse / 3 + rng.normal(size=rows)
    table = {
        "fine": np.where(rng.random(rows) < 0.1, np.nan, fine),
        "coarse": coarse,
        "few": category(int(rng.integers(1, 7))),
        "many": category(14),
        "y": signal.round(int(rng.choice([0, 9]))),
    }
    options = {"prune": "none", "splits": str(rng.choice(["binary", "binary", "multiway"]))}
    options |= {"task": "regression", "min_leaf": int(rng.choice([1, 1, 3]))}
    if labels:
        table["y"] = [f"c{rank * labels // rows}" for rank in signal.argsort().argsort()]
        criterion = str(rng.choice(["entropy", "entropy", "gain_ratio", "gini", "mistakes"]))
        options |= {"task": "classification", "criterion": criterion}
    extras = [
        {},
        {},
        {"weights": rng.integers(1, 4, rows)},
        {"weights": rng.lognormal(size=rows)},
        {"lookahead": True, "max_depth": 3},
        {"increasing": ["fine"], "decreasing": ["coarse"], "positive": "c0" if labels else None}
        if labels <= 2
        else {},
    ]
    return table, options | extras[seed % len(extras)]


def content(tree):
    return dict(tree.nodes(data=True)), list(tree.edges(data="condition"))


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 200), marks=pytest.mark.slow)])
@pytest.mark.slow
def test_numpy_and_compiled_kernels_give_one_tree_in_batches_of_any_size(seeds, monkeypatch):
    def learned(seed, *, compiled, cramped):
        table, options = random_task(seed)
        with monkeypatch.context() as patch:
            patch.setattr(kernels, "STEPS_WORTH_LOADING", 0 if compiled else math.inf)
            if not compiled:
                patch.setattr(kernels, "_compiled", {})
            if cramped:
                patch.setattr(batch, "BATCH_SLOTS", 2000)
                patch.setattr(batch, "MOST_SLOTS_OF_RUN", 100)
                patch.setattr(categories, "MANY_ROUTES", 0)
                patch.setattr(classes, "FEW_SLOTS", 0)
                patch.setattr(lookahead, "_MOST_ENTRIES", 1000)
            return content(lt.learn(table, **options))

    for seed in seeds:
        expected = learned(seed, compiled=False, cramped=False)
        assert learned(seed, compiled=True, cramped=seed % 2) == expected, seed
        assert learned(seed, compiled=False, cramped=True) == expected, seed


def test_the_groupings_of_many_classes_are_scored_a_batch_at_a_time(monkeypatch):
    sizes, of_pairs = [], Scoring.of_pairs

    def noted(scoring, pairs, base):
        sizes.append(pairs.size)
        return of_pairs(scoring, pairs, base)

    monkeypatch.setattr(Scoring, "of_pairs", noted)
    # Each value has five classes of its own, so any even halves are best.
    table = {"x": [f"v{row // 5}" for row in range(200)], "y": [f"c{row}" for row in range(200)]}
    tree = lt.learn(table, splits="binary", prune="none", max_depth=1)
    assert [tree.nodes[child]["rows"] for child in tree[0]] == [100, 100]
    assert max(sizes) <= 4 * batch.BATCH_SLOTS < sum(sizes)


@pytest.mark.parametrize("weights", [None, np.sqrt(np.arange(1, 301)).repeat(2) ** 9])
@pytest.mark.parametrize(
    "options", [{}, {"criterion": "gain_ratio"}, {"criterion": "gini"}, {"task": "regression"}]
)
def test_groupings_that_all_gain_nothing_leave_one_candidate(options, weights, monkeypatch):
    routes, winners = [], Contests.winners

    def noted(contests, splits, near):
        routes.append(len(splits.route_entry))
        return winners(contests, splits, near)

    monkeypatch.setattr(Contests, "winners", noted)
    table = {"pair": [f"p{row // 2}" for row in range(600)], "y": [0, 1] * 300}
    tree = lt.learn(table, splits="binary", prune="none", max_depth=1, weights=weights, **options)
    assert len(tree) == 3
    assert routes == [300]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_huge_targets_are_cross_validated_without_overflow():
    table = {"x": list("abc") * 20, "y": np.random.default_rng(0).normal(size=60) * 1e139}
    assert len(lt.learn(table, splits="multiway")) == 1
