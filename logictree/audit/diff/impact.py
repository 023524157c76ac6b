"""How many rows of a table change between two models, and from what to what."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.audit.diff.align import Alignment, View
from logictree.logic.core.comparison import Comparison
from logictree.logic.core.decider import Decider
from logictree.logic.core.tiers import REFUSED
from logictree.model.columns import CategoryColumn, Table
from logictree.model.condition import Condition, bit_array
from logictree.model.points import Points, note_defaults, read_points
from logictree.model.schema import Attribute
from logictree.model.spellings import respellings

# Changed rows, spread over the table, around which regions are looked for first.
_MAX_SEEDS = 2000
# Every gate holds a bit for each row of a block.
_BLOCK = 1 << 16

_Cells: TypeAlias = dict[int, NDArray[np.intp]]
"""For the places of some attributes, the cell of each row."""


class Impact:
    def __init__(self, alignment: Alignment, comparison: Comparison, table: Table) -> None:
        self._circuit, self._space, self._count = comparison.circuit, comparison.space, table.rows
        self._defaulted: dict[Attribute, int] = {}
        self._table, self._keep_case = table, alignment.keep_case
        points = read_points(map(_lenient, alignment.tested), table)
        rows, before = self._read(alignment.first, points)
        other_rows, after = self._read(alignment.second, points)
        note_defaults(self._defaulted)
        # A row lies in a region only if both models can read it, and read it alike.
        alike = (before != REFUSED) & (after != REFUSED)
        for place in rows.keys() & other_rows.keys():
            alike &= rows[place] == other_rows[place]
        before *= self._answers(comparison.first, rows)
        after *= self._answers(comparison.second, other_rows)
        changed = before != after
        pairs, counts = np.unique([before[changed], after[changed]], axis=1, return_counts=True)
        self.moves = dict(zip(map(tuple, pairs.T.tolist()), counts.tolist(), strict=True))
        """How many rows go from each answer to each other."""
        kept = np.flatnonzero(changed & alike)
        self._changed = {place: cells[kept] for place, cells in (rows | other_rows).items()}
        self._changed_count = len(kept)

    def _answers(self, decider: Decider, rows: _Cells) -> NDArray[np.intp]:
        outputs, found = decider.outputs(self._space.everything), np.zeros(self._count, np.intp)
        for block, held in self._evaluated([*outputs.values()], rows, self._count):
            for answer, bits in zip(outputs, held, strict=True):
                found[block][bit_array(bits, len(found[block]))] = answer
        return found

    def _evaluated(
        self, nodes: list[int], rows: _Cells, count: int
    ) -> Iterator[tuple[slice, list[int]]]:
        """Each block of rows, with the bit set of those on which each node holds."""
        for start in range(0, count, _BLOCK):
            block = slice(start, min(start + _BLOCK, count))

            def passing(place: int, literal: int, block: slice = block) -> int:
                passes = self._space.flags(place, literal).take(rows[place][block])
                return int.from_bytes(np.packbits(passes, bitorder="little").tobytes(), "little")

            every_row = (1 << block.stop - start) - 1
            yield block, [bits & every_row for bits in self._circuit.evaluate(nodes, passing)]

    def _read(self, view: View, points: Points) -> tuple[_Cells, NDArray[np.intp]]:
        """The rows as one model reads them, and 1 for each that it can read, or else 0."""
        cells, readable = {}, np.ones(self._count, dtype=np.intp)
        for name in view.model.tested:
            place, own = self._space.place[name], view.declarations[name]
            domain = self._space.domains[place]
            column = self._respelt(own, domain.attribute, points[name])
            lacking = _lacking(domain, column)
            if own.default is not None:
                # A number out of range is never read as the default.
                defaulted = lacking & np.isnan(column) if own.is_ordered else lacking
                if defaulted.any():
                    self._defaulted[own] = int(defaulted.sum())
                    column = np.where(
                        defaulted, domain.attribute.point_of(own.default) or 0, column
                    )
                    lacking = lacking & ~defaulted
            cells[place] = np.where(lacking, 0, self._space.cells(place, column))
            readable[lacking] = REFUSED
        return cells, readable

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

    def seeds(self) -> Iterator[int]:
        """The cubes of some changed rows."""
        space = self._space
        untested = space.everything - sum(space.fields[place] for place in self._changed)
        for row in range(0, self._changed_count, self._changed_count // _MAX_SEEDS + 1):
            bits = (space.starts[place] + int(cells[row]) for place, cells in self._changed.items())
            yield untested | sum(1 << bit for bit in bits)

    def rows_in(self, cubes: list[int]) -> list[int]:
        """How many changed rows lie in each cube."""
        nodes, totals = list(map(self._circuit.cube, cubes)), [0] * len(cubes)
        for _, held in self._evaluated(nodes, self._changed, self._changed_count):
            totals = [total + bits.bit_count() for total, bits in zip(totals, held, strict=True)]
        return totals


def _lenient(attribute: Attribute) -> Attribute:
    """The attribute with room for any cell of its kind, each listed value at its usual point."""
    is_open = attribute.kind == "category"
    return replace(attribute, open=is_open, nullable=True, low=None, high=None, default=None)


def _lacking(domain: Condition, points: NDArray[np.float64]) -> NDArray[np.bool_]:
    attribute = domain.attribute
    blank = np.isnan(points) & (not attribute.nullable)
    if not attribute.is_ordered:
        return blank | (points >= attribute.width)
    least, greatest = attribute.extent
    return blank | (points < least) | (points > greatest) | ~domain.matches(points)
