"""What a notebook shows of a model or a result."""

from xml.etree import ElementTree

import pytest
import sympy

import logictree as lt
from tests.drawing.specimens import learned
from tests.support.paths import RESTAURANT


def test_entropy_and_gain_are_the_textbooks_sympy_expressions():
    tree = learned(RESTAURANT)
    assert (tree.entropy(), tree.gain()) == (1, sympy.Rational(4, 3) - sympy.log(3, 2) / 2)
    assert tree.entropy(1) == sympy.log(3, 2) - sympy.Rational(2, 3)
    assert float(tree.gain(1)) == pytest.approx(0.2516, abs=1e-4)
    assert {(tree.entropy(leaf), tree.gain(leaf)) for leaf in tree.leaves} == {(0, 0)}


def test_entropy_needs_a_node_with_counts():
    with pytest.raises(lt.LogicTreeError, match="learned from rows"):
        lt.parse("a and b").gain()
    with pytest.raises(lt.LogicTreeError, match="no node 99"):
        learned(RESTAURANT).entropy(99)


def cells(result):
    page = ElementTree.fromstring(f"<div>{result._repr_html_()}</div>")
    return [[cell.text or "" for cell in row] for row in page.iter("tr")]


def test_an_evaluation_shows_its_confusion_matrix_as_a_table():
    data = {"x": [1, 2, 3], "y": ["<b>", "<b>", "c"]}
    header, *rows = cells(lt.evaluate(lt.parse('if x > 1 then c else "<b>"'), data))
    assert header[1:3] == ['"<b>"', "c"]
    assert [row[:4] for row in rows] == [['"<b>"', "1", "1", "2"], ["c", "0", "1", "1"]]


def test_rules_show_as_a_table_in_their_authors_words():
    rules = lt.parse_rules('let N = 3\nif x < N then a  # few\nelse if y = "<b>" then b\nelse c')
    assert "let N = 3" in rules._repr_html_()
    assert cells(rules)[1:] == [
        ["if", "x < N", "a", "few"],
        ["else if", 'y = "<b>"', "b", ""],
        ["else", "", "c", ""],
    ]


def test_diffs_and_checks_show_their_report_as_text():
    rules = lt.parse_rules('if x = "<b>" then yes')
    for report in (lt.check(rules), lt.diff(lt.parse("x < 1"), lt.parse("x < 2"))):
        assert ElementTree.fromstring(report._repr_html_()).text == str(report)
