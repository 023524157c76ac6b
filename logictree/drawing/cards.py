"""The look of a node."""

import math

from logictree.drawing import facts
from logictree.drawing.facts import Detail
from logictree.drawing.outline import Item, Outline
from logictree.drawing.palette import ACCENT, FAINT, INK, MUTED, PAPER, RULE, blend, ink_on
from logictree.drawing.shapes import Block, Path, Shape, column, paragraph, rectangle
from logictree.drawing.typesetting import Font, clipped, wrapped

HEADING, ANSWER, SMALL = Font(14, bold=True), Font(13), Font(12)
MAX_HEADING_LINES = 6
_TAG = Font(12, bold=True)
_PAD, _RADIUS, _BAR_HEIGHT, _SHEET = 7, 7, 6, 3
_LEAST_WIDTH, _LONGEST_REMARK = 42, 190


def card(outline: Outline, item: Item, detail: Detail, wrap: float, chart: Block) -> Block:
    """A node with its heading wrapped to `wrap`, and room for a chart."""
    lines = wrapped([facts.heading(outline, item)], HEADING, wrap, MAX_HEADING_LINES)
    remarks = [
        clipped(each, SMALL, _LONGEST_REMARK) for each in facts.remarks(outline, item, detail)
    ]
    words = column(
        [
            paragraph(remarks, SMALL, MUTED if item.outcome is None else INK),
            paragraph(filter(None, [facts.fold_text(item)]), _TAG, MUTED),
            paragraph(filter(None, [facts.change_text(item)]), _TAG, ACCENT),
        ]
    )
    width = math.ceil(max(*map(HEADING.width, lines), words.width, chart.width, _LEAST_WIDTH))
    # Under a chart, a mean's place on the target's scale would be read on the chart's axis.
    has_bar = detail != "low" and not (chart.height and outline.outcomes.is_regression)
    body = column([chart, _bar(outline, item, width) if has_bar else Block(), words], gap=3)
    if item.outcome is not None:
        return _leaf(outline, item, lines, body, width + 2 * _PAD)
    return _question(item, column([paragraph(lines, HEADING), body], gap=3), width + 2 * _PAD)


def card_margin(item: Item) -> float:
    """The most by which a card is wider than its heading."""
    return 1 + 2 * _PAD + 2 * _SHEET * item.is_folded


def _question(item: Item, content: Block, width: float) -> Block:
    height = content.height + (9 if content.height > HEADING.leading else 10)
    # A folded question lies on a stack of sheets.
    behind = [2 * _SHEET, _SHEET] if item.is_folded else []
    shapes: list[Shape] = [
        Path(rectangle(shift, shift, width, height, _RADIUS, _RADIUS), "#f4f6f9", RULE)
        for shift in behind
    ]
    frame = rectangle(0, 0, width, height, _RADIUS, _RADIUS)
    shapes.append(_marked(item, Path(frame, PAPER, blend(RULE, MUTED, 0.35))))
    shapes += content.at((width - content.width) / 2, 5)
    return Block(width + max(behind, default=0), height + max(behind, default=0), shapes)


def _leaf(outline: Outline, item: Item, lines: list[str], body: Block, width: float) -> Block:
    assert item.outcome is not None
    colour = outline.outcomes.colour(item.outcome)
    name = paragraph(lines, HEADING, ink_on(colour))
    band = name.height + (6 if body.height else 10)
    height = band + (body.height + 8 if body.height else 0)
    frame = rectangle(0, 0, width, height, _RADIUS, _RADIUS)
    shapes: list[Shape] = [
        Path(frame, facts.leaf_tint(outline, item)),
        Path(rectangle(0, 0, width, band, _RADIUS, 0 if body.height else _RADIUS), colour),
        _marked(item, Path(frame, None, blend(colour, INK, 0.15), dashed=item.tally.rows == 0)),
        *name.at((width - name.width) / 2, (band - name.height) / 2),
        *body.at((width - body.width) / 2, band + 5),
    ]
    return Block(width, height, shapes)


def _marked(item: Item, frame: Path) -> Path:
    if item.on_path or facts.change_text(item):
        return frame._replace(stroke=ACCENT, thickness=2.5)
    return frame


def _bar(outline: Outline, item: Item, width: float) -> Block:
    """The classes' shares or, for regression, the mean and its spread on the target's scale."""
    shapes, x = [], 0.0
    for share, colour in facts.shares(outline, item):
        shapes.append(Path(rectangle(x, 0, share * width, _BAR_HEIGHT), colour))
        x += share * width
    if item.tally.rows and (mean := item.tally.mean) is not None:
        spread = math.sqrt(item.tally.variance)
        low, middle, high = (
            outline.outcomes.position(mean + step * spread) * (width - 2) for step in (-1, 0, 1)
        )
        shapes = [
            Path(rectangle(0, 2, width, _BAR_HEIGHT - 4), blend(FAINT, RULE, 0.6)),
            Path(rectangle(low, 0, high - low + 2, _BAR_HEIGHT), outline.outcomes.colour(mean)),
            Path(rectangle(middle, -1, 2, _BAR_HEIGHT + 2), INK),
        ]
    return Block(width, _BAR_HEIGHT, shapes) if shapes else Block()
