import csv
import re

import pytest

import logictree as lt
from tests.support.paths import RESTAURANT, case
from tests.support.probes import chain


def labels(chart):
    """The text that Mermaid shows for each quoted label."""
    quoted = re.findall(r'"([^"]*)"', chart)
    return [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), text) for text in quoted]


def test_the_chart_has_the_trees_edges():
    tree = lt.learn(RESTAURANT)
    chart = lt.to_mermaid(tree)
    arrows = re.findall(r'n(\d+) -->\|"[^"]+"\| n(\d+)', chart)
    assert chart.startswith('flowchart TD\n  n0["Patrons?"]\n')
    assert [(int(parent), int(child)) for parent, child in arrows] == list(tree.edges)


def test_awkward_values_stay_text():
    chart = lt.to_mermaid(lt.learn(case(11)))
    with open(case(11), encoding="utf-8", newline="") as stream:
        _, *rows = csv.reader(stream)
    assert {cell for row in rows for cell in row} <= set(labels(chart))
    assert not re.search(r"[<&\\`]", chart)


def test_rules_are_drawn_as_their_tree_with_whole_thresholds():
    shown = labels(lt.to_mermaid(lt.parse_rules("x <= 0.30000000000000004")))
    assert "≤ 0.30000000000000004" in shown


def test_a_chart_past_mermaids_limit_comes_with_a_note():
    with pytest.warns(lt.LogicTreeWarning, match="this chart has 2,398"):
        lt.to_mermaid(chain(1200))


@pytest.mark.parametrize(
    "value", ["direction LR", "go direction  TB now", "style a:#1;", "classDef a:#1;"]
)
def test_no_label_holds_a_statement_that_mermaid_looks_for_between_quotes(value):
    chart = lt.to_mermaid(lt.parse(f'x = "{value}"'))
    assert value in labels(chart)
    assert not re.search(r"direction\s|style|classDef", " ".join(re.findall(r'"[^"]*"', chart)))
