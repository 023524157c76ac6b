"""The key to a picture's colours."""

from logictree.drawing.cards import SMALL
from logictree.drawing.outline import Outline
from logictree.drawing.palette import INK, MUTED, OTHER_CLASSES, blend, scale_colour
from logictree.drawing.shapes import Block, Path, column, paragraph, rectangle, row
from logictree.drawing.typesetting import Font, clipped
from logictree.drawing.wording import visible
from logictree.model.errors import counted

_SWATCH, _GAP, _LONGEST_NAME = 12, 14, 240
_SCALE_STEPS, _SCALE_STEP = 40, 4


def colour_key(outline: Outline) -> list[tuple[str, str]]:
    """Names with their colours: the classes, or the ends and the middle of the scale."""
    outcomes = outline.outcomes
    if outcomes.is_regression:
        marks = sorted({outcomes.low, outcomes.low / 2 + outcomes.high / 2, outcomes.high})
        return [(outcomes.text(mark), outcomes.colour(mark)) for mark in marks]
    entries = list(zip(outcomes.names, outcomes.colours, strict=True))
    own = [(name, colour) for name, colour in entries if colour != OTHER_CLASSES]
    others = len(entries) - len(own)
    return own + [(counted(others, "other class", "other classes"), OTHER_CLASSES)] * bool(others)


def legend(outline: Outline, width: float) -> Block:
    """The target's name, then its classes or its scale, in lines up to `width`."""
    font = Font(SMALL.size, bold=True)
    name = clipped(visible(outline.tree.schema.target.name), font, _LONGEST_NAME)
    entries = [paragraph([name], font, MUTED)]
    if outline.outcomes.is_regression and outline.outcomes.low < outline.outcomes.high:
        entries.append(_scale(outline))
    else:
        entries += [row([_swatch(fill), _label(text)], gap=5) for text, fill in colour_key(outline)]
    lines: list[list[Block]] = [[]]
    for entry in entries:
        if sum(each.width + _GAP for each in lines[-1]) + entry.width > width:
            lines.append([])
        lines[-1].append(entry)
    return column([row(line, _GAP) for line in lines], gap=4, align="left")


def _label(text: str) -> Block:
    return paragraph([clipped(text, SMALL, _LONGEST_NAME)], SMALL)


def _swatch(colour: str) -> Block:
    square = Path(rectangle(0, 0, _SWATCH, _SWATCH, 3, 3), colour, blend(colour, INK, 0.15))
    return Block(_SWATCH, _SWATCH, [square])


def _scale(outline: Outline) -> Block:
    outcomes, width = outline.outcomes, _SCALE_STEPS * _SCALE_STEP
    # Each step runs on to the end, under the later ones, so that no seam shows between them.
    steps = [
        Path(rectangle(x, 0, width - x, _SWATCH), scale_colour(x / (width - _SCALE_STEP)))
        for x in range(0, width, _SCALE_STEP)
    ]
    low, high = (_label(outcomes.text(end)) for end in (outcomes.low, outcomes.high))
    return row([low, Block(width, _SWATCH, steps), high], gap=6)
