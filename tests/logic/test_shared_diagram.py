import random

import networkx as nx
import pytest

import logictree as lt
from logictree.logic.trees import shared_diagram
from tests.support.brute_force import all_rows, holds, outcome_of
from tests.support.random_models import random_rules, random_schema, random_tree

PAIRS = "a1 and b1 or a2 and b2 or a3 and b3"


def followed(graph, row):
    node = 0
    while graph[node]:
        (node,) = (to for to, edge in graph[node].items() if holds(edge["condition"], row))
    return graph.nodes[node]["outcome"]


def assert_in_order(graph, order):
    ranks = {
        node: order.index(name) if name in order else len(order)
        for node, name in graph.nodes(data="attribute")
    }
    assert all(ranks[a] < ranks[b] or ranks[b] == len(order) for a, b in graph.edges)


@pytest.mark.parametrize("seed", range(60))
def test_a_diagram_is_reduced_and_gives_the_outcome_of_every_row(seed):
    rng = random.Random(seed)
    schema = random_schema(rng, classes=rng.choice([2, 3, 0]))
    model = (random_rules if seed % 2 else random_tree)(rng, schema)
    order = rng.sample(list(schema), rng.randint(0, len(schema)))
    graph, tree = shared_diagram(model, order), lt.to_tree(model, order=order)
    for row in all_rows(schema):
        assert followed(graph, row) == outcome_of(tree, row) == outcome_of(model, row)
    assert list(graph) == list(range(len(graph)))
    assert all(parent < child for parent, child in graph.edges)
    assert nx.descendants(graph, 0) == set(graph) - {0}
    assert all(len(graph[node]) != 1 for node in graph)
    assert len({str((graph.nodes[node], dict(graph[node]))) for node in graph}) == len(graph)
    assert_in_order(graph, order)
    assert_in_order(tree, order)
    lt.Tree.from_networkx(tree.copy())


@pytest.mark.parametrize("size", [1, 8, 30])
def test_parity_has_two_nodes_a_variable(size):
    parity = lt.parse_rules(" xor ".join(f"x{at}" for at in range(size)))
    assert len(shared_diagram(parity)) == 2 * size + 1


def test_the_order_decides_the_size():
    rules = lt.parse_rules(PAIRS)
    assert len(shared_diagram(rules)) == 8
    assert len(shared_diagram(rules, ["a1", "a2", "a3"])) == 16
    with pytest.raises(lt.LimitError, match="15 nodes"):
        shared_diagram(rules, ["a1", "a2", "a3"], max_nodes=15)


def test_a_gap_is_one_leaf_with_no_answer():
    diagram = shared_diagram(lt.parse_rules("if a and b then x"))
    assert [each["outcome"] for each in diagram.nodes.values() if "outcome" in each] == [None, "x"]


def test_depth_is_no_obstacle():
    assert len(shared_diagram(lt.parse_rules(" or ".join(f"a{at}" for at in range(1200))))) == 1202


@pytest.mark.parametrize(
    ("text", "order", "message"),
    [
        (PAIRS, ["a1", "b11"], "no attribute b11.*b1"),
        (PAIRS, ["a1", "b1", "a1"], "a1 twice"),
        (PAIRS, {"a1"}, "list of the names"),
        ("if a then x\nif b then y\nelse z", ["a"], "conflict"),
    ],
)
def test_bad_orders_and_unsound_rules_are_refused(text, order, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.parse(text, order=order)
    with pytest.raises(lt.LogicTreeError, match=message):
        shared_diagram(lt.parse_rules(text), order)
