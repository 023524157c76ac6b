"""Training rows in memory: sorted once by each attribute, then kept sorted as nodes divide."""

import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logictree.learning.fixed_point import FixedPoint, to_fixed_point
from logictree.learning.level import (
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
    run_starts,
)
from logictree.learning.sorting import sort_column
from logictree.learning.workers import Workers
from logictree.model.columns import CategoryColumn, Examples
from logictree.model.errors import LimitError
from logictree.model.kernels import inlined_kernel, kernel, runner


class SortedRows:
    """Rows for one tree to grow on. Growing uses them up; `subset` gives a copy."""

    def __init__(self, examples: Examples, workers: Workers) -> None:
        if examples.rows > MAX_ROWS:
            raise LimitError(
                f"The table has {examples.rows:,} rows; the limit in memory is {MAX_ROWS:,}. "
                "Use --engine duckdb, or learn_sql."
            )
        self._workers, self._columns = workers, list(examples.inputs.values())
        self._branch_of = np.empty(examples.rows, dtype=np.int16)
        self._rows = np.arange(examples.rows)
        self.scale: FixedPoint | None = None
        target, classes = examples.target, None
        self._amounts = np.empty((0, 0), dtype=np.int64)
        self._numbers = self._targets = np.empty(0)
        if isinstance(target, CategoryColumn):
            self._classes, self._width = target.cells, len(target.values)
            classes = target.cells.astype(np.min_scalar_type(self._width))
        else:
            self._numbers = np.array(target.cells)
            self.scale, self._amounts = to_fixed_point(target.cells)
            self._targets = (self._amounts[:, 1:] * self.scale.places).sum(axis=1)
        self._entries = np.empty((len(self._columns), examples.rows), dtype=np.int64)

        def sort(first: int, last: int) -> None:
            for index in range(first, last):
                sort_column(self._columns[index], classes, self._entries[index])

        workers.share(sort, len(self._columns), self._entries.size)

    def medians(self) -> dict[str, float]:
        """The lower median of each column that has values."""
        medians = {}
        for column, entries in zip(self._columns, self._entries, strict=True):
            if present := np.searchsorted(entries, MISSING_CODE << CODE_SHIFT):
                middle = entries[(present - 1) // 2] >> ROW_SHIFT & ROW_MASK
                medians[column.name] = float(column.cells[middle])
        return medians

    def subset(self, chosen: Mask) -> "SortedRows":
        """Some of the table's rows, without sorting again."""
        part = copy.copy(self)
        part._rows = np.flatnonzero(chosen)
        self._branch_of[:] = ~chosen
        root = np.zeros(1, dtype=np.int64)
        sizes = np.array([len(part._rows), len(chosen) - len(part._rows)])
        wanted = np.array([True, False])
        part._entries, _ = self._regrouped(self.root(), root, np.array([0, 2]), sizes, wanted, None)
        return part

    def root(self) -> Level:
        if self.scale:
            tally = self._amounts[self._rows].sum(axis=0)
        else:
            tally = np.bincount(self._classes[self._rows], minlength=self._width)
        return self._level(self._entries, np.array([0, len(self._rows)]), tally[None, :])

    def points(self, splits: Splits) -> Floats:
        points = np.empty(len(splits.route_entry))
        attributes = splits.attribute.repeat(np.diff(splits.first_route))
        rows = splits.route_entry >> ROW_SHIFT & ROW_MASK
        for attribute in set(splits.attribute.tolist()):
            routes = attributes == attribute
            points[routes] = self._columns[attribute].cells[rows[routes]]
        points[splits.route_entry >> CODE_SHIFT == MISSING_CODE] = np.inf
        return points

    def divide(
        self,
        level: Level,
        splits: Splits,
        wanted: Mask,
        *,
        so_far: object = None,
        keep_level: bool = False,
    ) -> tuple[Level, Mask]:
        """The next level takes this one's memory, unless `keep_level`. Rows know their nodes."""
        mixed = np.full(len(wanted), self.scale is None)
        runner(_follow_routes, int(level.starts[0, -1]))(
            level, splits, self._numbers, self._branch_of, np.full(len(wanted), np.nan), mixed
        )
        opened = wanted & mixed
        sizes = splits.tallies[:, 0].copy() if self.scale else splits.tallies.sum(axis=1)
        into = None if keep_level else level.entries
        entries, bounds = self._regrouped(
            level, splits.node, splits.first_branch, sizes, opened, into
        )
        return self._level(entries, bounds, splits.tallies[opened]), opened

    def _level(self, entries: Ints, bounds: Ints, tallies: Ints) -> Level:
        starts = bounds[None, :].repeat(len(entries), axis=0)
        return Level(entries, starts, tallies, self._amounts, self._targets)

    def _regrouped(
        self,
        level: Level,
        nodes: Ints,
        first_branch: Ints,
        sizes: Ints,
        kept: Mask,
        into: Ints | None,
    ) -> tuple[Ints, Ints]:
        """The entries of the kept branches, and where each one starts."""
        bounds = run_starts(sizes[kept])
        size, total = int(bounds[-1]), int(sizes.sum())
        # The other branches' rows are written past the end, which is quicker than testing each.
        starts = np.full(len(sizes), size)
        starts[kept] = bounds[:-1]
        entries = np.empty((len(level.entries), size), dtype=np.int64) if into is None else into
        steps = len(entries) * int(level.starts[:1, -1].sum()) if size else 0
        partition = runner(_partition, steps)
        sides = np.packbits(self._branch_of, bitorder="little")
        moves = _Moves(level.starts[0], nodes, first_branch, self._branch_of, sides, starts, size)

        def move(first: int, last: int) -> None:
            room, cursors = np.empty(total, dtype=np.int64), np.empty_like(starts)
            partition(level.entries[first:last], entries[first:last], moves, cursors, room)

        if steps:
            self._workers.share(move, len(entries), steps)
        return entries, bounds


@kernel
def _follow_routes(
    level: Level,
    splits: Splits,
    numbers: Floats,
    branch_of: NDArray[np.int16],
    last_number: Floats,
    mixed: Mask,
) -> None:
    """Note each row's branch and, for regression, which branches hold more than one number."""
    for split in range(len(splits.node)):
        node, attribute = splits.node[split], splits.attribute[split]
        route, last_route = splits.first_route[split], splits.first_route[split + 1] - 1
        for index in range(level.starts[attribute, node], level.starts[attribute, node + 1]):
            entry = level.entries[attribute, index]
            if (
                route < last_route
                and entry >> CODE_SHIFT >= splits.route_entry[route + 1] >> CODE_SHIFT
            ):
                route += 1
            row = entry >> ROW_SHIFT & ROW_MASK
            branch_of[row] = splits.route_branch[route]
            if len(numbers):
                branch = splits.first_branch[split] + splits.route_branch[route]
                mixed[branch] |= (numbers[row] < last_number[branch]) | (
                    numbers[row] > last_number[branch]
                )
                last_number[branch] = numbers[row]


class _Moves(NamedTuple):
    node_starts: Ints
    nodes: Ints
    first_branch: Ints
    branch_of: NDArray[np.int16]
    sides: NDArray[np.uint8]
    """For two branches, `branch_of` as bits, which stay in the cache for millions of rows."""
    branch_starts: Ints
    kept: int


@kernel
def _partition(sources: Ints, results: Ints, moves: _Moves, cursors: Ints, room: Ints) -> None:
    for attribute in range(len(sources)):
        for branch in range(len(cursors)):
            cursors[branch] = moves.branch_starts[branch]
        for split in range(len(moves.nodes)):
            start, end = (
                moves.node_starts[moves.nodes[split]],
                moves.node_starts[moves.nodes[split] + 1],
            )
            own = cursors[moves.first_branch[split] : moves.first_branch[split + 1]]
            _deal(sources[attribute, start:end], moves, own, room)
        result = results[attribute]
        for index in range(moves.kept):
            result[index] = room[index]


@inlined_kernel
def _deal(run: Ints, moves: _Moves, cursors: Ints, into: Ints) -> None:
    """Deal a node's entries to its branches, which keeps them in order."""
    if len(cursors) == 2:  # Two cursors stay in registers.
        left, right = cursors[0], cursors[1]
        for index in range(len(run)):
            row = run[index] >> ROW_SHIFT & ROW_MASK
            side = np.int64(moves.sides[row >> 3]) >> (row & 7) & 1
            into[left + ((right - left) & -side) & ROW_MASK] = run[index]
            left, right = left + 1 - side, right + side
    else:
        for index in range(len(run)):
            branch = moves.branch_of[run[index] >> ROW_SHIFT & ROW_MASK]
            into[cursors[branch]] = run[index]
            cursors[branch] += 1
