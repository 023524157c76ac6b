"""The two scales of percentages: 15% is the fraction 0.15, as in a sheet, or 15 points."""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from logictree.model.columns import OrderedColumn
from logictree.model.reading import PERCENT_SCALES
from logictree.model.schema import Attribute
from logictree.model.values import name_text
from logictree.runtime.errors import DataError
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.raw import RawColumn

_QUESTION = Phrase(
    "Say which it is: 15% is 0.15 with {}, or 15 with {}.",
    Option("percent", "fraction"),
    Option("percent", "points"),
)


def as_declared(column: OrderedColumn, raw: RawColumn) -> OrderedColumn:
    """The column, marked as fractions if its sheet shows them as percentages."""
    if raw.declared.kind != "percent" or column.kind != "number" or column.reading.percent:
        return column
    return _with_scale(column, "fraction")


def in_scale(column: OrderedColumn, scale: str | None) -> OrderedColumn:
    """Percentages in that scale, if one is given, and any other column as it is.

    The decimal point is moved, since 11.8 / 100 is not the double 0.118 that a sheet holds.
    """
    if not scale or column.reading.percent in ("", scale):
        return column
    places = 2 if scale == "points" else -2
    distinct, codes = np.unique(column.cells, return_inverse=True)
    moved = np.array([float(Decimal(repr(each)).scaleb(places)) for each in distinct.tolist()])
    return _with_scale(replace(column, cells=moved[codes]), scale)


def in_scale_of(attribute: Attribute, column: OrderedColumn, stated: str | None) -> OrderedColumn:
    """The column in the attribute's scale. Raises where the two scales may be mixed.

    `stated` is the scale of whichever of the two does not show its own.
    """
    own, given = attribute.reading.percent, column.reading.percent
    if not (own or given):
        return column
    name = name_text(attribute.name)
    # A default is a typical value of the model's, so cells of its size raise no doubt.
    typical = abs(attribute.default) if isinstance(attribute.default, int | float) else None
    if given == "fraction" and not (own or stated) and typical is not None and typical <= 1:
        return column  # A sheet's cell holds the number 0.15, however it is shown.
    if given and not (own or stated):
        raise DataError(
            f"Column {name} holds percentages, and the model does not say their scale.",
            _QUESTION + " Rules say it with: read with percent fraction",
        )
    if own and not given and stated:
        column = _with_scale(column, stated)
    elif own and not given and _looks_like_other_scale(column, own, typical):
        raise DataError(
            f"In the model's {name}, {PERCENT_SCALES[own]}. These cells have no % sign, and look "
            "like the other scale.",
            _QUESTION + " Or write the % sign.",
        )
    return in_scale(column, own or stated)


def _with_scale(column: OrderedColumn, scale: str) -> OrderedColumn:
    return replace(column, reading=replace(column.reading, percent=scale))


def _looks_like_other_scale(column: OrderedColumn, scale: str, typical: float | None) -> bool:
    """Whether most bare numbers would be over 100% as fractions, or under 1% as points."""
    is_odd = np.greater if scale == "fraction" else np.less
    if typical and is_odd(typical, 1):
        return False
    sizes = np.abs(column.cells[~column.blank & (column.cells != 0)])
    return bool(2 * np.count_nonzero(is_odd(sizes, 1)) > len(sizes))
