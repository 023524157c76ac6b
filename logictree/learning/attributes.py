"""What a learned tree declares about its attributes, and where it puts a threshold."""

import math
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logictree.model.columns import CategoryColumn, Column, Examples, OrderedColumn
from logictree.model.scales import SCALES
from logictree.model.schema import Attribute, Schema
from logictree.model.spellings import loose
from logictree.model.values import Category, plain_text

# Enough digits to add the largest double to the smallest.
_EXACT = Context(prec=700)
_HALF = Decimal("0.5")


def schema_of(examples: Examples, medians: Mapping[str, float] | None = None) -> Schema:
    """The schema of a table. A caller that has sorted the columns passes their `medians`."""
    target, known = examples.target, medians or {}
    weights = None if examples.weights is None else examples.weights.astype(np.float64)
    return Schema(
        tuple(
            attribute_of(each, weights, known.get(each.name)) for each in examples.inputs.values()
        ),
        Attribute(
            target.name,
            target.kind,
            getattr(target, "values", ()),
            ranked=getattr(target, "ranked", False),
            reading=target.reading,
        ),
    )


def attribute_of(
    column: Column, weights: NDArray[Any] | None, median: float | None = None
) -> Attribute:
    """An unbounded attribute whose default is the column's commonest value or its lower median."""
    blank = column.blank
    nullable = bool(blank.any())
    present = column.cells[~blank] if nullable else column.cells
    weights = weights[~blank] if nullable and weights is not None else weights
    if isinstance(column, CategoryColumn):
        counts = np.bincount(present.astype(np.intp), weights)
        commonest_first = np.argsort(-counts, kind="stable")
        return Attribute(
            column.name,
            column.kind,
            column.values,
            open=column.kind == "category" and not column.values,
            nullable=nullable,
            default=column.values[vote(counts)] if len(present) else None,
            ranked=column.ranked,
            commonest=tuple(column.values[at] for at in commonest_first if counts[at]),
            reading=column.reading,
        )
    if median is None and len(present):
        if weights is None:
            middle = (len(present) - 1) // 2
            median = float(np.partition(present, middle)[middle])
        else:
            order = np.argsort(present)
            median = float(present[order[median_index(weights[order])]])
    default = None if median is None else SCALES[column.kind].value_at(median)
    return Attribute(
        column.name, column.kind, nullable=nullable, default=default, reading=column.reading
    )


def column_of(attribute: Attribute, points: NDArray[np.float64]) -> Column:
    """The column whose rows have these points of the attribute; NaN is *missing*."""
    name, reading = attribute.name, attribute.reading
    if attribute.is_ordered:
        return OrderedColumn(name, attribute.scale.column_kind, points, reading)
    kind: Any = attribute.kind
    values: Any = tuple(map(attribute.value_at, range(attribute.width)))
    cells = np.nan_to_num(points, nan=-1).astype(np.int32)
    return CategoryColumn(name, kind, cells, values, reading, attribute.ranked)


def without_defaults(schema: Schema) -> Schema:
    """The schema with no defaults, so that an unseen value or blank gets no answer."""
    attributes = tuple(replace(each, default=None) for each in schema.attributes)
    return replace(schema, attributes=attributes)


def without_untested_values(
    schema: Schema, tested: Collection[str], ordered: Collection[str] | None = None
) -> Schema:
    """The schema in which each untested category is open and lists no value.

    Such values may be names or addresses, and no prediction needs them. The columns in `ordered`
    keep theirs, which the user listed. The order of a dataframe's dtype may come from the data.
    """
    attributes, kept = [], {*tested, *(ordered or ())}
    for each in schema.attributes:
        if each.kind == "category" and each.name not in kept:
            each = Attribute(
                each.name, each.kind, open=True, nullable=each.nullable, reading=each.reading
            )
        attributes.append(each)
    return replace(schema, attributes=tuple(attributes))


def median_index(weights: NDArray[Any]) -> int:
    """The index of the lower median among sorted values that have these weights."""
    running = weights.cumsum()
    return int(np.searchsorted(running, running[-1] / 2))


def index_named(values: Sequence[Category], given: Category) -> int | None:
    """The index of the value that an option names, or None.

    The same text comes first, then the only match in another letter case, or 0 or 1 for a boolean.
    """
    text, texts = plain_text(given), list(map(plain_text, values))
    if text in texts:
        return texts.index(text)
    alike = [
        at
        for at, value in enumerate(values)
        if loose(texts[at]) == loose(text) or (isinstance(value, bool) and text == str(int(value)))
    ]
    return alike[0] if len(alike) == 1 else None


def vote(counts: ArrayLike) -> NDArray[np.intp]:
    """The index of the greatest count along the last axis; a tie goes to the last."""
    counts = np.asarray(counts)
    leads = counts[..., ::-1] == counts.max(axis=-1, keepdims=True)  # argmax would copy counts.
    winner: NDArray[np.intp] = counts.shape[-1] - 1 - leads.argmax(axis=-1)
    return winner


def midpoint(attribute: Attribute, low: float, high: float) -> float:
    """The threshold between neighbouring points: halfway in decimal, and below `high`.

    >>> x = Attribute("x", "number")
    >>> midpoint(x, 0.1, 0.2), midpoint(x, 0.3, 0.1 + 0.2)
    (0.15, 0.3)
    """
    low, high = float(low), float(high)
    if attribute.kind != "number":
        return float(math.floor((low + high) / 2))
    if low.is_integer() and high.is_integer() and -1e15 < low < high < 1e15:
        return (low + high) / 2
    middle = float(_EXACT.multiply(_EXACT.add(Decimal(repr(low)), Decimal(repr(high))), _HALF))
    return (middle if low <= middle < high else low) + 0.0


def round_threshold(attribute: Attribute, low: float, high: float) -> float:
    """The shortest decimal from `low` up to, but short of, `high`; of several, the most central.

    >>> x = Attribute("x", "number")
    >>> [round_threshold(x, *ends) for ends in [(15873, 16240), (0.112, 0.187), (1, 2), (-3, 40)]]
    [16000.0, 0.15, 1.0, 0.0]
    """
    if not attribute.is_numeric:
        return midpoint(attribute, low, high)
    middle = (Fraction(repr(float(low))) + Fraction(repr(float(high)))) / 2
    step = Fraction(10) ** (Decimal(max(abs(low), abs(high))).adjusted() + 1)
    while True:
        below = middle // step * step
        for cut in sorted([below, below + step], key=lambda cut: abs(cut - middle)):
            if abs(cut) <= sys.float_info.max and low <= float(cut) < high:
                return float(cut)
        step /= 10
