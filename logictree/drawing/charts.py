"""The evidence at each split: how a table's rows spread over the attribute that is tested."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.drawing.numbers import rounding
from logictree.drawing.outcomes import Outcomes
from logictree.drawing.outline import Item, Outline
from logictree.drawing.palette import INK, MUTED, OTHER_CLASSES, RULE
from logictree.drawing.request import Sample
from logictree.drawing.shapes import Block, Path, Shape, column, paragraph, polyline, rectangle, row
from logictree.drawing.typesetting import Font, clipped
from logictree.drawing.wording import value_labels
from logictree.model.condition import Condition, RangeCondition
from logictree.model.schema import Attribute
from logictree.model.values import plain_text

MAX_CHARTED_VALUES = 8
_FONT = Font(11)
_WIDTH, _HEIGHT, _BINS = 128, 40, 20
_NAME_WIDTH, _BAR_LENGTH, _BAR_HEIGHT = 110, 64, 8

_Numbers: TypeAlias = NDArray[np.float64]


def split_charts(outline: Outline, sample: Sample) -> dict[Item, Block]:
    """A chart for each open question, of the rows that reach it."""
    charts, reaching = {}, {outline.root: np.arange(len(sample.targets))}
    for item in outline.items:
        rows = reaching.pop(item)
        if not (tests := [child.test for child in item.children if child.test]):
            continue
        attribute = tests[0].attribute
        points, targets = sample.points[attribute.name][rows], sample.targets[rows]
        for child, test in zip(item.children, tests, strict=True):
            reaching[child] = rows[test.matches(points)]
        if not len(rows):
            charts[item] = _caption("no rows to chart")
        elif attribute.is_ordered:
            cuts = [test & outline.possible(item) for test in tests]
            inner = _cuts(cuts) - _cuts([outline.possible(item)])
            charts[item] = _histogram(outline.outcomes, attribute, sorted(inner), points, targets)
        else:
            charts[item] = _category_bars(outline.outcomes, tests, points, targets)
    return charts


def _cuts(tests: Sequence[Condition]) -> set[float]:
    return {cut for test in tests if isinstance(test, RangeCondition) for cut in test.cuts}


def _caption(text: str) -> Block:
    return paragraph([text], _FONT, MUTED)


def _segments(outcomes: Outcomes, targets: _Numbers) -> list[tuple[int, str]]:
    """The rows and the colour of each part of a bar: one for each class, or one for the mean."""
    if outcomes.is_regression:
        return [(len(targets), outcomes.colour(float((targets / len(targets)).sum())))]
    # A table may have classes that the tree never saw.
    colours = [*outcomes.colours, OTHER_CLASSES]
    counts = np.bincount(np.nan_to_num(targets, nan=len(colours) - 1).astype(np.intp))
    return [(int(count), colours[index]) for index, count in enumerate(counts) if count]


def _histogram(
    outcomes: Outcomes, attribute: Attribute, cuts: list[float], points: _Numbers, targets: _Numbers
) -> Block:
    blank = np.isnan(points)
    missing = _missing_bar(outcomes, targets[blank]) if blank.any() else Block()
    points, targets = points[~blank], targets[~blank]
    if not len(points):
        return missing
    low, high = (
        min(float(points.min()), *cuts, math.inf),
        max(float(points.max()), *cuts, -math.inf),
    )
    bins, marks = _binned(points, cuts, low, high)
    step = _WIDTH / max([int(bins.max()) + 1, *marks])
    unit = (_HEIGHT - 4) / int(np.bincount(bins).max())
    shapes: list[Shape] = []
    for index in np.unique(bins).tolist():
        y = float(_HEIGHT)
        for count, colour in _segments(outcomes, targets[bins == index]):
            y -= count * unit
            shapes.append(Path(rectangle(index * step + 0.4, y, step - 0.8, count * unit), colour))
    shapes.append(Path(polyline((0, _HEIGHT), (_WIDTH, _HEIGHT)), None, RULE))
    for x in (mark * step for mark in marks):
        shapes.append(Path(polyline((x, 0), (x, _HEIGHT)), None, INK, dashed=True))
        shapes.append(Path((*polyline((x - 3.5, 0), (x + 3.5, 0), (x, 5)), ("Z", ())), INK))
    return column([Block(_WIDTH, _HEIGHT + 1, shapes), _axis(attribute, low, high), missing])


def _missing_bar(outcomes: Outcomes, targets: _Numbers) -> Block:
    """The rows that have no place on the axis, though they may be why the split was made."""
    length = _BAR_LENGTH / 2
    bar = Block(length, _FONT.leading, _bar(outcomes, targets, 0, length / len(targets)))
    return row([_caption(f"{len(targets):,} missing"), bar], gap=5)


def _bar(outcomes: Outcomes, targets: _Numbers, x: float, unit: float) -> list[Shape]:
    shapes: list[Shape] = []
    for count, colour in _segments(outcomes, targets):
        shapes.append(Path(rectangle(x, 3, count * unit, _BAR_HEIGHT), colour))
        x += count * unit
    return shapes


def _binned(
    points: _Numbers, cuts: list[float], low: float, high: float
) -> tuple[NDArray[np.intp], list[float]]:
    """Each point's bin from 0, and where each cut lies, counted in bins."""
    width = high / _BINS - low / _BINS or 1.0
    if not (points % 1).any():
        # Or bins would take in now more, now fewer whole numbers, and look like a comb.
        width = float(math.ceil(width))
    # A bin ends at the first cut, so that none holds rows from both its sides.
    origin = cuts[0] if cuts else low
    bins = np.ceil((points / 2 - origin / 2) / width * 2).astype(np.intp) - 1
    marks = [(cut / 2 - origin / 2) / width * 2 for cut in cuts]
    first = min(int(bins.min()), 0)
    return bins - first, [mark - first for mark in marks]


def _axis(attribute: Attribute, low: float, high: float) -> Block:
    rounded = rounding([low, high])
    first, last = (
        _caption(
            rounded(end) if attribute.kind == "number" else plain_text(attribute.value_at(end))
        )
        for end in (low, high)
    )
    return row([first, last], gap=max(_WIDTH - first.width - last.width, 10))


def _category_bars(
    outcomes: Outcomes, tests: Sequence[Condition], points: _Numbers, targets: _Numbers
) -> Block:
    """A bar for each of the commonest values, grouped by the branch that they take."""
    attribute = tests[0].attribute
    names = [*value_labels(attribute), *["any other"] * attribute.open, "missing"]
    codes = np.nan_to_num(points, nan=attribute.width).astype(np.intp)
    counts = np.bincount(codes)
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    shown = ranked if len(ranked) <= MAX_CHARTED_VALUES else ranked[: MAX_CHARTED_VALUES - 1]
    labels = {code: _caption(clipped(names[code], _FONT, _NAME_WIDTH)) for code in shown}
    indent = max(label.width for label in labels.values()) + 5
    width, unit = indent + _BAR_LENGTH, _BAR_LENGTH / int(counts.max())
    rule = Block(width, 5, [Path(polyline((0, 2.5), (width, 2.5)), None, MUTED, 0.8, dashed=True)])
    lines: list[Block] = []
    for test in tests:
        taken = [c for c in shown if test.holds_at(math.nan if c == attribute.width else c)]
        lines += [rule] * bool(lines and taken)
        for code in taken:
            shapes = labels[code].at(indent - 5 - labels[code].width, 0)
            shapes += _bar(outcomes, targets[codes == code], indent, unit)
            lines.append(Block(width, _FONT.leading, shapes))
    if unshown := len(ranked) - len(shown):
        lines.append(_caption(f"+{unshown:,} rarer values"))
    return column([*lines, Block(width, 3)])
