"""How many rows of a table change between two models, and from what to what."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from logictree.audit.diff.align import Alignment, View
from logictree.audit.diff.differences import Move
from logictree.audit.diff.shared_column import SharedColumn
from logictree.audit.restating import needed_columns
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.comparison import Comparison
from logictree.logic.core.compiled import Answers
from logictree.logic.core.decider import Decider
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import REFUSED
from logictree.model.columns import CategoryColumn, Column, Table
from logictree.model.condition import bit_array
from logictree.model.formula import truth
from logictree.model.points import note_defaults, read_rows
from logictree.model.prediction import outcome_array, outcome_points

# Changed rows, spread over the table, around which regions are looked for first.
_MAX_SEEDS = 2000
_BLOCK = 1 << 16
_Cells = dict[int, NDArray[np.intp]]
"""For each attribute's place, the cell that each row is in."""


class Impact:
    """The rows of a table that two aligned models answer differently."""

    def __init__(
        self, alignment: Alignment, table: Table, answers: Answers, comparison: Comparison | None
    ) -> None:
        """The `comparison` numbers its answers by `answers`. A sum of trees has none."""
        self.rows, self._answers = table.rows, answers
        shown = (_respelt(alignment.columns[name], table.column(name)) for name in alignment.shown)
        self._read = read_rows(alignment.tested, Table(shown, table.rows, table.place))
        note_defaults({each: int(rows.sum()) for each, rows in self._read.defaulted.items()})
        self._cells: _Cells = {}
        if comparison is None:
            before, after = (
                self._answer_numbers(alignment.first),
                self._answer_numbers(alignment.second),
            )
        else:
            space = comparison.space
            self._cells = {
                space.place[name]: space.cells(space.place[name], points)
                for name, points in self._read.points.items()
            }
            before, after = self._decided(comparison.first), self._decided(comparison.second)
        for view, given in ((alignment.first, before), (alignment.second, after)):
            self._refuse(view, given)
        changed = before != after
        if alignment.left_out is not None:
            changed &= ~truth(alignment.left_out, self._read.points, table.rows)
        pairs, counts = np.unique([before[changed], after[changed]], axis=1, return_counts=True)
        outcomes = self._answers.outcomes
        moves = zip(*pairs.tolist(), counts.tolist(), strict=True)
        self.moves = [Move(outcomes[old], outcomes[new], rows) for old, new, rows in moves]
        """How many rows go from each outcome to each other, the most first."""
        self.moves.sort(key=lambda move: -move.rows)
        # A row with a cell outside the shared domains lies in no region.
        for refused in self._read.refused.values():
            changed &= ~refused
        for name, points in self._read.points.items():
            changed &= alignment.domains[name].matches(points)
        self._changed = {place: cells[changed] for place, cells in self._cells.items()}
        self._count = int(changed.sum())

    def _decided(self, decider: Decider) -> NDArray[np.intp]:
        """The number of each row's answer, from gates that hold a bit for each row of a block."""
        space, found = decider.space, np.zeros(self.rows, np.intp)
        outputs = decider.outputs(space.everything)
        for block in (slice(start, start + _BLOCK) for start in range(0, self.rows, _BLOCK)):
            cells = {place: column[block] for place, column in self._cells.items()}
            count = len(found[block])
            held = decider.circuit.evaluate([*outputs.values()], partial(_passing, space, cells))
            for answer, bits in zip(outputs, held, strict=True):
                found[block][bit_array(bits & (1 << count) - 1, count)] = answer
        return found

    def _answer_numbers(self, view: View) -> NDArray[np.intp]:
        points = outcome_points(view.model, self._read.points, self.rows, gaps=True)
        distinct, places = np.unique(points, return_inverse=True)
        outcomes = outcome_array(view.model.schema, distinct).tolist()
        return np.array([*map(self._answers.number, outcomes)], dtype=np.intp)[places]

    def _refuse(self, view: View, answers: NDArray[np.intp]) -> None:
        """Take away the answer of each row that has a cell which a model cannot read."""
        needed = needed_columns(view.model)
        for attribute, refused in self._read.refused.items():
            if attribute.name in needed:
                answers[refused] = REFUSED
        for name, accepted in view.accepted.items():
            answers[~accepted.matches(self._read.points[name])] = REFUSED

    def seeds(self, space: Space) -> Iterator[int]:
        """The cubes of some changed rows."""
        rows = slice(None, None, self._count // _MAX_SEEDS + 1)
        untested = space.everything - sum(space.fields[place] for place in self._changed)
        bits = [(space.starts[at] + cells[rows]).tolist() for at, cells in self._changed.items()]
        return (untested | sum(1 << bit for bit in row) for row in zip(*bits, strict=True))

    def rows_in(self, circuit: Circuit, node: int) -> int:
        """How many changed rows a node holds on."""
        (rows,) = circuit.evaluate([node], partial(_passing, circuit.space, self._changed))
        return (rows & (1 << self._count) - 1).bit_count()


def _passing(space: Space, cells: _Cells, place: int, literal: int) -> int:
    """The rows that pass a literal, as bits."""
    # A cell that was refused holds any point, even one past the last.
    passes = space.flags(place, literal).take(cells[place], mode="clip")
    return int.from_bytes(np.packbits(passes, bitorder="little").tobytes(), "little")


def _respelt(shared: SharedColumn, column: Column) -> Column:
    """The column with each unlisted spelling as the listed one that both models read alike."""
    attribute = shared.attribute
    if not isinstance(column, CategoryColumn) or attribute.kind != "category":
        return column
    listed = {shared.read_as(value): value for value in attribute.values}
    listed.pop(shared.read_as(attribute.value_at(len(attribute.values))), None)
    values = (
        listed.get(shared.read_as(value), value) if attribute.index_of(value) is None else value
        for value in column.values
    )
    return replace(column, values=tuple(values))
