"""The look of a node: a white card for a question, a coloured one for a leaf."""

import math

from logictree.drawing import facts
from logictree.drawing.facts import Detail
from logictree.drawing.labels import bar, box, cell, columns, table, text
from logictree.drawing.outline import Item, Outline
from logictree.drawing.palette import ACCENT, FAINT, INK, MUTED, PAPER, RULE, blend, ink_on

_LEAST_BAR, _BAR_PER_LETTER, _BAR_HEIGHT, _BAR_UNDER_CHART = 44, 6.5, 6, 128


def card(
    outline: Outline, item: Item, detail: Detail, heading: list[str], remarks: list[str], chart: str
) -> str:
    """An item's table. Branches join it at the port `card`."""
    width = max(_LEAST_BAR, round(_BAR_PER_LETTER * max(map(columns, heading))))
    # Under a chart, a mean's place on the target's scale would be read on the chart's axis.
    has_bar = detail != "low" and not (chart and outline.outcomes.is_regression)
    shares = _bar(outline, item, _BAR_UNDER_CHART if chart else width) if has_bar else ""
    body = [
        chart and cell(chart, cellpadding=2),
        shares and cell(shares, cellpadding=2),
        text(remarks, 12, INK if item.is_leaf else MUTED),
        text([facts.fold_text(item)], 12, MUTED, bold=True),
        text([facts.change_text(item)], 12, ACCENT, bold=True),
    ]
    frame: dict[str, object] = {"style": "rounded", "border": 1, "port": "card"}
    is_marked = not outline.path.isdisjoint(item.nodes) or facts.change_text(item)
    marked = {"color": ACCENT, "border": 3} if is_marked else {}
    if not item.is_leaf:
        content = table([text(heading, 14, bold=True, cellpadding=2, width=_LEAST_BAR), *body])
        frame |= {"color": blend(RULE, MUTED, 0.35), "bgcolor": PAPER, **marked}
        question = table([cell(content, cellpadding=4)], **frame)
        return _stacked(question, width) if item.is_folded else question
    colour, inset = outline.outcomes.colour(item.outcome), table(body)
    name = text(heading, 14, ink_on(colour), bold=True, cellpadding=4 if inset else 6, width=48)
    tint = facts.leaf_tint(outline, item)
    frame |= {"color": blend(colour, INK, 0.15), "bgcolor": colour, **marked}
    rows = [name, inset and cell(inset, style="rounded", bgcolor=tint, cellpadding=4)]
    return table(rows, **frame)


def _stacked(question: str, width: int) -> str:
    """A folded question, on the edges of two more sheets."""
    sheet = {"border": 1, "sides": "LRB", "color": RULE}
    sheets = [box(width - inset, 4, "#f4f6f9", **sheet) for inset in (0, 12)]
    return table([cell(question), *sheets])


def _bar(outline: Outline, item: Item, width: int) -> str:
    """The classes' shares or, for regression, the mean and its spread on the target's scale."""
    if not item.tally.rows or (mean := item.tally.mean) is None:
        parts = [(share * width, colour) for share, colour in facts.shares(outline, item)]
        return bar(parts, _BAR_HEIGHT)
    spread, colour = math.sqrt(item.tally.variance), outline.outcomes.colour(mean)
    low, middle, high = (
        outline.outcomes.position(mean + step * spread) * (width - 2) for step in (-1, 0, 1)
    )
    track = blend(FAINT, RULE, 0.2)
    lengths = low, middle - low, 2, high - middle, width - 2 - high
    return bar(list(zip(lengths, (track, colour, INK, colour, track), strict=True)), _BAR_HEIGHT)
