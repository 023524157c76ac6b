"""Pictures in which equal subtrees are drawn once."""

import random
from html import unescape

import pygraphviz
import pytest

import logictree as lt
from logictree.drawing.palette import ACCENT
from tests.drawing.specimens import groups, labels, learned, seeded_tree, steps, texts
from tests.drawing.test_wording import probes
from tests.support.paths import RESTAURANT, case

PAIRS = "a1 and b1 or a2 and b2 or a3 and b3"


def xor(count):
    return lt.parse_rules(" xor ".join(f"x{index}" for index in range(count)))


def nodes(model, **options):
    return lt.to_svg(model, **options).count('class="node"')


@pytest.mark.parametrize("count", [1, 3, 30])
def test_xor_has_two_nodes_for_each_variable_and_one_more(count):
    assert nodes(xor(count), share=True) == 2 * count + 1


def test_the_order_decides_the_size(cli):
    assert nodes(lt.parse_rules(PAIRS), share=True) == 8
    assert nodes(lt.parse_rules(PAIRS), share=True, order=["a1", "a2", "a3"]) == 16
    finished = cli("draw", "-e", PAIRS, "--share", "--order", "a1, a2,a3", "-o", "-")
    assert finished.out.count('class="node"') == 16
    assert cli("draw", "-e", PAIRS, "--order", "b3").out.splitlines()[1] == "├── not b3"


def test_parse_shares_without_building_the_tree(cli, tmp_path):
    assert cli("parse", case(18), "--share", "-o", tmp_path / "wide.svg").code == 0
    assert (tmp_path / "wide.svg").read_text("utf-8").count('class="node"') == 42


def test_left_alone_only_a_model_without_counts_whose_tree_would_fold_is_shared():
    assert nodes(xor(3)) == 15
    assert nodes(xor(8)) == nodes(lt.to_tree(xor(8))) == 17
    assert nodes(lt.load(case(18))) == 42
    assert nodes(xor(8), depth=2) == 7
    assert nodes(xor(8), share=False) == nodes(steps(100)) == 31


def test_a_learned_tree_is_shared_without_its_counts():
    svg = lt.to_svg(learned(RESTAURANT), share=True)
    assert labels(svg, "node").count("Yes") == 1
    assert "rows" not in svg


def test_depth_counts_the_fewest_tests_that_reach_a_node():
    svg = lt.to_svg(xor(8), share=True, depth=2)
    assert labels(svg, "node")[3:] == ["x2? + more"] * 2
    assert "12 of 17 nodes are hidden" in labels(svg, "heading")[0]


def test_a_large_diagram_folds_and_says_so(tmp_path):
    with pytest.warns(lt.LogicTreeWarning, match="of the diagram's 121 nodes"):
        lt.draw(xor(60), tmp_path / "xor.svg", share=True)
    with pytest.raises(lt.LimitError, match="the limit is 5,000"):
        lt.to_svg(lt.parse_rules(" or ".join(f"x{n}" for n in range(120))), share=True, depth=120)


def test_highlight_marks_only_the_branches_taken():
    svg = lt.to_svg(xor(3), share=True, highlight={"x0": True, "x1": True, "x2": True})
    taken = [edge[0].text for edge in groups(svg, "edge") if edge[1].get("stroke") == ACCENT]
    assert taken == ["x0", "x1", "x2"]
    framed = [n for n in groups(svg, "node") if any(each.get("stroke") == ACCENT for each in n)]
    assert [texts(node)[0] for node in framed] == ["x0?", "x1?", "x2?", "true"]


def test_a_chart_pools_the_rows_of_every_path_to_its_node():
    data = {"a": [True, False], "b": [True, False], "x": [1, 9], "outcome": [False, True]}
    svg = lt.to_svg(lt.parse_rules("(a xor b) or x > 5"), share=True, data=data)
    assert "x? 1 9 ≤ 5 > 5" in labels(svg, "node")


@pytest.mark.filterwarnings("ignore::logictree.LogicTreeWarning")
@pytest.mark.parametrize("seed", range(12))
def test_following_the_drawn_branches_gives_the_models_outcome(seed):
    tree, rng = seeded_tree(seed), random.Random(seed)
    order = rng.sample(list(tree.schema), 2)
    graph = pygraphviz.AGraph(string=lt.to_dot(tree, share=True, order=order, depth=99))
    choices = {
        name: [
            value
            for value in probes(each)
            if value is not None and each.point_of(value) is not None
        ]
        + [None] * each.nullable
        for name, each in tree.schema.items()
    }
    rows = [{name: rng.choice(values) for name, values in choices.items()} for _ in range(40)]
    declarations = "\n".join(f"attribute {each}" for each in tree.schema.values())

    def tooltip(part):
        return unescape(part.attr["tooltip"])

    takes = {
        edge: lt.predict(lt.parse_rules(f"{declarations}\n{tooltip(edge)}"), rows)
        for edge in graph.edges()
    }
    for index, outcome in enumerate(lt.predict(tree, rows)):
        node = graph.get_node("0")
        while edges := graph.out_edges(node):
            (node,) = [edge[1] for edge in edges if takes[edge][index]]
        assert tooltip(node).endswith(f" = {outcome}")


@pytest.mark.parametrize(
    ("options", "message"), [({"share": "yes"}, "share must be"), ({"order": ["x9"]}, "x9")]
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.to_svg(xor(2), **options)
