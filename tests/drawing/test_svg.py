import importlib
import os
import runpy
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import logictree as lt
from logictree.api.drawing import draw_changes
from logictree.drawing.palette import ACCENT, CLASS_COLOURS, INK
from tests.drawing.specimens import SVG, fan, groups, labels, learned, lines, steps, texts, tooltips
from tests.support.paths import EXAMPLES, RESTAURANT, ROOT, TRUE_DECISION, case, needs_data, table


def marked(svg):
    """The words of each node that has a marked frame, its answer included."""
    nodes = groups(svg, "node")
    return [" ".join(texts(n)) for n in nodes if any(each.get("stroke") == ACCENT for each in n)]


def corners(polygon):
    return [[float(each) for each in point.split(",")] for point in polygon.get("points").split()]


def test_the_restaurant_tree_has_questions_answers_counts_and_a_legend():
    svg = lt.to_svg(learned(RESTAURANT))
    assert labels(svg, "node") == [
        *("Patrons? 12 rows", "Hungry? 6 rows", "No 2 of 2", "Type? 4 rows", "Yes 1 of 1"),
        *("No 1 of 1", "Fri/Sat? 2 rows", "No 1 of 1", "Yes 1 of 1", "No 2 of 2", "Yes 4 of 4"),
    ]
    assert labels(svg, "edge") == [
        *("Full", "No", "Yes", "Burger, French", "Italian", "Thai", "No", "Yes", "None", "Some")
    ]
    assert lines(svg, "heading") == [
        ["Decision tree for WillWait", "8 leaves · depth 4 · 12 rows", "WillWait", "No", "Yes"]
    ]
    assert ElementTree.fromstring(svg).find(f"{SVG}title").text == "Decision tree for WillWait"
    assert learned(RESTAURANT)._repr_svg_() == svg


def test_branches_are_as_thick_as_their_rows():
    edges = groups(lt.to_svg(learned(RESTAURANT), depth=1), "edge")
    widths = [float(edge.find(f"{SVG}path").get("stroke-width")) for edge in edges]
    assert [12 * width / sum(widths) for width in widths] == pytest.approx([6, 2, 4], abs=0.1)


def test_tooltips_hold_the_path_the_counts_and_the_exact_gain():
    svg = lt.to_svg(learned(RESTAURANT))
    assert tooltips(svg, "node")[0].endswith("gain 0.541 bits, exactly 4/3 - log2(3)/2")
    assert tooltips(svg, "node")[2].splitlines() == [
        *("WillWait = No", "if Patrons = Full", "and Hungry = No", "2 rows, 17% of all", "No 2")
    ]
    assert "Type in {Burger, French}" in tooltips(svg, "edge")


def test_a_lone_leaf_is_one_node():
    assert [each[0] for each in lines(lt.to_svg(learned(case(3))), "node")] == ["pass"]


def test_tiny_thresholds_show_as_two_numbers():
    shown = {float(label[2:]) for label in labels(lt.to_svg(learned(case(6))), "edge")}
    assert len(shown) == 2
    assert min(shown) > 0


def test_awkward_values_show_unchanged():
    tree = learned(case(11))
    svg = lt.to_svg(tree)
    assert len(groups(svg, "node")) == 8
    assert lines(svg, "edge") == [[value] for value in tree.schema["part"].values]
    assert sorted(each[0] for each in lines(svg, "node")[1:]) == list(tree.schema.classes)


def test_characters_that_xml_forbids_are_spelt_out():
    svg = lt.to_svg(fan(["a\x00", "b\x0b\ufffe", "c\ud800", "", " d"], name="\x01"), title="\x02")
    assert labels(svg, "edge") == [r"a\x00", r"b\x0b\ufffe", r"c\ud800", '""', '" d"']


def test_leaves_merge_only_where_their_outcomes_are_the_same_value():
    tree = lt.parse(
        'if x = a then 1\nif x = b then true\nif x = c then "1"\nif x = d then 1\nelse 2'
    )
    assert sorted(labels(lt.to_svg(tree), "node")) == ['"1"', "1", "2", "true", "x?"]


def test_a_question_is_not_merged_into_one_answer():
    assert labels(lt.to_svg(fan(["a", "b"], ["same", "same"])), "edge") == ["a", "b"]


def test_depth_folds_into_summary_nodes():
    svg = lt.to_svg(learned(RESTAURANT), depth=1)
    assert labels(svg, "node")[1] == "Hungry? 67% No 6 rows + 6 leaves"
    assert "Folded below depth 1: 6 of 8 leaves are hidden." in labels(svg, "heading")[0]
    assert labels(lt.to_svg(learned(RESTAURANT), depth=0), "node") == [
        "Patrons? 50% Yes 12 rows + 8 leaves"
    ]


@pytest.mark.parametrize("chain", [False, True])
@pytest.mark.slow
def test_a_large_tree_folds_by_itself_and_says_so(tmp_path, chain):
    tree = steps(1200, chain=chain)
    with pytest.warns(lt.LogicTreeWarning, match="of the tree's 1,200 leaves"):
        lt.draw(tree, tmp_path / "tree.svg")
    svg = (tmp_path / "tree.svg").read_text(encoding="utf-8")
    assert len(groups(svg, "node")) == 31
    assert "Folded to stay readable" in labels(svg, "heading")[0]
    assert len(groups(lt.to_svg(steps(32, chain=chain)), "node")) == 63


def test_very_many_branches_fold_into_one():
    nodes = labels(lt.to_svg(fan([f"v{index:03}" for index in range(200)])), "node")
    assert len(nodes) == 17
    assert nodes[-1] == "185 more branches 1% v199 185 rows + 185 leaves"


def test_too_many_nodes_are_refused(monkeypatch):
    importlib.import_module("logictree.drawing.page")  # It copies the limit as it loads.
    monkeypatch.setattr("logictree.drawing.outline.MAX_DRAWN_NODES", 100)
    with pytest.raises(lt.LimitError, match=r"more than 100 nodes.*with depth"):
        lt.to_svg(steps(64), depth=9)
    monkeypatch.setattr("logictree.drawing.page.MAX_DRAWN_NODES", 100)
    with pytest.raises(lt.LimitError, match="127 nodes; the limit for a page is 100"):
        lt.to_html(steps(64))


def test_detail_and_title():
    tree = learned(RESTAURANT)
    assert lines(lt.to_svg(tree, detail="low"), "node")[1] == ["Hungry?"]
    full = ["Hungry?", "6 rows · 50%", "No 4", "Yes 2", "gain 0.252 bits"]
    assert lines(lt.to_svg(tree, detail="full"), "node")[1] == full
    assert lines(lt.to_svg(tree, title="Wait & see"), "heading")[0][0] == "Wait & see"
    assert lines(lt.to_svg(tree, title=""), "heading")[0][0].startswith("8 leaves")


def test_direction():
    def shape(**options):
        root = ElementTree.fromstring(lt.to_svg(fan([f"value {n}" for n in range(25)]), **options))
        return int(root.get("width")) / int(root.get("height"))

    assert shape(direction="down") > 4
    assert shape() == shape(direction="right") < 1


def test_highlight_marks_a_path_as_far_as_the_row_goes():
    svg = lt.to_svg(learned(RESTAURANT), highlight={"Patrons": "Full", "Hungry": "Yes"})
    assert marked(svg) == ["Patrons? 12 rows", "Full Hungry? 6 rows", "Yes Type? 4 rows"]
    assert sum(edge[1].get("stroke") == ACCENT for edge in groups(svg, "edge")) == 2
    assert "goes on by Type, which is not given" in labels(svg, "heading")[0]


def test_a_highlighted_path_is_never_folded_away():
    assert marked(lt.to_svg(steps(1000), highlight={"x": 777}))[-1] == "≤ 777.5 odd 1 of 1"


def test_a_diff_marks_just_the_changed_leaves(tmp_path):
    old, new = lt.parse_rules("member and bill > 40"), lt.parse_rules("member and bill > 50")
    draw_changes(
        old, new, lt.diff(old, new), tmp_path / "diff.svg", ("old", "new"), keep_case=False
    )
    svg = (tmp_path / "diff.svg").read_text(encoding="utf-8")
    assert marked(svg) == ["≤ 50 false changed"]
    assert "bill <= 50" in tooltips(svg, "node")[labels(svg, "node").index("false changed")]


def test_charts_show_the_rows_on_each_side_of_the_threshold():
    data = {"x": [1, 2, 3, 4, 4.1, 9], "y": ["a", "a", "a", "a", "b", "b"]}
    root = groups(lt.to_svg(lt.learn(data), data=data, detail="low"), "node")[0]
    cut = corners(next(each for each in root if each.get("fill") == INK and each.get("points")))
    for colour, is_left, rows in zip(CLASS_COLOURS, (True, False), (4, 2), strict=False):
        bars = [corners(each) for each in root if each.get("fill") == colour]
        assert len(bars) == rows
        assert all((bar[0][0] < cut[0][0]) == is_left for bar in bars)


def test_bars_show_the_class_shares():
    node = groups(lt.to_svg(learned(RESTAURANT)), "node")[1]
    bars = [corners(each) for each in node if each.get("fill") in CLASS_COLOURS]
    no, yes = (bar[2][0] - bar[0][0] for bar in bars)
    assert no / (no + yes) == pytest.approx(4 / 6, abs=0.02)


@pytest.mark.parametrize(("direction", "axis"), [("down", "x"), ("right", "y")])
def test_branches_keep_their_order(direction, axis):
    svg = lt.to_svg(steps(8), direction=direction)
    leaves = [node for node in groups(svg, "node") if texts(node)[-1] == "1 of 1"]
    places = [float(leaf.findall(f"{SVG}text")[-1].get(axis)) for leaf in leaves]
    assert len(places) == 8
    assert places == sorted(places)


def test_long_texts_that_differ_look_different():
    svg = lt.to_svg(learned(case(37), prune="none"))
    assert len(set(labels(svg, "edge"))) == 4
    assert len({each.partition("?")[0] for each in labels(svg, "node") if "?" in each}) == 2
    values = ["a" * 20_000, "a" * 20_001, *(f"{'b' * 9000}{x}{'b' * 9000}" for x in "xy")]
    svg = lt.to_svg(fan(values))
    assert len(set(labels(svg, "edge"))) == len(set(labels(svg, "node")[1:])) == 4
    assert {f"part = {value}" for value in values} == set(tooltips(svg, "edge"))


def test_charts_name_categories_and_can_do_without_outcomes():
    assert lines(lt.to_svg(learned(RESTAURANT), data=RESTAURANT), "node")[0] == [
        *("Patrons?", "Full", "None", "Some", "12 rows")
    ]
    with pytest.warns(lt.LogicTreeWarning, match="tree's own outcomes"):
        svg = lt.to_svg(lt.parse("x > 2"), data={"x": [1.5, 30]})
    assert lines(svg, "node")[0] == ["x?", "1.5", "30", "2 rows"]


@pytest.mark.parametrize(
    "rules",
    [
        "if x > 1e308 then 1.7e308 else -1.7e308",
        "if x > 0 then 5e-324 else 0.0",
        "if x > 1 then 0.5 else 0.5",
    ],
)
def test_extreme_numbers_draw(rules):
    data = {"x": [-1.7e308, 1.7e308], "outcome": [-1.7e308, 1.7e308]}
    svg = lt.to_svg(lt.parse(rules), data=data)
    assert groups(svg, "node")
    assert "nan" not in svg
    assert "inf" not in svg


@pytest.mark.slow
def test_the_gallery_is_what_its_script_draws(tmp_path):
    runpy.run_path(str(EXAMPLES / "gallery.py"))["draw_gallery"](tmp_path)
    # Positions depend on the machine's fonts; the nodes and their tooltips do not.
    drawn, kept = (
        {path.name: tooltips(path.read_text("utf-8"), "node") for path in folder.glob("*.svg")}
        for folder in (tmp_path, ROOT / "docs" / "gallery")
    )
    assert drawn == kept, "Run python examples/gallery.py."


@pytest.mark.slow
def test_the_bytes_are_the_same_on_every_run():
    program = (
        f"import logictree as lt; model = lt.load({str(TRUE_DECISION)!r});"
        "print(lt.to_svg(model), lt.to_dot(model), lt.to_html(model))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-Xutf8", "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("name", ["credit-g", "soybean", "auto-mpg", "titanic", "segment"])
def test_fifteen_leaves_are_legible_at_a_thousand_pixels(name):
    tree = learned(table(name), max_leaves=15, splits="binary", prune="none")
    root = ElementTree.fromstring(lt.to_svg(tree))
    smallest = min(float(text.get("font-size")) for text in root.iter(f"{SVG}text"))
    assert len(tree.leaves) == 15
    assert smallest * 1000 / int(root.get("width")) >= 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": -1}, "depth must be a whole number"),
        ({"depth": "2"}, "depth must be a whole number"),
        ({"direction": "LR"}, "auto, down, right"),
        ({"detail": True}, "low, normal, full"),
        ({"title": 3}, "title must be text"),
        ({"dept": 3}, "Did you mean depth"),
        ({"highlight": "Patrons=Full"}, "must be a dict"),
        ({"highlight": {"Patron": "Full"}}, "Did you mean Patrons"),
        ({"data": {"Patrons": ["Full"]}}, "no column"),
    ],
)
def test_wrong_options_are_refused_in_plain_words(options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.to_svg(learned(RESTAURANT), **options)
