"""A whole picture: the heading, the legend, the tree and a note on how to read it."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from logictree.drawing import facts
from logictree.drawing.cards import ANSWER, SMALL, card
from logictree.drawing.charts import split_charts
from logictree.drawing.layout import Layout, Parts
from logictree.drawing.legend import legend
from logictree.drawing.numbers import rows_text
from logictree.drawing.outline import Item, Outline
from logictree.drawing.palette import ACCENT, INK, MUTED
from logictree.drawing.request import Request
from logictree.drawing.shapes import Block, Group, Path, Picture, Shape, column, paragraph
from logictree.drawing.typesetting import Font, wrapped

PAGE_WIDTH, PAGE_HEIGHT = 1000, 1300
MAX_ANSWER_LINES = 8
_TITLE = Font(19, bold=True)
_MARGIN, _LEAST_WIDTH = 20, 400


class _Arrangement(NamedTuple):
    downward: bool
    wrap: float
    """The width at which text wraps."""
    gap: float
    preference: float
    """How much its fit to the page counts."""


_ARRANGEMENTS = [
    _Arrangement(True, 170, 30, 1.0),
    _Arrangement(True, 150, 12, 0.97),
    _Arrangement(True, 80, 8, 0.94),
    _Arrangement(False, 180, 10, 0.87),
    _Arrangement(False, 100, 8, 0.83),
]


def compose(request: Request, outline: Outline) -> Picture:
    layout = _best_layout(request, outline)
    width = max(layout.width, _LEAST_WIDTH)
    header = _header(request, outline, width)
    footer = _prose(" ".join(_reading_notes(request, outline)), SMALL, MUTED, width)
    left, top = _MARGIN + (width - layout.width) / 2, _MARGIN + header.height + 20
    bottom = top + layout.height + (footer.height and footer.height + 20)
    groups = [
        Group("heading", header.at(_MARGIN, _MARGIN)),
        *(
            Group(group.role, [shape.moved(left, top) for shape in group.shapes], group.tooltip)
            for group in _tree_groups(outline, layout)
        ),
        Group("notes", footer.at(_MARGIN, bottom - footer.height)),
    ]
    title = request.heading or Request(request.tree).heading
    description = " ".join([f"{request.summary(outline)}.", *request.notices(outline)])
    size = math.ceil(width + 2 * _MARGIN), math.ceil(bottom + _MARGIN)
    return Picture(*size, title, description, groups)


def _best_layout(request: Request, outline: Outline) -> Layout:
    """The arrangement whose text is largest when it is shrunk to fit a page."""
    charts = split_charts(outline, request.sample) if request.sample else {}
    best: tuple[float, Layout] | None = None
    for downward, wrap, gap, preference in _ARRANGEMENTS:
        allowed = request.direction in ("auto", "down" if downward else "right")
        if allowed and (best is None or best[0] < preference):
            parts = _parts(request, outline, charts, wrap, downward)
            layout = Layout(parts, gap, downward=downward)
            # A page can be scrolled or continued downward, so height counts for less.
            fit = min(1, PAGE_WIDTH / layout.width, math.sqrt(PAGE_HEIGHT / layout.height))
            if best is None or fit * preference > best[0]:
                best = fit * preference, layout
    assert best is not None
    return best[1]


def _parts(
    request: Request, outline: Outline, charts: Mapping[Item, Block], wrap: float, downward: bool
) -> dict[Item, Parts]:
    parts = {}
    for item in outline.items:
        lines = wrapped(item.answer, ANSWER, wrap * 0.85, MAX_ANSWER_LINES)
        thickness = facts.branch_thickness(outline, item)
        parts[item] = Parts(
            card(outline, item, request.detail, wrap, charts.get(item, Block())),
            paragraph(lines, ANSWER, align="centre" if downward else "right"),
            max(thickness, 3.5) if item.on_path else thickness,
        )
    return parts


def _tree_groups(outline: Outline, layout: Layout) -> Iterator[Group]:
    def group(role: str, item: Item, shapes: list[Shape], tooltip: str) -> Group:
        is_aside = outline.root.on_path and not item.on_path
        return Group(role, [shape.faded() for shape in shapes] if is_aside else shapes, tooltip)

    for parent in (item for item in outline.items if item.children):
        for item, steps in zip(parent.children, layout.branches(parent), strict=True):
            _, answer, thickness = layout.parts[item]
            colour = ACCENT if item.on_path else facts.branch_colour(outline, item)
            line = Path(steps, None, colour, thickness, dashed=item.tally.rows == 0)
            shapes = [line, *answer.at(*layout.answer_corner(item))]
            yield group("edge", item, shapes, facts.edge_tooltip(outline, item))
    for item in outline.items:
        shapes = layout.parts[item].card.at(*layout.card_corner(item))
        yield group("node", item, shapes, facts.node_tooltip(outline, item))


def _prose(text: str, font: Font, colour: str, width: float) -> Block:
    lines = wrapped([text] if text else [], font, min(width, 1.4 * PAGE_WIDTH), most=8)
    return paragraph(lines, font, colour, align="left")


def _header(request: Request, outline: Outline, width: float) -> Block:
    words = [
        _prose(request.heading, _TITLE, INK, width),
        _prose(request.summary(outline), ANSWER, MUTED, width),
        *(_prose(notice, ANSWER, INK, width) for notice in request.notices(outline)),
    ]
    return column([column(words, 2, "left"), legend(outline, width)], 8, "left")


def _reading_notes(request: Request, outline: Outline) -> Iterator[str]:
    tally = outline.root.tally
    if tally.rows and request.detail != "low":
        if tally.mean is not None:
            yield "Bars show the mean, and one standard deviation to each side, on the scale above."
        elif tally.counts:
            yield "Bars show each class's share."
        if tally.counts and request.detail == "normal":
            yield "A leaf counts its rows that have its outcome, of all that reach it."
    if tally.rows and outline.root.children:
        yield "Thicker branches carry more rows."
    if sample := request.sample:
        source = "their own" if sample.is_labelled else "the tree's"
        yield (
            f"Charts show a table of {rows_text(len(sample.targets))}, coloured by {source} "
            "outcomes; dashed lines part the branches."
        )
