"""A histogram or a bar chart at each split, of a table's rows on the attribute that it tests."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.drawing.labels import bar, box, cell, shortened, table, text
from logictree.drawing.numbers import rounding
from logictree.drawing.outcomes import Outcomes
from logictree.drawing.outline import Item, Outline
from logictree.drawing.palette import INK, MUTED, OTHER_CLASSES, RULE
from logictree.drawing.request import Sample
from logictree.drawing.wording import value_labels
from logictree.model.condition import Condition, RangeCondition
from logictree.model.schema import Attribute
from logictree.model.values import plain_text

MAX_CHARTED_VALUES = 8
_WIDTH, _HEIGHT, _BINS = 128, 40, 20
_LONGEST_NAME, _BAR_LENGTH, _BAR_HEIGHT = 20, 64, 8

_Numbers: TypeAlias = NDArray[np.float64]


def split_charts(outline: Outline, sample: Sample) -> dict[Item, str]:
    """A table for each open question, which charts the rows that reach it."""
    charts, reaching = {}, {0: [np.arange(len(sample.targets))]}
    for item in outline.cards:
        rows = np.concatenate(reaching.pop(item.nodes[0]))
        if not (tests := [child.test for child in item.children if child.test]):
            continue
        attribute = tests[0].attribute
        points, targets = sample.points[attribute.name][rows], sample.targets[rows]
        for child, test in zip(item.children, tests, strict=True):
            reaching.setdefault(child.nodes[0], []).append(rows[test.matches(points)])
        if not len(rows):
            charts[item] = table([_caption("no rows to chart")])
        elif attribute.is_ordered:
            cuts = [test & outline.possible(item) for test in tests]
            inner = _cuts(cuts) - _cuts([outline.possible(item)])
            charts[item] = _histogram(outline.outcomes, attribute, sorted(inner), points, targets)
        else:
            charts[item] = _category_bars(outline.outcomes, tests, points, targets)
    return charts


def _cuts(tests: Sequence[Condition]) -> set[float]:
    return {cut for test in tests if isinstance(test, RangeCondition) for cut in test.cuts}


def _caption(words: str, **style: object) -> str:
    return text([words], 11, MUTED, bold=False, **style)


def _stack(outcomes: Outcomes, targets: _Numbers, unit: float) -> list[tuple[float, str | None]]:
    """The length and colour of each part of a bar: one for each class, or one for the mean."""
    if not len(targets):
        return []
    unit = max(unit, 1 / len(targets))  # However few its rows, a bar is seen.
    if outcomes.is_regression:
        known = targets[~np.isnan(targets)]
        mean = float((known / len(known)).sum()) if len(known) else None
        return [(len(targets) * unit, outcomes.colour(mean))]
    # A table may have classes that the tree never saw.
    colours = [*outcomes.colours, OTHER_CLASSES]
    counts = np.bincount(np.nan_to_num(targets, nan=len(colours) - 1).astype(np.intp))
    return [(count * unit, colours[index]) for index, count in enumerate(counts.tolist())]


def _histogram(
    outcomes: Outcomes, attribute: Attribute, cuts: list[float], points: _Numbers, targets: _Numbers
) -> str:
    """Stacked bins with a line at each cut, the ends of the axis, and a bar for the blanks."""
    missing = ""
    if blanks := int((blank := np.isnan(points)).sum()):
        strip = bar(_stack(outcomes, targets[blank], _BAR_LENGTH / 2 / blanks), _BAR_HEIGHT)
        missing = cell(table([_caption(f"{blanks:,} missing") + cell(strip)]), colspan=2)
    points, targets = points[~blank], targets[~blank]
    if not len(points):
        return table([missing])
    ends = min([float(points.min()), *cuts]), max([float(points.max()), *cuts])
    bins, edges, marks = _binned(points, cuts, *ends)
    places = np.round((edges - edges[0]) / (edges[-1] - edges[0]) * _WIDTH).astype(int).tolist()
    unit, row = (_HEIGHT - 4) / int(np.bincount(bins).max()), ""
    for index, (left, right) in enumerate(pairwise(places)):
        stack = _stack(outcomes, targets[bins == index], unit)
        stack.append((_HEIGHT - sum(length for length, _ in stack), None))
        row += cell(bar(stack, max(right - left - 1, 1), upright=True))
        row += box(1, _HEIGHT, INK if edges[index + 1] in marks else None)
    rounded = rounding(ends)
    low, high = (
        rounded(end) if attribute.kind == "number" else plain_text(attribute.value_at(end))
        for end in ends
    )
    plot = table([row], border=1, sides="B", color=RULE)
    axis = _caption(low, align="left", cellpadding=1) + _caption(high, align="right", cellpadding=1)
    return table([cell(plot, colspan=2), axis, missing])


def _binned(
    points: _Numbers, cuts: list[float], low: float, high: float
) -> tuple[NDArray[np.intp], _Numbers, _Numbers]:
    """Each point's bin, the bins' edges and the cuts among them, so that no bin spans a cut."""
    width = high / _BINS - low / _BINS or 1.0
    if not (points % 1).any():
        # Or some bins would take in more whole numbers than others, and look like a comb.
        width = float(math.ceil(width))
    origin = cuts[0] if cuts else low
    places, marks = ((np.array(each) / 2 - origin / 2) / width * 2 for each in (points, cuts))
    first, last = min(math.ceil(places.min()), 0) - 1, math.ceil(max([places.max(), *marks]))
    edges = np.union1d(np.arange(first, last + 1), marks)
    return np.searchsorted(edges, places) - 1, edges, marks


def _category_bars(
    outcomes: Outcomes, tests: Sequence[Condition], points: _Numbers, targets: _Numbers
) -> str:
    """A bar for each of the commonest values, grouped by the branch that they take."""
    attribute = tests[0].attribute
    names = [*value_labels(attribute), *(["any other"] if attribute.open else []), "missing"]
    codes = np.nan_to_num(points, nan=attribute.width).astype(np.intp)
    counts = np.bincount(codes)
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    shown = ranked if len(ranked) <= MAX_CHARTED_VALUES else ranked[: MAX_CHARTED_VALUES - 1]
    labels = shortened((names[code] for code in shown), _LONGEST_NAME)
    unit = _BAR_LENGTH / int(counts.max())
    rows: list[str] = []
    for test in tests:
        taken = [c for c in shown if test.holds_at(math.nan if c == attribute.width else c)]
        if rows and taken:
            rows.append(cell(colspan=2, height=1, bgcolor=RULE))
        for code in taken:
            stack = _stack(outcomes, targets[codes == code], unit)
            stack.append((_BAR_LENGTH - counts[code] * unit, None))
            name = _caption(labels[names[code]], align="right", cellpadding=1)
            rows.append(name + cell(bar(stack, _BAR_HEIGHT), cellpadding=2))
    if unshown := len(ranked) - len(shown):
        rows.append(_caption(f"+{unshown:,} rarer values", colspan=2))
    return table(rows)
