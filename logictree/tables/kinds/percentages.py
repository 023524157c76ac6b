"""The two scales of percentages: 15% is the fraction 0.15, as in a sheet, or 15 points."""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from logictree.model.columns import OrderedColumn
from logictree.model.reading import PERCENT_SCALES
from logictree.model.schema import Attribute
from logictree.model.values import name_text
from logictree.runtime.errors import DataError
from logictree.tables.kinds.cells import CellReader
from logictree.tables.raw import RawColumn


def as_declared(column: OrderedColumn, raw: RawColumn) -> OrderedColumn:
    """The column, marked as fractions if its sheet shows them as percentages."""
    if raw.declared.kind != "percent" or column.kind != "number" or column.reading.percent:
        return column
    return replace(column, reading=replace(column.reading, percent="fraction"))


def in_scale(column: OrderedColumn, scale: str) -> OrderedColumn:
    """Percentages in that scale, and any other column as it is.

    The decimal point is moved, since 11.8 / 100 is not the double 0.118 that a sheet holds.
    """
    if column.reading.percent in ("", scale):
        return column
    places = 2 if scale == "points" else -2
    distinct, codes = np.unique(column.cells, return_inverse=True)
    moved = np.array([float(Decimal(repr(each)).scaleb(places)) for each in distinct.tolist()])
    return replace(column, cells=moved[codes], reading=replace(column.reading, percent=scale))


def in_scale_of(
    attribute: Attribute, column: OrderedColumn, reader: CellReader, is_asked: bool
) -> OrderedColumn:
    """The column in the attribute's scale, with a note wherever the two scales may be mixed.

    `is_asked` says whether --numeric names the column, which asks for points.
    """
    name, own, given = attribute.name, attribute.reading.percent, column.reading.percent
    usual = attribute.default if isinstance(attribute.default, int | float) else None
    model_is_small = usual is not None and abs(usual) <= 1
    if own and given:
        if (own, given) == ("points", "fraction") or (own == "fraction" and is_asked):
            reader.remark(
                name, f"percentages are read in the model's scale, where {PERCENT_SCALES[own]}."
            )
        return in_scale(column, own)
    if given == "points" and not is_asked:
        if not model_is_small:
            raise DataError(
                f"Column {name_text(name)} holds percentages, and the model does not say their "
                "scale. If 15% is 15, name the column in --numeric. If it is 0.15, end the "
                "attribute's declaration in the rules with: read with percent fraction"
            )
        reader.remark(
            name, "percentages are read as fractions, so 15% is 0.15. For 15, use --numeric."
        )
        return in_scale(column, "fraction")
    if given:
        if model_is_small == (given == "points"):
            reader.remark(
                name,
                f"percentages are read so that {PERCENT_SCALES[given]}, but the model may have the "
                "other scale. Check it against the model's thresholds.",
            )
    elif own and _looks_like_other_scale(column, own, usual):
        reader.remark(
            name,
            f"the model has percentages in which {PERCENT_SCALES[own]}. These cells have no "
            "% sign and are read as they stand, but they look like the other scale.",
        )
    return column


def _looks_like_other_scale(column: OrderedColumn, scale: str, usual: float | None) -> bool:
    """Whether bare numbers lie across 1 from what the scale and the model's median suggest."""
    sizes = np.abs(column.cells[~column.blank & (column.cells != 0)])
    if not len(sizes):
        return False
    are_small = bool(np.median(sizes) <= 1)
    return are_small == (scale == "points") and not (usual and are_small == (abs(usual) <= 1))
