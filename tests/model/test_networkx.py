import json
import random

import networkx as nx
import pytest

import logictree as lt
from logictree.model.tree import edges_in
from tests.support.paths import RESTAURANT
from tests.support.random_models import random_schema, random_tree

ROWS = {"x": list(range(13)), "y": list("aaaaaaabbbbaa")}


def through(form, graph, folder):
    if form == "json":
        text = json.dumps(nx.node_link_data(graph, edges="edges"))
        return nx.node_link_graph(json.loads(text), edges="edges")
    getattr(nx, f"write_{form}")(graph, folder / "graph")
    return getattr(nx, f"read_{form}")(folder / "graph")


@pytest.mark.parametrize("form", ["graphml", "gexf", "json"])
def test_a_learned_tree_survives_a_file_with_its_counts(form, tmp_path):
    weighted = lt.learn(ROWS, weights=[0.5, *[1] * 12], prune="none")
    numbers = lt.learn(ROWS | {"y": [x / 2 for x in range(13)]}, task="regression", max_depth=2)
    for tree in (lt.learn(RESTAURANT), weighted, numbers):
        back = lt.Tree.from_networkx(through(form, tree.to_networkx(), tmp_path))
        assert lt.to_text(back).splitlines()[1:] == lt.to_text(tree).splitlines()[1:]
        assert back.schema == tree.schema


def test_random_trees_come_back_as_they_were():
    rng = random.Random(0)
    for _ in range(40):
        tree = random_tree(rng, random_schema(rng, awkward=True, classes=rng.choice([0, 2, 3])))
        back = lt.Tree(tree.to_networkx())
        assert type(back) is lt.Tree
        assert (back.schema, edges_in(back)) == (tree.schema, edges_in(tree))
        assert dict(back.nodes(data=True)) == dict(tree.nodes(data=True))


def test_a_tree_built_by_hand_decides_as_its_rules():
    graph = nx.DiGraph()
    graph.add_edge("top", "poor", condition="income <= 20000")
    graph.add_edge("top", "rich", condition="income > 20000")
    graph.add_edge("poor", "owner", condition="home = owned")
    graph.add_edge("poor", "other", condition="home != owned")
    nx.set_node_attributes(graph, {"rich": "lend", "owner": "lend", "other": "refuse"}, "outcome")
    rules = lt.parse_rules("if income > 20000 or home = owned then lend else refuse")
    assert lt.equivalent(lt.Tree.from_networkx(graph), rules)


def test_edges_may_list_the_values_of_a_category():
    graph = nx.DiGraph()
    for hue, outcome in {"red": "stop", "green": "go"}.items():
        graph.add_edge("hue", hue, condition=f"hue = {hue}")
        graph.nodes[hue]["outcome"] = outcome
    assert list(lt.predict(lt.Tree(graph), {"hue": ["green", "blue"]}, "skip")) == ["go", None]


@pytest.mark.parametrize("copied", [lt.Tree.copy, lt.Tree.to_networkx, nx.DiGraph])
def test_an_edit_drops_just_the_counts_that_it_made_false(copied):
    tree = lt.learn(ROWS, prune="none")
    graph = copied(tree)
    assert "7 of 7" in lt.to_svg(lt.Tree.from_networkx(graph))
    left, right = graph[0]
    graph.edges[0, left]["condition"], graph.edges[0, right]["condition"] = "x <= 8", "x > 8"
    edited = lt.Tree.from_networkx(graph)
    assert [node for node, rows in edited.nodes(data="rows") if rows] == [0]
    assert " of 7" not in lt.to_svg(edited)
    assert lt.equivalent(edited, lt.to_rules(edited))
    with pytest.raises(lt.LogicTreeError, match="refit"):
        lt.predict_proba(edited, ROWS)
    assert "7 of 9" in lt.to_svg(lt.refit(edited, ROWS))


def test_a_new_outcome_keeps_the_counts():
    graph = lt.learn(ROWS, prune="none").copy()
    graph.nodes[1]["outcome"] = "b"
    assert lt.Tree.from_networkx(graph).nodes[1]["counts"] == (7, 0)


def test_a_word_that_may_be_a_column_is_still_in_doubt_after_graphml():
    tree = lt.parse("if author != reviewer and kg / days > 2 then merge else wait")
    text = "\n".join(nx.generate_graphml(tree.to_networkx()))
    back = lt.Tree.from_networkx(nx.parse_graphml(text))
    with pytest.raises(lt.LogicTreeError, match="could be text or another column"):
        lt.to_sql(back)
