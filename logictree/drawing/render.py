"""DOT to SVG, PNG and PDF, by the Graphviz that comes in pygraphviz's wheel."""

import io
import json
import math
import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from functools import cache
from html import escape, unescape
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pygraphviz

from logictree.drawing.labels import FONTS, table, text
from logictree.model.values import some_of
from logictree.runtime.errors import LimitError, note
from logictree.runtime.phrases import Option, Phrase

MAX_PNG_PIXELS, MAX_PNG_SIDE = 50_000_000, 60_000
_PNG_SCALE, _CAIRO_SIDE, _POINTS_PER_INCH = 2, 32_000, 72
_SYSTEM_FONTS, _FONT_FOLDER = "/etc/fonts/fonts.conf", "/usr/share/fonts"
_TEXT = re.compile(
    r'<text (?P<style>[^>]*font-size="(?P<size>[\d.]+)"[^>]*)>(?P<text>[^<]+)</text>'
)
_LINES = 50
_ONE_AT_A_TIME = threading.Lock()
_TOOLTIP = re.compile(
    r'<title>[^<]*</title>\n<g id="a_[^"]*"><a xlink:title="([^"]*)">(.*?)</a>\n</g>', re.DOTALL
)


def sizes(source: str) -> dict[str, tuple[int, int]]:
    """The width and height in points of each node, and under `""` of the whole graph."""
    with _graph(source) as graph:
        graph.layout("dot")
        _, _, width, height = map(float, graph.graph_attr["bb"].split(","))
        inches = {str(node): (node.attr["width"], node.attr["height"]) for node in graph}
    found = {name: (round(float(w) * 72), round(float(h) * 72)) for name, (w, h) in inches.items()}
    return found | {"": (round(width), round(height))}


def svg(source: str, title: str, description: str) -> str:
    """Graphviz's SVG, sized in pixels, with its tooltips as titles and a text alternative."""
    opening, _, body = _run_graphviz(source, "svg").decode().partition("<svg")
    size, _, body = body.partition(">")
    # A line takes its direction from its own letters, as it does in PNG and PDF.
    head = [
        f'<svg{size.replace("pt", "", 2)} role="img" text-rendering="geometricPrecision">',
        *re.findall(r"<!-- Generated.*?-->", opening, re.DOTALL),
        f"<title>{escape(title)}</title>\n<desc>{escape(description)}</desc>",
        "<style>svg .graph text { unicode-bidi: plaintext }</style>",
    ]
    body = re.sub(r"<!--.*?-->\n", "", _TOOLTIP.sub(r"<title>\1</title>\2", body))
    body = _with_text_lengths(body)
    return "\n".join(head) + re.sub(r"<title>(picture|cluster)</title>\n", "", body)


def _with_text_lengths(body: str) -> str:
    """SVG in which each text keeps the width that it was laid out with, in any viewer's font."""

    def key(found: re.Match[str]) -> tuple[str, int, bool]:
        return unescape(found["text"]), round(float(found["size"])), "bold" in found["style"]

    widths = _widths(dict.fromkeys(map(key, _TEXT.finditer(body))))

    def fitted(found: re.Match[str]) -> str:
        length = f'textLength="{widths[key(found)]:g}" lengthAdjust="spacingAndGlyphs"'
        return f"<text {found['style']} {length}>{found['text']}</text>"

    return _TEXT.sub(fitted, body)


def _widths(texts: Iterable[tuple[str, int, bool]]) -> dict[tuple[str, int, bool], float]:
    """The width that Graphviz gives each text, by its words, its size and whether it is bold."""
    texts = list(texts)
    cells = [text([words], size, bold=bold) for words, size, bold in texts]
    tables = [table(cells[start : start + _LINES]) for start in range(0, len(cells), _LINES)]
    nodes = "".join(f"{at} [label=<{label}>]\n" for at, label in enumerate(tables))
    drawn = json.loads(
        _run_graphviz(f'graph {{ node [fontname="{FONTS}"]\n{nodes}}}', "json"), strict=False
    )
    steps = (step for node in drawn.get("objects", ()) for step in node["_ldraw_"])
    return dict(zip(texts, (step["width"] for step in steps if step["op"] == "T"), strict=True))


def pdf(source: str) -> bytes:
    _note_missing_letters(source)
    # Blanks in place of the date keep every offset in the file, and give the same bytes each run.
    date = re.compile(rb"/CreationDate \([^)]*\)")
    return date.sub(lambda found: b" " * len(found[0]), _run_graphviz(source, "pdf"))


def png(source: str) -> bytes:
    """Two pixels to a point, or fewer where that would pass the limits."""
    width, height = map(float, re.findall(rb'"(\d+)pt"', _run_graphviz(source, "svg"))[:2])
    room = math.sqrt(MAX_PNG_PIXELS / (width * height))
    if room < 1 or max(width, height) > MAX_PNG_SIDE:
        raise LimitError(
            f"The picture is {width:,.0f} by {height:,.0f} pixels; the limit for PNG is "
            f"{MAX_PNG_PIXELS:,} in all and {MAX_PNG_SIDE:,} a side.",
            Phrase("Draw fewer levels with {}, or write SVG or HTML.", Option("depth")),
        )
    _note_missing_letters(source)
    scale = min(room, _PNG_SCALE, _CAIRO_SIDE / max(width, height))
    return _run_graphviz(source, "png", f"-Gdpi={_POINTS_PER_INCH * scale}")


def _run_graphviz(source: str, kind: str, flags: str = "") -> bytes:
    with _graph(source) as graph:
        return bytes(graph.draw(format=kind, prog="dot", args=flags))


@contextmanager
def _graph(source: str) -> Iterator[Any]:
    """The parsed graph. While it is in use, what Graphviz says of fonts and sizes is discarded."""
    with _ONE_AT_A_TIME, open(os.devnull, "wb") as nowhere, redirect_stderr(io.StringIO()):
        standard_error = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            _load_fonts()
            yield pygraphviz.AGraph().from_string(source)
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


@cache
def _load_fonts() -> None:
    """Add matplotlib's DejaVu to the system's fonts, as a bare Linux machine has none at all."""
    spec = find_spec("matplotlib")
    if sys.platform != "linux" or "FONTCONFIG_FILE" in os.environ or not (spec and spec.origin):
        return
    fonts = Path(spec.origin).with_name("mpl-data") / "fonts" / "ttf"
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as settings:
        settings.write(
            f'<fontconfig><include ignore_missing="yes">{_SYSTEM_FONTS}</include>'
            f"<dir>{escape(str(fonts))}</dir><dir>{_FONT_FOLDER}</dir>"
            '<cachedir prefix="xdg">fontconfig</cachedir></fontconfig>'
        )
        settings.flush()
        # fontconfig reads its settings once, when the first text is measured.
        os.environ["FONTCONFIG_FILE"] = settings.name
        try:
            pygraphviz.AGraph().from_string("graph { text }").layout("dot")
        finally:
            del os.environ["FONTCONFIG_FILE"]


def _note_missing_letters(source: str) -> None:
    # Every font in use has Latin, Greek and Cyrillic letters, punctuation and the signs.
    if not (lacking := {ord(each) for each in set(source) - set("≤≥≠…’“”") if each > "ӿ"}):
        return
    from matplotlib import font_manager

    fonts = [font_manager.findfont("DejaVu Sans"), *font_manager.findSystemFonts()]
    for path in (path for path in fonts if lacking):
        with suppress(RuntimeError, OSError):
            lacking -= font_manager.get_font(path).get_charmap().keys()
    if lacking:
        letters = some_of(list(map(chr, sorted(lacking))), 8)
        note(
            f"No installed font has {letters}, so boxes stand in "
            "for them. SVG and HTML keep the text, for any viewer that has such a font."
        )
