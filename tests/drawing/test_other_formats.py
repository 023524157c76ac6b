"""PNG, PDF and DOT, and results that draw as plots."""

from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from matplotlib import font_manager, image
from matplotlib.figure import Figure

import logictree as lt
from logictree.drawing.palette import CLASS_COLOURS
from tests.drawing.specimens import (
    AWKWARD_VALUES,
    MARKUP,
    SVG,
    awkward_tree,
    fan,
    groups,
    labels,
    learned,
    seeded_tree,
    steps,
)
from tests.support.paths import RESTAURANT, case

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


class Plot:
    def figure(self):
        figure = Figure(figsize=(2, 1))
        figure.add_subplot().plot([0, 1])
        return figure


def rendered(dot):
    return pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot")


@pytest.mark.parametrize("few_fonts", [False, True])
def test_png_is_the_svg_at_twice_the_size(tmp_path, monkeypatch, capfd, few_fonts):
    if few_fonts:
        bundled = [font for font in font_manager.fontManager.ttflist if "mpl-data" in font.fname]
        monkeypatch.setattr(font_manager.fontManager, "ttflist", bundled)
    tree = awkward_tree()
    lt.draw(tree, tmp_path / "tree.PNG")
    pixels, svg = image.imread(tmp_path / "tree.PNG")[..., :3], lt.to_svg(tree)
    root = ElementTree.fromstring(svg)
    assert pixels.shape[:2] == (2 * int(root.get("height")), 2 * int(root.get("width")))
    for leaf, outcome in zip(groups(svg, "node")[1:], AWKWARD_VALUES, strict=True):
        text = leaf.find(f"{SVG}text")
        beside = pixels[round(2 * float(text.get("y"))), round(2 * float(text.get("x"))) - 6]
        colour = CLASS_COLOURS[tree.schema.classes.index(outcome)]
        assert list((255 * beside).round()) == list(bytes.fromhex(colour[1:]))
    for edge in groups(svg, "edge"):
        text = edge.find(f"{SVG}text")
        x, y, width = (round(2 * float(text.get(name))) for name in ("x", "y", "textLength"))
        assert pixels[y - 16 : y, x : x + width].min() < 0.3
        assert pixels[y - 16 : y, x + width + 3 : x + width + 6].min() > 0.95
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("suffix", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<")]
)
def test_files_are_the_same_each_time(tmp_path, suffix, start):
    for subject in (learned(RESTAURANT), Plot()):
        paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
        for path in paths:
            lt.draw(subject, path)
        assert paths[0].read_bytes() == paths[1].read_bytes()
        assert paths[0].read_bytes().startswith(start)


def test_a_letter_that_no_font_has_gets_one_note(tmp_path):
    with pytest.warns(lt.LogicTreeWarning, match="No installed font has 𒀀") as notes:
        lt.draw(fan(["a", "𒀀"]), tmp_path / "tree.png")
    assert len(notes) == 1


def test_a_png_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("logictree.drawing.painting.MAX_PNG_SIDE", 500)
    with pytest.raises(lt.LimitError, match="limit for PNG"):
        lt.draw(steps(16), tmp_path / "tree.png")
    assert list(tmp_path.iterdir()) == []


def test_graphviz_shows_the_same_words_as_the_svg(capfd):
    trees = [learned(RESTAURANT), learned(case(3)), learned(case(8), task="regression"), steps(99)]
    for tree in trees + [seeded_tree(seed, awkward=True) for seed in range(4)]:
        theirs, ours = rendered(lt.to_dot(tree)), lt.to_svg(tree)
        for role in ("node", "edge"):
            assert sorted(labels(theirs, role)) == sorted(labels(ours, role))
    assert "Warning:" not in capfd.readouterr().err


def test_graphviz_draws_the_class_shares():
    node = groups(rendered(lt.to_dot(learned(RESTAURANT))), "node")[1]
    bars = [each for each in node.iter(f"{SVG}polygon") if each.get("fill") in CLASS_COLOURS]
    corners = [[point.split(",") for point in bar.get("points").split()] for bar in bars]
    assert [np.ptp(np.array(each, float), axis=0).round().tolist() for each in corners] == [
        [40, 6],
        [20, 6],
    ]


def test_graphviz_shows_awkward_values_unchanged():
    svg = rendered(lt.to_dot(awkward_tree(), title=MARKUP))
    assert [label.replace("\xa0", " ") for label in labels(svg, "edge")] == AWKWARD_VALUES
    links = ElementTree.fromstring(svg).iter(f"{SVG}a")
    tips = "\n".join(link.get("{http://www.w3.org/1999/xlink}title") for link in links)
    for _, _, condition in awkward_tree().edges(data="condition"):
        assert str(condition) in tips.replace("\xa0", " ")


@pytest.mark.parametrize(
    ("subject", "name", "options", "message"),
    [
        (steps(2), "tree.jpg", {}, "must be one of .svg .png .pdf .dot .html"),
        (steps(2), "absent/tree.svg", {}, "Cannot write"),
        (steps(2), "tree.html", {"data": {"x": [1], "y": ["odd"]}}, "only in SVG, PNG and PDF"),
        (Plot(), "plot.html", {}, "must be one of .png .pdf .svg"),
        (Plot(), "plot.svg", {"depth": 1}, "not to a plot"),
        ("a and b", "tree.svg", {}, "Use parse for rule text"),
    ],
)
def test_what_cannot_be_drawn_is_refused(tmp_path, subject, name, options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.draw(subject, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []
