"""A whole picture: the heading, the legend, the tree and a note on how to read it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from logictree.drawing import facts
from logictree.drawing.cards import ANSWER, SMALL, card, card_margin
from logictree.drawing.charts import split_charts
from logictree.drawing.layout import ANSWER_MARGIN, Layout, Parts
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
_MARGIN, _LEAST_WIDTH, _WIDEST_WRAP = 20, 400, 170


class _Arrangement(NamedTuple):
    downward: bool
    wrap: float
    """The width at which text wraps."""
    gap: float
    preference: float
    """How much its fit to the page counts."""


_ARRANGEMENTS = [
    _Arrangement(True, _WIDEST_WRAP, 30, 1.0),
    _Arrangement(True, 130, 12, 0.97),
    _Arrangement(True, 100, 10, 0.95),
    _Arrangement(True, 70, 8, 0.92),
    _Arrangement(False, 180, 10, 0.87),
    _Arrangement(False, 100, 8, 0.83),
]


def compose(request: Request, outline: Outline) -> Picture:
    layout = _best_layout(request, outline)
    tree_width, tree_height = layout.size
    width = max(tree_width, _LEAST_WIDTH)
    header = _header(request, outline, width)
    footer = _prose(" ".join(_reading_notes(request, outline)), SMALL, MUTED, width)
    left, top = _MARGIN + (width - tree_width) / 2, _MARGIN + header.height + 20
    bottom = top + tree_height + (footer.height and footer.height + 20)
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

    def parts(item: Item, wrap: float, answer_wrap: float, downward: bool) -> Parts:
        # However tight the page, a long answer is not made a tower of single words.
        squat = min(ANSWER.width(" ".join(item.answer)) / 3.3, _WIDEST_WRAP)
        lines = wrapped(item.answer, ANSWER, max(answer_wrap, squat), MAX_ANSWER_LINES)
        thickness = facts.branch_thickness(outline, item)
        return Parts(
            card(outline, item, request.detail, wrap, charts.get(item, Block())),
            paragraph(lines, ANSWER, align="centre" if downward else "right"),
            max(thickness, 3.5) if item.on_path else thickness,
        )

    tried: list[tuple[float, Layout, float]] = []
    for downward, wrap, gap, preference in _ARRANGEMENTS:
        allowed = request.direction in ("auto", "down" if downward else "right")
        if allowed and all(score < preference for score, _, _ in tried):
            found = {item: parts(item, wrap, 0.85 * wrap, downward) for item in outline.items}
            width, height = (layout := Layout(found, gap, downward=downward)).size
            # A page can be scrolled or continued downward, so height counts for less.
            fit = min(1, PAGE_WIDTH / width, math.sqrt(PAGE_HEIGHT / height))
            tried.append((fit * preference, layout, wrap))
    _, layout, wrap = max(tried, key=lambda each: each[0])
    if layout.downward and wrap < _WIDEST_WRAP:
        # Text that was wrapped tightly spreads out again wherever its neighbours leave room.
        rooms = {item: min(room, _WIDEST_WRAP) for item, room in layout.rooms().items()}
        layout.refill(
            {
                item: parts(item, room - card_margin(item), room - ANSWER_MARGIN, downward=True)
                for item, room in rooms.items()
            }
        )
    return layout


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
            yield "Bars show each class’s share."
        if tally.counts and request.detail == "normal":
            yield "In “m of n”, n rows reach the leaf and m have its outcome."
    if tally.rows and outline.root.children:
        yield "Thicker branches carry more rows."
    if any(len(item.nodes) > 1 and not item.is_folded for item in outline.items):
        yield "Sibling leaves with the same outcome are drawn as one."
    if sample := request.sample:
        source = "their own" if sample.is_labelled else "the tree’s"
        yield (
            f"Charts show a table of {rows_text(len(sample.targets))}, coloured by {source} "
            "outcomes; dashed lines part the branches."
        )
