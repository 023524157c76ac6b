import copy
import pickle
import random

import networkx as nx
import pytest

from logictree.model.condition import compare
from logictree.model.prediction import predict_table
from logictree.model.schema import Attribute, Schema
from logictree.model.tree import Tree
from logictree.runtime import kernels
from logictree.runtime.errors import LogicTreeError, ModelError
from tests.support.brute_force import CONFLICT, GAP, all_rows, as_table, outcome_of
from tests.support.random_models import random_rules, random_schema, random_tree

X = Attribute("x", "number")


def stump(left=None, right=None):
    graph = nx.DiGraph(schema=Schema((X,), Attribute("y", "category", ("high", "low"))))
    graph.add_node("root", attribute="x")
    graph.add_nodes_from([("a", {"outcome": "low"}), ("b", {"outcome": "high"})])
    graph.add_edge("root", "a", condition=left or compare(X, "<=", 5))
    graph.add_edge("root", "b", condition=right or compare(X, ">", 5))
    return graph


def test_a_graph_is_renumbered_in_preorder():
    tree = Tree.from_networkx(stump())
    assert dict(tree.nodes(data="outcome")) == {0: None, 1: "low", 2: "high"}
    assert nx.is_arborescence(tree)
    assert nx.shortest_path(tree, 0, 2) == [0, 2]


def test_filling_networkx_by_its_private_dicts_gives_the_graph_of_its_public_calls():
    public = nx.convert_node_labels_to_integers(stump())
    tree = Tree.from_networkx(public)
    for view in ("nodes", "succ", "pred", "edges", "in_degree", "out_degree"):
        assert dict(getattr(tree, view)) == dict(getattr(public, view))


def test_copies_are_plain_graphs_and_pickles_are_trees():
    tree = Tree.from_networkx(stump())
    plain = [tree.copy(), tree.subgraph([0, 1]), tree.reverse(), nx.relabel_nodes(tree, str)]
    assert {type(graph) for graph in plain} == {nx.DiGraph}
    plain[0].nodes[1]["outcome"] = "high"
    assert Tree.from_networkx(plain[0]).nodes[1]["outcome"] == "high"
    for twin in (pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree)):
        assert type(twin) is Tree
        assert nx.utils.graphs_equal(twin, tree)


def test_a_tree_is_read_only():
    tree = Tree.from_networkx(stump())
    for change in (lambda: tree.add_edge(1, 2), lambda: tree.nodes[1].update(outcome="high")):
        with pytest.raises(LogicTreeError, match="read-only"):
            change()


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (stump(left=compare(X, "<", 5)), "No edge out of node 0 takes x = 5"),
        (stump(left=compare(X, "<=", 6)), "Two edges out of node 0 take 5 < x <= 6"),
        (stump(left=5), "needs a condition"),
        (stump().subgraph("ab"), "one root"),
        (nx.DiGraph([(0, 1)]), "Schema"),
    ],
)
def test_an_unsound_graph_is_refused(graph, message):
    with pytest.raises(ModelError, match=message):
        Tree.from_networkx(graph)


@pytest.mark.parametrize(
    "steps", [10**9, pytest.param(0, marks=pytest.mark.slow)], ids=["interpreted", "compiled"]
)
def test_trees_predict_as_their_edges_say(steps, monkeypatch):
    monkeypatch.setattr(kernels, "STEPS_WORTH_LOADING", steps)
    for seed in range(60):
        rng = random.Random(seed)
        schema = random_schema(rng, classes=rng.choice([0, 2, 3]))
        tree, rows = random_tree(rng, schema), all_rows(schema)
        expected = [outcome_of(tree, row) for row in rows]
        assert list(predict_table(tree, as_table(schema, rows))) == expected


def test_rules_predict_by_tiers_and_refuse_gaps_and_conflicts():
    for seed in range(60):
        rng = random.Random(seed)
        schema = random_schema(rng, 2)
        rules = random_rules(rng, schema, sound=False)
        for row in rng.choices(all_rows(schema), k=10):
            expected = outcome_of(rules, row)
            if expected in (GAP, CONFLICT):
                with pytest.raises(ModelError, match=expected.strip("<>")):
                    predict_table(rules, as_table(schema, [row]))
            else:
                assert predict_table(rules, as_table(schema, [row]))[0] == expected
