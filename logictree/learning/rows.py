"""Training rows. In memory they are sorted once by each attribute, and stay so as nodes divide."""

import copy
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from logictree.learning.array_tree import ArrayTree
from logictree.learning.attributes import median_index
from logictree.learning.fixed_point import FixedPoint, target_tallies
from logictree.learning.kernels.arrays import (
    CODE_SHIFT,
    MAX_ROWS,
    MISSING_CODE,
    ROW_MASK,
    ROW_SHIFT,
    Floats,
    Ints,
    Level,
    Mask,
    Splits,
    run_lengths,
    run_starts,
)
from logictree.learning.kernels.routing import (
    Moves,
    assign_branches,
    assign_branches_in_numpy,
    partition,
    partition_in_numpy,
)
from logictree.learning.sorting import sort_column, sort_keys
from logictree.learning.workers import Workers
from logictree.model.columns import CategoryColumn, Examples
from logictree.runtime.errors import LimitError


class TrainingRows(Protocol):
    """Rows to grow a tree on, in memory or in a database."""

    def root(self) -> Level: ...

    def points(self, splits: Splits) -> Floats:
        """The value at which each route of the splits starts; infinity for *missing*."""

    def divide(
        self, level: Level, splits: Splits, wanted: Mask, so_far: Callable[[], ArrayTree]
    ) -> tuple[Level, Mask]:
        """The next level, and which branches are in it: the wanted ones whose targets differ."""


class SortedRows:
    """`TrainingRows` in memory. Growing uses them up; `subset` gives a copy.

    Any weights of the examples are masses: see `with_masses`.
    """

    def __init__(self, examples: Examples, workers: Workers) -> None:
        if examples.rows > MAX_ROWS:
            raise LimitError(
                f"The table has {examples.rows:,} rows; the limit in memory is {MAX_ROWS:,}.",
                "Learn in an engine such as DuckDB.",
            )
        self._workers, self._columns = workers, list(examples.inputs.values())
        self._branch_of = np.empty(examples.rows, dtype=np.int16)
        self._rows = np.arange(examples.rows)
        self.scale: FixedPoint | None = None
        target, masses, classes = examples.target, examples.weights, None
        self._amounts = np.empty((0, 0), dtype=np.int64)
        self._numbers = self._targets = self._masses = np.empty(0)
        if masses is not None:
            self._masses = masses.astype(np.float64)
        if isinstance(target, CategoryColumn):
            self._classes, self._width = target.cells, len(target.values)
            classes = target.cells.astype(np.min_scalar_type(self._width))
            if masses is not None:
                self._amounts = np.column_stack([np.ones_like(masses), masses])
        else:
            self._numbers = np.array(target.cells)
            self.scale, self._amounts = target_tallies(target.cells, masses)
            self._targets = (self._amounts[:, -self.scale.limbs :] * self.scale.places).sum(axis=1)
        self._entries = np.empty((len(self._columns), examples.rows), dtype=np.int64)

        def sort(first: int, last: int) -> None:
            for index in range(first, last):
                sort_column(self._columns[index], classes, self._entries[index], workers)

        sort_keys(np.empty(0, dtype=np.int64), workers)  # Compile where Ctrl-C can end the wait.
        workers.parallel_for(sort, len(self._columns), self._entries.size)

    def medians(self) -> dict[str, float]:
        """The lower median of each column that has values."""
        medians = {}
        for column, entries in zip(self._columns, self._entries, strict=True):
            if present := np.searchsorted(entries, MISSING_CODE << CODE_SHIFT):
                middle = (int(present) - 1) // 2
                if len(self._masses):
                    middle = median_index(self._masses[entries[:present] >> ROW_SHIFT & ROW_MASK])
                medians[column.name] = float(column.cells[entries[middle] >> ROW_SHIFT & ROW_MASK])
        return medians

    def subset(self, chosen: Mask) -> "SortedRows":
        """Some of the table's rows, without sorting again."""
        part = copy.copy(self)
        part._rows = np.flatnonzero(chosen)
        part._entries = np.empty((len(self._columns), len(part._rows)), dtype=np.int64)
        self._branch_of[:] = ~chosen
        sizes = np.array([len(part._rows), len(chosen) - len(part._rows)])
        split = np.array([0]), np.array([0, 2])
        self._partition(self.root(), *split, sizes, np.array([True, False]), part._entries)
        return part

    def copy(self) -> "SortedRows":
        """All of the table's rows, to grow one more tree on."""
        return self.subset(np.ones(len(self._branch_of), dtype=np.bool_))

    def root(self) -> Level:
        if self.scale:
            tally = self._amounts[self._rows].sum(axis=0)
        elif len(self._masses):
            tally = class_tally(self._classes[self._rows], self._amounts[self._rows], self._width)
        else:
            masses = np.bincount(self._classes[self._rows], minlength=self._width)
            tally = np.concatenate([[len(self._rows)], masses])
        return self._level(self._entries, tally[None, :])

    def points(self, splits: Splits) -> Floats:
        points = np.empty(len(splits.route_entry))
        attributes = splits.attribute.repeat(run_lengths(splits.first_route))
        rows = splits.route_entry >> ROW_SHIFT & ROW_MASK
        for attribute in set(splits.attribute.tolist()):
            routes = attributes == attribute
            points[routes] = self._columns[attribute].cells[rows[routes]]
        points[splits.route_entry >> CODE_SHIFT == MISSING_CODE] = np.inf
        return points

    def divide(
        self, level: Level, splits: Splits, wanted: Mask, so_far: object
    ) -> tuple[Level, Mask]:
        """The next level, which overwrites this one's entries, and which branches are in it."""
        mixed = np.full(len(wanted), self.scale is None)
        self._workers.either(assign_branches, assign_branches_in_numpy)(
            level, splits, self._branch_of, self._numbers, np.full(len(wanted), np.nan), mixed
        )
        opened, sizes = wanted & mixed, splits.tallies[:, 0]
        self._partition(level, splits.node, splits.first_branch, sizes, opened, level.entries)
        return self._level(level.entries, splits.tallies[opened]), opened

    def _level(self, entries: Ints, tallies: Ints) -> Level:
        starts = run_starts(tallies[:, 0])[None, :].repeat(len(entries), axis=0)
        return Level(entries, starts, tallies, self._amounts, self._targets, self._masses)

    def _partition(
        self, level: Level, nodes: Ints, first_branch: Ints, sizes: Ints, kept: Mask, into: Ints
    ) -> None:
        """Write the entries of the kept branches to `into`, one branch after another."""
        bounds = run_starts(sizes[kept])
        size, total = int(bounds[-1]), int(sizes.sum())
        if not (size and len(into)):
            return
        # The other branches' rows are written past the end, which is quicker than testing each.
        starts = np.full(len(sizes), size)
        starts[kept] = bounds[:-1]
        sides = np.packbits(self._branch_of, bitorder="little")
        moves = Moves(level.starts[0], nodes, first_branch, self._branch_of, sides, starts, size)
        steps = len(into) * int(level.starts[0, -1])
        run = self._workers.either(partition, partition_in_numpy)

        def move(first: int, last: int) -> None:
            room, cursors = np.empty(total, dtype=np.int64), np.empty_like(starts)
            run(level.entries[first:last], into[first:last], moves, cursors, room)

        self._workers.parallel_for(move, len(into), steps)


def class_tally(labels: NDArray[Any], amounts: Ints, classes: int) -> Ints:
    """The tally of some rows, given each one's class and its `Level.amounts`."""
    masses = np.zeros(classes, dtype=np.int64)
    np.add.at(masses, labels, amounts[:, 1])
    return np.concatenate([[amounts[:, 0].sum()], masses])
