"""However the search is run and cut up, it finds the same splits."""

import math

import numpy as np
import pytest

import logictree as lt
from logictree.learning import lookahead
from logictree.learning.scans import batch, classes
from logictree.model import kernels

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
        {"increasing": ["fine"], "decreasing": ["coarse"]} if labels <= 2 else {},
    ]
    return table, options | extras[seed % len(extras)]


def content(tree):
    return dict(tree.nodes(data=True)), list(tree.edges(data="condition"))


@pytest.mark.parametrize("seeds", [range(18), pytest.param(range(18, 400), marks=pytest.mark.slow)])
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
                patch.setattr(classes, "FEW_SLOTS", 0)
                patch.setattr(lookahead, "_MOST_ENTRIES", 1000)
            return content(lt.learn(table, **options))

    for seed in seeds:
        expected = learned(seed, compiled=False, cramped=False)
        assert learned(seed, compiled=True, cramped=seed % 2) == expected, seed
        assert learned(seed, compiled=False, cramped=True) == expected, seed
