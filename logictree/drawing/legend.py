"""The key to a picture's colours."""

from logictree.drawing.labels import box, cell, columns, shortened, table, text
from logictree.drawing.outline import Outline
from logictree.drawing.palette import MUTED, OTHER_CLASSES, scale_colour
from logictree.drawing.wording import visible
from logictree.runtime.errors import counted

_SWATCH, _LONGEST_NAME, _SCALE_STEPS = 12, 36, 40


def colour_key(outline: Outline) -> list[tuple[str, str]]:
    """Names with their colours: the classes, or the ends and the middle of the scale."""
    outcomes = outline.outcomes
    if outcomes.is_regression:
        marks = sorted({outcomes.low, outcomes.low / 2 + outcomes.high / 2, outcomes.high})
        return [(outcomes.text(mark), outcomes.colour(mark)) for mark in marks]
    entries = list(zip(outcomes.names, outcomes.colours, strict=True))
    own = [(name, colour) for name, colour in entries if colour != OTHER_CLASSES]
    others = len(entries) - len(own)
    if others:
        own.append((counted(others, "other class", "other classes"), OTHER_CLASSES))
    return own


def legend(outline: Outline, letters: int) -> list[str]:
    """Rows of cells, about `letters` wide: the target's name, then its classes or its scale."""
    outcomes, key = outline.outcomes, colour_key(outline)
    target = visible(outcomes.target.name)
    names = shortened([target, *(name for name, _ in key)], _LONGEST_NAME)
    rows, used = [text([names[target]], 12, MUTED, bold=True) + cell(width=12)], len(names[target])
    if outcomes.is_regression and len(key) > 1:
        colours = [scale_colour(step / (_SCALE_STEPS - 1)) for step in range(_SCALE_STEPS)]
        # With borders, no seam shows between the steps.
        steps = "".join(box(4, _SWATCH, each, border=1, color=each) for each in colours)
        scale = cell(table([steps]), cellpadding=4)
        return [rows[0] + text([key[0][0]]) + scale + text([key[-1][0]])]
    square = {"width": _SWATCH, "height": _SWATCH, "fixedsize": "true", "style": "rounded"}
    for name, colour in key:
        if (used := used + columns(names[name]) + 6) > letters:
            rows, used = [*rows, ""], columns(names[name]) + 6
        swatch = cell(table([cell()], bgcolor=colour, **square))
        rows[-1] += swatch + text([names[name]], cellpadding=3, align="left") + cell(width=8)
    return rows
