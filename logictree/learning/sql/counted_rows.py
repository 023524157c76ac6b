"""Rows that stay in the engine. One grouped query per level brings back their counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.fixed_point import LIMB_BITS, LIMB_MASK, FixedPoint
from logictree.learning.kernels.arrays import (
    CODE_SHIFT,
    MISSING_CODE,
    ROW_MASK,
    ROW_SHIFT,
    Floats,
    Ints,
    Level,
    Mask,
    Splits,
)
from logictree.learning.sql.binning import cell_by_cell
from logictree.learning.sql.columns import Field
from logictree.learning.sql.engines import Engine, double
from logictree.learning.sql.routing import node_expression
from logictree.model.errors import DataError, LimitError

MAX_COUNTS_PER_LEVEL = 10_000_000


@dataclass(frozen=True)
class Counts:
    """One level's result, sorted by attribute, node and value."""

    node: Ints
    attribute: Ints
    value: Floats
    label: Ints
    amounts: Ints
    mixed: Mask
    """For each node, whether its targets differ."""


@dataclass
class CountedRows:
    """`relation` has the points `c0`, `c1`, ..., the target's point `y`, and a row count `w`."""

    engine: Engine
    relation: str
    inputs: list[Field]
    classes: int
    scale: FixedPoint | None

    @cached_property
    def root_counts(self) -> Counts:
        counts = self._count("0", 1)
        if not len(counts.node):
            raise DataError("No rows are left to learn from.")
        return counts

    def root(self) -> Level:
        counts = self.root_counts
        first = counts.attribute == 0
        amounts, labels = counts.amounts[first], counts.label[first]
        tally = np.zeros((1, amounts.shape[1] if self.scale else 1 + self.classes), dtype=np.int64)
        tally[0, 0] = amounts[:, 0].sum()
        np.add.at(tally[0], labels[:, None] + np.arange(1, amounts.shape[1]), amounts[:, 1:])
        return self._level(counts, tally)

    def divide(
        self, level: Level, splits: Splits, wanted: Mask, so_far: Callable[[], ArrayTree]
    ) -> tuple[Level, Mask]:
        if not wanted.any():
            return level, wanted
        tree = so_far()
        labels = np.full(len(tree), -1)
        labels[len(labels) - len(wanted) :][wanted] = np.arange(wanted.sum())
        counts = self._count(node_expression(self.engine, tree, labels), int(wanted.sum()))
        found = np.bincount(counts.node, counts.amounts[:, 0], wanted.sum())
        if (found != tree.rows[labels >= 0] * len(self.inputs)).any():
            raise DataError("The table changed while it was being read. Learn from a fixed copy.")
        opened = wanted.copy()
        opened[wanted] = counts.mixed
        return self._level(counts, splits.tallies[opened], counts.mixed), opened

    def points(self, splits: Splits) -> Floats:
        points: Floats = self._values[splits.route_entry >> ROW_SHIFT & ROW_MASK]
        for attribute, first in zip(splits.attribute, splits.first_route, strict=False):
            if self.inputs[attribute].cuts and points[first + 1] < np.inf:
                # With no double between the two, the threshold is the top of the lower bin.
                points[first + 1] = np.nextafter(points[first], np.inf)
        return points

    def sums_at(self, tree: ArrayTree) -> Floats:
        nodes = len(tree)
        node = node_expression(self.engine, tree, np.arange(nodes))
        routed = f"(SELECT {node} AS node, y, w FROM {self.relation})"
        if not self.scale:
            query = f"SELECT node, y, CAST(sum(w) AS BIGINT) FROM {routed} GROUP BY node, y"
            ends, labels, rows = self.engine.columns(query, 3)
            sums = np.zeros((nodes, self.classes + 1))
            sums[ends.astype(np.intp), labels.astype(np.intp)] = rows
            return sums
        # Measured from the root's mean, so that a large offset does not swamp the squares.
        error = f"(y - {double(tree.outcomes[0])})"
        items = f"node, CAST(sum(w) AS DOUBLE), sum(w * {error}), sum(w * {error} * {error})"
        ends, rows, total, squares = self.engine.columns(
            f"SELECT {items} FROM {routed} GROUP BY node", 4
        )
        sums, ends = np.zeros((nodes, 3)), ends.astype(np.intp)
        mean = tree.outcomes[ends] - tree.outcomes[0]
        spread = np.maximum(squares - mean * (2 * total - rows * mean), 0)
        sums[ends] = np.stack([rows, total - rows * mean, spread], axis=1)
        return sums

    def _count(self, node: str, nodes: int) -> Counts:
        target, label, amounts, ends = "CAST(y AS BIGINT)", "t", ["w"], ["0", "1"]
        if self.scale:
            units = f"CAST(floor(y / {double(2.0**self.scale.exponent)}) AS BIGINT)"
            target, label, ends = f"{units} - ({self.scale.origin})", "0", ["min(t)", "max(t)"]
            amounts += [f"w * (t & {LIMB_MASK})", f"w * (t >> {LIMB_BITS})"]
        routed = f"SELECT *, {node} AS node, {target} AS t FROM {self.relation}"
        cuts = [each.cuts for each in self.inputs]
        long = cell_by_cell(self.engine, f"({routed})", cuts, self.scale is not None)
        items = ["node", "place", "cell", label, *ends]
        items += [f"CAST(sum({amount}) AS BIGINT)" for amount in amounts]
        columns = self.engine.columns(
            f"SELECT {', '.join(f'{item} AS r{index}' for index, item in enumerate(items))} "
            f"FROM ({long}) GROUP BY node, place, cell{'' if self.scale else ', t'} "
            f"LIMIT {MAX_COUNTS_PER_LEVEL + 1}",
            len(items),
        )
        if len(columns[0]) > MAX_COUNTS_PER_LEVEL:
            raise LimitError(
                f"A level of the tree needs more counts than the limit, {MAX_COUNTS_PER_LEVEL:,}. "
                "Lower --max-depth or --max-bins, or raise --min-leaf."
            )
        order = np.lexsort((columns[2], columns[0], columns[1]))
        value = columns.pop(2)[order].astype(np.float64)
        at, attribute, labels, least, most, *sums = (
            each[order].astype(np.int64) for each in columns
        )
        some = np.zeros(nodes, dtype=np.int64)
        some[at] = least
        mixed = np.bincount(at, (least != some[at]) | (most != some[at]), nodes) > 0
        masses = [] if self.scale else sums  # Each row has a mass of 1.
        return Counts(at, attribute, value, labels, np.stack(sums + masses, axis=1), mixed)

    def _level(self, counts: Counts, tallies: Ints, kept: Mask | None = None) -> Level:
        """The counts as entries, each of which stands for many rows."""
        self._values = counts.value
        kept = np.ones(len(tallies), dtype=np.bool_) if kept is None else kept
        rows = np.flatnonzero(kept[counts.node])
        values, nodes = counts.value[rows], (kept.cumsum() - 1)[counts.node[rows]]
        codes = np.where(values < np.inf, np.unique(values, return_inverse=True)[1], MISSING_CODE)
        packed = codes << CODE_SHIFT | rows << ROW_SHIFT | counts.label[rows]
        ends = np.searchsorted(counts.attribute[rows], np.arange(len(self.inputs) + 1))
        entries = np.empty((len(self.inputs), np.diff(ends).max()), dtype=np.int64)
        starts = np.empty((len(self.inputs), len(tallies) + 1), dtype=np.int64)
        for index in range(len(self.inputs)):
            own = slice(ends[index], ends[index + 1])
            entries[index, : own.stop - own.start] = packed[own]
            starts[index] = np.searchsorted(nodes[own], np.arange(len(tallies) + 1))
        return Level(entries, starts, tallies, counts.amounts, np.empty(0), np.empty(0))
