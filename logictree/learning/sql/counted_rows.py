"""Rows that stay in the engine. One grouped query per level brings back their counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.fixed_point import LIMB_BITS, LIMB_MASK, FixedPoint, cut_into_limbs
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
from logictree.learning.rows import class_tally
from logictree.learning.sql.binning import cell_by_cell
from logictree.learning.sql.columns import Field
from logictree.learning.sql.engines import Engine, double
from logictree.learning.sql.routing import node_expression
from logictree.learning.sql.weights import limb_of
from logictree.learning.weighting import UNWEIGHTED, Weighting
from logictree.model.errors import DataError, LimitError
from logictree.model.weights import Wholes

MAX_COUNTS_PER_LEVEL = 10_000_000

_Part = tuple[str, int]
"""SQL for 31 bits of a long number, which an engine can sum, and how far they are shifted."""


def _halves(number: str, shift: int) -> list[_Part]:
    return [(f"({number} & {LIMB_MASK})", shift), (f"({number} >> {LIMB_BITS})", shift + LIMB_BITS)]


def _joined(sums: Sequence[Ints], parts: Sequence[_Part]) -> Wholes:
    shifted = [each.astype(object) << shift for each, (_, shift) in zip(sums, parts, strict=False)]
    return sum(shifted[1:], shifted[0])


@dataclass(frozen=True)
class Counts:
    """One level's result, sorted by attribute, node and value."""

    node: Ints
    attribute: Ints
    value: Floats
    label: Ints
    amounts: Ints
    masses: Floats
    mixed: Mask
    """For each node, whether its targets differ."""


@dataclass
class CountedRows:
    """`relation` has the points `c0`, `c1`, ..., the target's point `y`, and a row count `w`.

    Where rows have weights, it also has the mass of one such row, `m`.
    """

    engine: Engine
    relation: str
    inputs: list[Field]
    classes: int
    scale: FixedPoint | None
    mass_limbs: int = 0
    """How many limbs of 31 bits `m` takes; 0 if there is none."""
    weighting: Weighting = UNWEIGHTED
    factors: Wholes = field(default_factory=lambda: np.ones(1, dtype=np.int64))
    """What the masses of each class, or of all, are multiplied by."""

    @property
    def mass_column(self) -> str:
        return ", m" * bool(self.mass_limbs)

    def class_masses(self) -> list[int]:
        """The exact mass of each class, or of all the rows, before any class weights."""
        parts = self._mass_parts()
        sums = ", ".join(f"CAST(sum(w * {part}) AS BIGINT)" for part, _ in parts)
        labelled = f"(SELECT *, {'0' if self.scale else 'y'} AS label FROM {self.relation})"
        totals = [0] * max(self.classes, 1)
        for label, *own in self.engine.rows(f"SELECT label, {sums} FROM {labelled} GROUP BY label"):
            totals[int(label)] = sum(
                each << shift for each, (_, shift) in zip(own, parts, strict=True)
            )
        return totals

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
        tally = amounts.sum(axis=0) if self.scale else class_tally(labels, amounts, self.classes)
        return self._level(counts, tally[None, :])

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
        mass = "w * m" if self.mass_limbs else "w"
        routed = f"(SELECT {node} AS node, y, {mass} AS w FROM {self.relation})"
        if not self.scale:
            query = f"SELECT node, y, CAST(sum(w) AS DOUBLE) FROM {routed} GROUP BY node, y"
            ends, labels, rows = self.engine.columns(query, 3)
            sums = np.zeros((nodes, self.classes + 1))
            sums[ends.astype(np.intp), labels.astype(np.intp)] = rows
            sums[:, :-1] *= self.factors.astype(np.float64)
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
        target, label, ends = "CAST(y AS BIGINT)", "t", ["0", "1"]
        mass_parts, sum_parts = self._mass_parts(), self._sum_parts()
        if self.scale:
            units = f"CAST(floor(y / {double(2.0**self.scale.exponent)}) AS BIGINT)"
            target, label, ends = f"{units} - ({self.scale.origin})", "0", ["min(t)", "max(t)"]
        routed = f"SELECT *, {node} AS node, {target} AS t FROM {self.relation}"
        cuts = [each.cuts for each in self.inputs]
        kept, only_counts = f"node, t, w{self.mass_column}", not (self.scale or self.mass_limbs)
        long = cell_by_cell(self.engine, f"({routed})", cuts, kept, only_counts=only_counts)
        amounts = [
            "w",
            *(f"w * {part}" for part, _ in sum_parts + mass_parts * bool(self.mass_limbs)),
        ]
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
        at, attribute, labels, least, most, rows, *sums = (
            each[order].astype(np.int64) for each in columns
        )
        some = np.zeros(nodes, dtype=np.int64)
        some[at] = least
        mixed = np.bincount(at, (least != some[at]) | (most != some[at]), nodes) > 0
        masses, limbs = rows, sums if self.scale else [rows]
        if self.weighting.unit:
            masses = _joined(sums[len(sum_parts) :] or [rows], mass_parts) * self.factors[labels]
            limbs = [cut_into_limbs(masses, self.weighting.limbs)]
            if self.scale:
                limbs.insert(0, cut_into_limbs(_joined(sums, sum_parts), self.scale.limbs))
        tallies = np.column_stack([rows, *limbs])
        return Counts(at, attribute, value, labels, tallies, masses.astype(np.float64), mixed)

    def _mass_parts(self) -> list[_Part]:
        limbs = [(limb_of("m", place), LIMB_BITS * place) for place in range(self.mass_limbs)]
        return limbs or [("1", 0)]

    def _sum_parts(self) -> list[_Part]:
        """The parts of a regression target `t` times its row's mass."""
        parts = _halves("t", 0) if self.scale else []
        if not self.mass_limbs:
            return parts
        return [
            half
            for one, shift in parts
            for other, more in self._mass_parts()
            for half in _halves(f"({one} * {other})", shift + more)
        ]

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
