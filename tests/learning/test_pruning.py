import itertools
import random
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chi2, chi2_contingency

import logictree as lt
from logictree.api.reading import read_examples
from logictree.learning import select
from logictree.learning.attributes import schema_of
from logictree.learning.grow import grow
from logictree.learning.metrics import ExampleRows
from logictree.learning.options import learn_options
from logictree.learning.prune import chi2_surprise, pruning_sequence
from logictree.learning.rows import SortedRows
from logictree.learning.select import Choice
from logictree.learning.splitter import Splitter
from logictree.learning.to_tree import to_tree
from logictree.learning.workers import Workers
from tests.support.reference_learner import random_table, rows_by_node


def sequence(table, method, **settings):
    examples = read_examples(table)
    schema, rows = schema_of(examples), SortedRows(examples, Workers(1))
    splitter = Splitter(schema, rows.scale, learn_options(settings), Workers(1), examples.rows)
    grown = grow(rows, splitter)
    steps = pruning_sequence(grown, method)
    return [
        to_tree(
            Choice(grown.pruned_to(steps.step >= step), splitter.options), ExampleRows(examples)
        )
        for step in range(len(steps.strength) + 1)
    ]


def splits_of(tree, table):
    """A tree's inner nodes, each known by its rows."""
    return {tuple(rows) for node, rows in rows_by_node(tree, table).items() if tree[node]}


def loss(table, rows):
    answers = [table["y"][row] for row in rows]
    if not answers or isinstance(answers[0], str):
        return len(answers) - max(Counter(answers).values(), default=0)
    mean = sum(map(Fraction, answers)) / len(answers)
    return sum((Fraction(answer) - mean) ** 2 for answer in answers)


def all_prunings(tree, node=0):
    """Each subtree with the same root, as (inner nodes, leaves)."""
    yield [], [node]
    if tree[node]:
        for parts in itertools.product(*(all_prunings(tree, child) for child in tree[node])):
            inner, leaves = (list(itertools.chain(*side)) for side in zip(*parts, strict=True))
            yield [node, *inner], leaves


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.slow
def test_cost_pruning_walks_the_lower_hull_of_all_subtrees(regression):
    for seed in range(25):
        rng = random.Random(seed)
        table = random_table(rng, rows=25)
        if regression:
            table["y"] = [rng.gauss(0, 1) for _ in table["y"]]
        trees = sequence(
            table, "cost", max_depth=3, splits=rng.choice(["binary", "multiway"]), max_leaves=12
        )
        reaching = rows_by_node(trees[0], table)
        losses = {node: loss(table, rows) for node, rows in reaching.items()}
        options = [
            (
                len(leaves),
                sum(losses[leaf] for leaf in leaves),
                {tuple(reaching[at]) for at in inner},
            )
            for inner, leaves in all_prunings(trees[0])
        ]
        hull = [max(options, key=lambda option: option[0])]
        while hull[-1][0] > 1:
            size, total, _ = hull[-1]
            smaller = [option for option in options if option[0] < size]
            hull.append(min(smaller, key=lambda o: (Fraction(o[1] - total) / (size - o[0]), o[0])))
        assert [splits_of(tree, table) for tree in trees] == [option[2] for option in hull]


def errors_saved(tree, node):
    return sum(max(tree.nodes[at]["counts"]) for at in tree[node]) - max(tree.nodes[node]["counts"])


def unlikeliness(tree, node):
    counts = np.array([tree.nodes[child]["counts"] for child in tree[node]])
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    return -chi2_contingency(counts, correction=False).pvalue


@pytest.mark.parametrize(("method", "worth"), [("error", errors_saved), ("chi2", unlikeliness)])
@pytest.mark.slow
def test_each_step_collapses_the_least_worthy_siblings(method, worth):
    for seed in range(20):
        table = random_table(random.Random(seed), rows=25)
        trees = sequence(table, method)
        assert len(trees[-1]) == 1
        for tree, smaller in itertools.pairwise(trees):
            reaching = rows_by_node(tree, table)
            twigs = {
                tuple(reaching[node]): worth(tree, node)
                for node in tree
                if tree[node] and not any(tree[child] for child in tree[node])
            }
            (collapsed,) = splits_of(tree, table) - splits_of(smaller, table)
            assert twigs[collapsed] == pytest.approx(min(twigs.values()))


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 51])
def test_surprise_is_that_of_the_chi2_distribution(freedom):
    for statistic in (0.01, 1, 30, 900):
        assert chi2_surprise(statistic, freedom) == pytest.approx(
            -chi2.logsf(statistic, freedom), abs=1e-9
        )


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("method", ["error", "chi2", "cost"])
@pytest.mark.slow
def test_the_best_tree_on_development_rows_is_kept(method):
    for seed in range(16):
        rng = random.Random(seed)
        both, splits = random_table(rng, rows=60), rng.choice(["binary", "multiway"])
        if seed % 2:
            both["y"] = [rng.gauss(ord(label), 0.5) for label in both["y"]]
        table, dev = (
            {name: cells[part] for name, cells in both.items()}
            for part in (slice(30), slice(30, 60))
        )
        trees = sequence(table, method, splits=splits)
        best = min(reversed(trees), key=lambda tree: lt.evaluate(tree, dev).error)
        kept = lt.learn(table, prune=method, dev=dev, splits=splits, lookahead=False)
        assert splits_of(kept, table) == splits_of(best, table)
        assert kept.graph["learning"]["development_error"] == pytest.approx(
            lt.evaluate(best, dev).error
        )


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"prune": "none"}, {"prune": "chi2"}, {"dev": 0.3}], ids=str
)
@pytest.mark.parametrize("seeds", [[0], pytest.param([1, 2, 3], marks=pytest.mark.slow)])
@pytest.mark.slow
def test_the_order_of_rows_changes_nothing(regression, options, seeds):
    options = options | {"task": "regression" if regression else "classification"}
    for seed in seeds:
        rng = random.Random(seed)
        table, order = random_table(rng, regression, rows=70), rng.sample(range(70), 70)
        shuffled = {name: [cells[row] for row in order] for name, cells in table.items()}
        assert nx.utils.graphs_equal(lt.learn(table, **options), lt.learn(shuffled, **options))


def test_threads_change_nothing():
    rng = np.random.default_rng(0)
    table = {f"x{index}": rng.normal(size=25_000).round(index) for index in range(5)}
    table["y"] = (table["x1"] * table["x4"] + rng.normal(size=25_000) > 0).astype(int)
    one, three = (lt.learn(table, max_depth=9, threads=threads) for threads in (1, 3))
    assert nx.utils.graphs_equal(one, three)


def test_auto_prunes_noise_away_and_says_what_it_chose():
    rng = np.random.default_rng(1)
    x, noise = rng.random((2, 600))
    rows = {"x": x, "noise": noise, "y": (x > 0.5) ^ (rng.random(600) < 0.1)}
    tree = lt.learn(rows)
    assert (tree.tested, len(tree.leaves), tree.graph["learning"]["prune"]) == (["x"], 2, "cost")
    few = lt.learn({name: cells[:49] for name, cells in rows.items()}).graph["learning"]
    assert (few["prune"], few["splits"], few["lookahead"]) == ("none", "multiway", False)


def test_auto_looks_ahead_where_greed_is_blind():
    rng = np.random.default_rng(0)
    rows = {f"x{index}": rng.random(120) < 0.5 for index in range(8)}
    tree = lt.learn(rows | {"y": rows["x3"] ^ rows["x6"]})
    assert (tree.tested, len(tree.leaves)) == (["x3", "x6"], 4)


@pytest.mark.parametrize(
    "options",
    [
        {"criterion": "gain"},
        {"max_depth": -1},
        {"min_leaf": 1.5},
        {"dev": 1.5},
        {"folds": 1},
        {"min_gain": "1"},
    ],
    ids=str,
)
def test_bad_options_are_refused(options):
    with pytest.raises(lt.LogicTreeError):
        lt.learn({"x": [1, 2, 3], "y": list("aab")}, **options)


@pytest.mark.parametrize(
    ("rare", "prune", "validation"),
    [
        (100, "auto", "2 of 5 folds"),
        (60, "auto", "4 of 5 folds"),
        (10, "auto", "5-fold cross-validation"),
        (100, "cost", "5-fold cross-validation"),
    ],
)
def test_auto_tries_folds_until_enough_rows_are_held_out(rare, prune, validation, monkeypatch):
    monkeypatch.setattr(select, "ENOUGH_HELD_OUT", 80)
    x = np.arange(200) / 2
    tree = lt.learn({"x": x, "y": x < rare / 2}, prune=prune, lookahead=False)
    assert (tree.graph["learning"]["validation"], len(tree.leaves)) == (validation, 2)


@pytest.mark.parametrize(("noise", "min_split"), [(0, 2), (200, 10)])
def test_small_nodes_of_a_large_regression_are_split_where_that_pays(noise, min_split, monkeypatch):
    monkeypatch.setattr(select, "ENOUGH_HELD_OUT", 200)
    monkeypatch.setattr(select, "STEADY_LEAF", 1)
    rng = np.random.default_rng(0)
    x = rng.random(500) * 1000
    tree = lt.learn({"x": x, "y": x + rng.normal(size=500) * noise})
    assert tree.graph["learning"]["min_split"] == min_split
    assert (len(tree.leaves) > 250) == (not noise)
