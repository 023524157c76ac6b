"""The weight of each row, from a column of the table or from a sequence beside it."""

import math
from collections.abc import Callable, Mapping, Set, Sized
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logictree.model.schema import Attribute
from logictree.model.values import name_text, number_text
from logictree.model.weights import ALL_ZERO, WEIGHTS_WANTED
from logictree.runtime.errors import DataError, OptionError, counted
from logictree.runtime.phrases import Option, Phrase
from logictree.tables.kinds.cells import CellReader
from logictree.tables.kinds.matching import matched_column
from logictree.tables.options import Options
from logictree.tables.raw import RawColumn, RawTable
from logictree.tables.sources.memory import table_of_columns

Weights: TypeAlias = str | ArrayLike | None
"""A column's name, or a number for each row."""


def declared_weights(table: RawTable, options: Options) -> str | None:
    """The column that the file marks as its weights, unless an option gives it another role."""
    marked = [at for at, each in table.declarations.items() if each.role == "weight"]
    named = table.named_by([*options.categorical, *options.numeric, *options.ignore])
    names = [table.names[at] for at in marked if at not in named]
    if len(names) > 1:
        raise DataError(
            f"The file marks several weights: {', '.join(map(name_text, names))}.",
            Phrase("Choose one with {}.", Option("weights")),
        )
    return names[0] if names else None


def weighted_rows(
    reader: CellReader, table: RawTable, weights: Weights
) -> tuple[RawTable, NDArray[Any] | None]:
    """The rows whose weight is above zero, and those weights as floats or as Fractions.

    With no `weights`, they are any that the file marks.
    """
    if weights is None and (weights := declared_weights(table, reader.options)) is None:
        return table, None
    source, at = (
        (table, table.position(weights))
        if isinstance(weights, str)
        else (_beside(table, weights), 0)
    )
    (raw,) = source.columns([at])
    found = _exact_cells(raw) if source.typed and raw.plain is None else None
    if found is None:
        found = matched_column(reader, Attribute(source.names[at], "number"), raw, source).cells
    _require_weights(found.astype(np.float64), table.place)
    if found.all():
        return table, found
    if not found.any():
        raise DataError(ALL_ZERO)
    return table.take(np.flatnonzero(found)), found[found != 0]


def _require_weights(weights: NDArray[np.float64], place: Callable[[int], str]) -> None:
    """Refuse a weight that is blank, negative or infinite."""
    if len(faults := np.flatnonzero(~((weights >= 0) & (weights < np.inf)))):
        weight = float(weights[faults[0]])
        if math.isnan(weight):
            fault = "blank"
        else:
            fault = "infinite" if math.isinf(weight) else f"negative ({number_text(weight)})"
        raise DataError(f"The weight in {place(int(faults[0]))} is {fault}.", WEIGHTS_WANTED)


def _beside(table: RawTable, weights: Any) -> RawTable:
    """A sequence of weights as a table of one column."""
    is_column = isinstance(weights, Sized) and not isinstance(weights, bytes | Mapping | Set)
    if not is_column or len(getattr(weights, "shape", [0])) != 1:
        raise OptionError(
            "weights must be a column's name, or a list or an array with one number for each row."
        )
    if len(weights) != table.rows:
        raise DataError(
            f"The table has {counted(table.rows, 'row')}, but {counted(len(weights), 'weight')}."
        )
    return replace(table_of_columns({"weights": weights}), place=table.place)


def _exact_cells(raw: RawColumn) -> NDArray[Any] | None:
    """A column of numbers as they are, so that none is rounded. Floats, if any is unfit."""
    codes, cells = raw.encode()
    if not all(isinstance(cell, int | float | Fraction | Decimal) for cell in cells):
        return None
    exact = np.array([*cells, math.nan], dtype=object)[codes]
    try:
        rounded = exact.astype(np.float64)
    except OverflowError:
        raise DataError("A weight is too large to be a float. Scale the weights down.") from None
    is_float = all(isinstance(cell, float) for cell in cells)
    return exact if np.isfinite(rounded).all() and not is_float else rounded
