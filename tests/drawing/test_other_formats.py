"""PNG, PDF and DOT, and results that draw as plots."""

import os
import subprocess
import sys
from xml.etree import ElementTree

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
    tooltips,
)
from tests.support.paths import RESTAURANT, ROOT, case

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


class Plot:
    def figure(self):
        figure = Figure(figsize=(2, 1))
        figure.add_subplot().plot([0, 1])
        return figure


def rendered(dot):
    return pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot")


def test_png_is_the_svg_at_twice_the_size(tmp_path, capfd):
    tree = awkward_tree()
    lt.draw(tree, tmp_path / "tree.PNG")
    pixels, svg = image.imread(tmp_path / "tree.PNG")[..., :3], lt.to_svg(tree)
    root = ElementTree.fromstring(svg)
    size = 2 * int(root.get("height")), 2 * int(root.get("width"))
    assert pixels.shape[:2] == pytest.approx(size, abs=2)
    left, top = map(float, groups(svg, "graph")[0].get("transform").split("(")[-1][:-1].split())
    for leaf, outcome in zip(groups(svg, "node")[1:], AWKWARD_VALUES, strict=True):
        name = leaf.findall(f"{SVG}text")[1]
        x, y = left + float(name.get("x")), top + float(name.get("y"))
        colour = CLASS_COLOURS[tree.schema.classes.index(outcome)]
        beside = pixels[round(2 * y), round(2 * x) - 4]
        assert list((255 * beside).round()) == list(bytes.fromhex(colour[1:]))
    assert capfd.readouterr().err == ""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can be without fonts.")
def test_a_machine_with_no_fonts_and_no_dot_draws_letters_in_silence(tmp_path):
    program = (
        "import logictree as lt; from logictree.drawing import render;"
        "render._SYSTEM_FONTS = render._FONT_FOLDER = 'absent';"
        "from tests.drawing.specimens import steps;"
        f"lt.draw(steps(2), {str(tmp_path / 'tree.pdf')!r})"
    )
    bare = os.environ | {"PATH": "", "XDG_CACHE_HOME": str(tmp_path)}
    finished = subprocess.run(
        [sys.executable, "-c", program], env=bare, cwd=ROOT, capture_output=True
    )
    assert (finished.returncode, finished.stderr) == (0, b"")
    assert b"DejaVuSans-Bold" in (tmp_path / "tree.pdf").read_bytes()


@pytest.mark.service
def test_pdf_holds_hebrew_arabic_and_chinese_as_text(tmp_path):
    lt.draw(fan(["שלום", "ورد", "你好"]), tmp_path / "tree.pdf")
    found = subprocess.check_output(["pdftotext", tmp_path / "tree.pdf", "-"]).decode()
    assert all(word in found for word in ["שלום", "ورد", "你好"])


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


def test_a_letter_that_no_font_has_gets_one_note(tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    with pytest.warns(lt.LogicTreeWarning, match="No installed font has 𒀀") as notes:
        lt.draw(fan(["a", "𒀀"]), tmp_path / "tree.png")
    assert len(notes) == 1


def test_a_png_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("logictree.drawing.render.MAX_PNG_SIDE", 500)
    with pytest.raises(lt.LimitError, match="limit for PNG"):
        lt.draw(steps(16), tmp_path / "tree.png")
    assert list(tmp_path.iterdir()) == []


def test_dot_is_the_source_of_the_same_picture(capfd):
    def words(svg):
        return [
            (each.text, *map(each.get, ["x", "y", "font-size", "font-weight", "fill"]))
            for each in ElementTree.fromstring(svg).iter(f"{SVG}text")
        ]

    trees = [learned(case(3)), learned(case(8), task="regression"), steps(99)]
    for tree in trees + [seeded_tree(seed, awkward=True) for seed in range(2)]:
        assert words(rendered(lt.to_dot(tree))) == words(lt.to_svg(tree))
    charted = {"model": learned(RESTAURANT), "data": RESTAURANT}
    assert words(rendered(lt.to_dot(**charted))) == words(lt.to_svg(**charted))
    assert "Warning:" not in capfd.readouterr().err


def test_text_that_graphviz_could_read_as_markup_stays_text():
    values = [*AWKWARD_VALUES, r"\G\E\l", "&#65;&lt;", "end\\", '\\"', "<br/>", "{a|b}", "a--b->"]
    tree = fan(values, name="charset =")
    svg = lt.to_svg(tree, title=MARKUP)
    assert labels(svg, "edge") == values
    assert labels(svg, "heading")[0].startswith(MARKUP)
    shown = {tip.replace("\xa0", " ") for tip in tooltips(svg, "edge")}
    assert shown == {str(test) for *_, test in tree.edges(data="condition")}


@pytest.mark.parametrize(
    ("subject", "name", "options", "message"),
    [
        (steps(2), "tree.jpg", {}, "must be one of .svg .png .pdf .dot .html"),
        (steps(2), "absent/tree.svg", {}, "Cannot write"),
        (steps(2), "tree.html", {"data": {"x": [1], "y": ["odd"]}}, "only in SVG, PNG and PDF"),
        (Plot(), "plot.html", {}, "must be one of .svg .png .pdf"),
        (Plot(), "plot.svg", {"depth": 1}, "not to a plot"),
        ("a and b", "tree.svg", {}, "Use parse for rule text"),
    ],
)
def test_what_cannot_be_drawn_is_refused(tmp_path, subject, name, options, message):
    with pytest.raises(lt.LogicTreeError, match=message):
        lt.draw(subject, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []
