"""How many rows of a table change between two models, and from what to what."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from logictree.logic.align import Alignment, View
from logictree.logic.engine.comparison import Comparison
from logictree.logic.engine.entries import REFUSED
from logictree.logic.engine.rows import Rows
from logictree.logic.engine.space import Axis, Box
from logictree.model.columns import CategoryColumn, Table
from logictree.model.points import Points, note_defaults, read_points
from logictree.model.schema import Attribute
from logictree.model.spellings import respellings

# Changed rows, spread over the table, around which regions are looked for first.
_MAX_SEEDS = 2000


class Impact:
    def __init__(self, alignment: Alignment, comparison: Comparison, table: Table) -> None:
        self._comparison, self._space, self._count = comparison, comparison.space, table.rows
        self._defaulted: dict[Attribute, int] = {}
        self._table, self._keep_case = table, alignment.keep_case
        points = read_points(map(_lenient, alignment.tested), table)
        rows, before = self._read(alignment.first, points)
        other_rows, after = self._read(alignment.second, points)
        note_defaults(self._defaulted)
        # A row lies in a region only if both models can read it, and read it alike.
        alike = (before != REFUSED) & (after != REFUSED)
        for name in rows.cells.keys() & other_rows.cells.keys():
            alike &= rows.cells[name] == other_rows.cells[name]
        before *= rows.answers(comparison.first)
        after *= other_rows.answers(comparison.second)
        changed = before != after
        pairs, counts = np.unique([before[changed], after[changed]], axis=1, return_counts=True)
        self.moves = dict(zip(map(tuple, pairs.T.tolist()), counts.tolist(), strict=True))
        """How many rows go from each answer to each other."""
        both = Rows(rows.cells | other_rows.cells, table.rows)
        self._changed = both.take(np.flatnonzero(changed & alike))

    def _read(self, view: View, points: Points) -> tuple[Rows, NDArray[np.intp]]:
        """The rows as one model reads them, and 1 for each that it can read, or else 0."""
        cells, readable = {}, np.ones(self._count, dtype=np.intp)
        for name in view.model.tested:
            axis, own, column = self._space[name], view.declarations[name], points[name]
            column = self._respelt(own, axis.attribute, column)
            lacking = _lacking(axis, column)
            if own.default is not None:
                # A number out of range is never read as the default.
                defaulted = lacking & np.isnan(column) if own.is_ordered else lacking
                if defaulted.any():
                    self._defaulted[own] = int(defaulted.sum())
                    column = np.where(defaulted, axis.attribute.point_of(own.default) or 0, column)
                    lacking = lacking & ~defaulted
            cells[name] = np.where(lacking, 0, axis.cells(column))
            readable[lacking] = REFUSED
        return Rows(cells, self._count), readable

    def _respelt(
        self, own: Attribute, common: Attribute, points: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """A third spelling fits neither of two models' spellings alone, yet each reads it."""
        column = self._table.column(own.name)
        if isinstance(column, CategoryColumn):
            unlisted = [value for value in column.values if common.index_of(value) is None]
            for text, value in respellings(own, unlisted, self._keep_case).items():
                rows = column.cells == column.values.index(text)
                points = np.where(rows, common.point_of(value) or 0, points)
        return points

    def seeds(self) -> Iterator[Box]:
        """The cells of some changed rows."""
        changed = self._changed
        for row in range(0, changed.count, changed.count // _MAX_SEEDS + 1):
            yield {name: 1 << int(cells[row]) for name, cells in changed.cells.items()}

    def rows_in(self, boxes: list[Box]) -> list[int]:
        circuit = self._comparison.circuit
        return self._changed.counts(circuit, [circuit.box(box) for box in boxes])


def _lenient(attribute: Attribute) -> Attribute:
    """The attribute with room for any cell of its kind, each listed value at its usual point."""
    is_open = attribute.kind == "category"
    return replace(attribute, open=is_open, nullable=True, low=None, high=None, default=None)


def _lacking(axis: Axis, points: NDArray[np.float64]) -> NDArray[np.bool_]:
    attribute = axis.attribute
    blank = np.isnan(points) & (not attribute.nullable)
    if not attribute.is_ordered:
        return blank | (points >= attribute.width)
    least, greatest = attribute.extent
    return blank | (points < least) | (points > greatest) | ~axis.domain.matches(points)
