"""What a learned tree declares about its attributes, and where it puts a threshold."""

import math
from collections.abc import Mapping
from dataclasses import replace
from decimal import Context, Decimal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logictree.model.columns import CategoryColumn, Column, Examples
from logictree.model.schema import Attribute, Kind, Schema

# Enough digits to add the largest double to the smallest.
_EXACT = Context(prec=700)
_HALF = Decimal("0.5")


def schema_of(examples: Examples, medians: Mapping[str, float] | None = None) -> Schema:
    """Unbounded attributes whose default is the most frequent value, or the lower median.

    A caller that has sorted the columns passes their `medians`.
    """
    target, known = examples.target, medians or {}
    return Schema(
        tuple(
            replace(_attribute(column, known.get(name)), reading=column.reading)
            for name, column in examples.inputs.items()
        ),
        Attribute(target.name, target.kind, getattr(target, "values", ()), reading=target.reading),
    )


def _attribute(column: Column, median: float | None) -> Attribute:
    blank = column.blank
    nullable = bool(blank.any())
    present = column.cells[~blank] if nullable else column.cells
    if isinstance(column, CategoryColumn):
        default = (
            column.values[vote(np.bincount(present.astype(np.intp)))] if len(present) else None
        )
        empty = column.kind == "category" and not column.values
        return Attribute(column.name, column.kind, column.values, empty, nullable, default=default)
    if median is None and len(present):
        middle = (len(present) - 1) // 2
        median = float(np.partition(present, middle)[middle])
    return ordered_attribute(column.name, column.kind, nullable, median)


def ordered_attribute(name: str, kind: Kind, nullable: bool, median: float | None) -> Attribute:
    bare = Attribute(name, kind)
    default = None if median is None else bare.value_at(median)
    return Attribute(name, kind, nullable=nullable, default=default)


def vote(counts: ArrayLike) -> NDArray[np.intp]:
    """The index of the greatest count along the last axis; a tie goes to the last."""
    counts = np.asarray(counts)
    winner: NDArray[np.intp] = counts.shape[-1] - 1 - counts[..., ::-1].argmax(axis=-1)
    return winner


def midpoint(attribute: Attribute, low: float, high: float) -> float:
    """The threshold between neighbouring points: halfway in decimal, and below `high`.

    >>> x = Attribute("x", "number")
    >>> midpoint(x, 0.1, 0.2), midpoint(x, 0.3, 0.1 + 0.2)
    (0.15, 0.3)
    """
    low, high = float(low), float(high)
    if attribute.scale.is_whole:
        return float(math.floor((low + high) / 2))
    if low.is_integer() and high.is_integer() and -1e15 < low < high < 1e15:
        return (low + high) / 2
    middle = float(_EXACT.multiply(_EXACT.add(Decimal(repr(low)), Decimal(repr(high))), _HALF))
    return (middle if low <= middle < high else low) + 0.0
