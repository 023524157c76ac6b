import gc
import math
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import logictree as lt
from logictree.runtime import kernels
from tests.support.reference_learner import (
    as_reference,
    candidates,
    merit,
    random_table,
    reference_tree,
    rows_by_node,
)

CRITERIA = ["entropy", "gain_ratio", "gini", "mistakes", "square_loss"]


def learn(table, criterion, **options):
    if criterion == "square_loss":
        return lt.learn(table, task="regression", prune="none", **options)
    return lt.learn(table, criterion=criterion, prune="none", **options)


def tables(criterion, count):
    for seed in range(count):
        rng = random.Random(seed)
        yield rng, random_table(rng, regression=criterion == "square_loss")


@pytest.fixture(params=["numpy", pytest.param("compiled", marks=pytest.mark.slow)])
def count(request, monkeypatch):
    """How many tables to try, with the kernels held to one way of running."""
    in_numpy = request.param == "numpy"
    monkeypatch.setattr(kernels, "STEPS_WORTH_LOADING", math.inf if in_numpy else 0)
    if in_numpy:
        monkeypatch.setattr(kernels, "_compiled", {})
    return 20 if in_numpy else 80


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_learner_equals_the_reference(criterion, count):
    for rng, table in tables(criterion, count):
        limits = rng.choice([{}, {}, {"max_depth": 2}, {"min_leaf": 3}, {"min_split": 6}])
        tree = learn(table, criterion, **limits)
        assert as_reference(tree, table) == reference_tree(table, criterion, **limits)
        assert nx.utils.graphs_equal(lt.Tree.from_networkx(tree.copy()), tree)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_binary_splits_are_the_best_groupings(criterion, count):
    for rng, table in tables(criterion, count // 2):
        min_leaf = rng.choice([1, 1, 3])
        tree = learn(table, criterion, splits="binary", min_leaf=min_leaf)
        lt.Tree.from_networkx(tree.copy())
        reaching = rows_by_node(tree, table)
        for node in set(tree) - set(tree.leaves):
            options = candidates(table, reaching[node], criterion, "binary", min_leaf)
            best, name, _, _ = max(options, key=lambda option: option[0])
            parts = [[table["y"][row] for row in reaching[child]] for child in tree[node]]
            assert (merit(parts, criterion), tree.nodes[node]["attribute"]) == (best, name)


def test_node_statistics_are_those_of_their_rows():
    for _, table in tables("square_loss", 30):
        tree = learn(table, "square_loss", max_depth=2)
        for node, rows in rows_by_node(tree, table).items():
            numbers = [Fraction(table["y"][row]) for row in rows]
            assert tree.nodes[node]["rows"] == len(rows)
            if rows:
                mean = sum(numbers) / len(rows)
                variance = sum((number - mean) ** 2 for number in numbers) / len(rows)
                assert tree.nodes[node]["mean"] == float(mean)
                assert tree.nodes[node]["variance"] == pytest.approx(float(variance))


@pytest.mark.parametrize("criterion", ["entropy", "gini", "square_loss"])
@pytest.mark.slow
def test_max_leaves_makes_the_best_splits_first(criterion):
    for rng, table in tables(criterion, 30):
        most = rng.randint(1, 7)
        full = learn(table, criterion, splits="binary")
        reaching = rows_by_node(full, table)
        order = list(nx.bfs_tree(full, 0))

        def gain(node, full=full, reaching=reaching, table=table):
            return merit(
                [[table["y"][row] for row in reaching[at]] for at in full[node]], criterion
            )

        leaves, gains = [0], []
        while len(leaves) < most and (inner := [at for at in order if at in leaves and full[at]]):
            best = max(inner, key=gain)
            gains.append(gain(best))
            leaves = [at for at in leaves if at != best] + list(full[best])
        tree = learn(table, criterion, splits="binary", max_leaves=most)
        assert len(tree.leaves) == len(leaves)
        if len(set(map(gain, set(full) - set(full.leaves)))) == len(full) - len(full.leaves):
            ours = rows_by_node(tree, table)
            assert sorted(ours[at] for at in tree.leaves) == sorted(reaching[at] for at in leaves)


@pytest.mark.parametrize(
    ("criterion", "gain"),
    [("entropy", 1), ("gain_ratio", 1), ("gini", 0.5), ("mistakes", 0.5), ("square_loss", 0.25)],
)
def test_min_gain_is_compared_exactly(criterion, gain):
    table = {"x": list("aaabbb"), "y": [0, 0, 0, 1, 1, 1]}
    assert len(learn(table, criterion, min_gain=gain)) == 3
    assert len(learn(table, criterion, min_gain=math.nextafter(gain, 2))) == 1


def test_min_gain_is_a_ratio_when_gain_ratio_looks_ahead():
    table = {"x": list("aaaabbbb"), "z": list("cdcdcdcd"), "y": list("pppqqqqp")}  # 0.189 at best
    sizes = [
        len(learn(table, "gain_ratio", min_gain=least, lookahead=True, max_depth=1))
        for least in (0.18, 0.19)
    ]
    assert sizes == [3, 1]


def test_learning_leaves_the_garbage_collector_alone(monkeypatch):
    for name in ("disable", "freeze", "set_threshold"):
        monkeypatch.delattr(gc, name)
    numbers = np.random.default_rng(0).random((2, 1500))
    assert len(learn({"x": numbers[0], "y": numbers[1]}, "square_loss")) == 2999


@pytest.mark.parametrize("criterion", ["entropy", "gini", "square_loss"])
@pytest.mark.slow
def test_lookahead_takes_the_best_two_levels(criterion):
    combine = math.prod if criterion == "entropy" else sum
    for _, table in tables(criterion, 25):
        rows, scores = range(len(table["y"])), {}
        for name in list(table)[:-1]:
            if options := list(candidates({name: table[name], "y": table["y"]}, rows, criterion)):
                own, _, _, parts = max(options, key=lambda option: option[0])
                below = [
                    [option[0] for option in candidates(table, part, criterion)] for part in parts
                ]
                scores[name] = combine([own, *(max(each) for each in below if each)]), own
        if scores and len(set(table["y"])) > 1:
            tree = learn(table, criterion, lookahead=True)
            assert tree.nodes[0]["attribute"] == max(scores, key=scores.get)


def test_a_long_column_is_sorted_to_its_last_bit():
    rng = np.random.default_rng(0)
    close = 1 + rng.permutation(30_000) * 2.0**-52
    x = rng.permutation(np.concatenate([close, -close, rng.normal(size=999), [0.0, -0.0, np.nan]]))
    tree = lt.learn({"x": x, "y": x > 1 + 12_345 * 2.0**-52}, prune="none", unknown="default")
    assert tree.edges[0, 1]["condition"].cuts == [1 + 12_345 * 2.0**-52]
    assert len(tree) == 3
    assert tree.schema["x"].default == np.sort(x)[(len(x) - 2) // 2]
