"""Rows that stay in the engine. One grouped query per level brings back their counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from logictree.learning.array_tree import ArrayTree
from logictree.learning.fixed_point import (
    LIMB_BITS,
    LIMB_MASK,
    FixedPoint,
    cut_into_limbs,
    limbs_for,
)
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
from logictree.learning.sql.binning import points_of
from logictree.learning.sql.cell_sums import CellSums, add_up
from logictree.learning.sql.columns import Field
from logictree.learning.sql.engines import CHANGED, Engine, double
from logictree.learning.sql.routing import node_expression
from logictree.learning.sql.weights import class_weighted
from logictree.learning.weighting import UNWEIGHTED, Weighting, class_multipliers, factors_for
from logictree.model.values import Category
from logictree.runtime.errors import DataError, LimitError
from logictree.runtime.phrases import Option, Phrase

MAX_COUNTS_PER_LEVEL = 10_000_000

_Part = tuple[str, int]
"""SQL for 31 bits of a long number, which an engine can sum, and how far they are shifted."""


def _halves(number: str, shift: int) -> list[_Part]:
    return [(f"({number} & {LIMB_MASK})", shift), (f"({number} >> {LIMB_BITS})", shift + LIMB_BITS)]


def _branches_to_subtract(splits: Splits, wanted: Mask) -> Ints:
    """For each split, the branch whose sums come cheaper by subtraction than counting; or -1."""
    rows, first = splits.tallies[:, 0], splits.first_branch[:-1]
    largest = np.lexsort((-rows * wanted, splits.split_of_branch()))[first]
    saves: Mask = (rows * wanted)[largest] > np.add.reduceat(rows * ~wanted, first)
    chosen: Ints = np.where(saves, largest, -1)
    return chosen


def _require_few(counts: int) -> None:
    if counts > MAX_COUNTS_PER_LEVEL:
        raise LimitError(
            f"A level of the tree needs more counts than the limit, {MAX_COUNTS_PER_LEVEL:,}.",
            Phrase(
                "Lower {} or {}, or raise {}.",
                Option("max_depth"),
                Option("max_bins"),
                Option("min_leaf"),
            ),
        )


@dataclass
class CountedRows:
    """`TrainingRows` and `LabelledRows` in an engine.

    `relation` has the cells `c0`, `c1`, ..., the target's point `y`, and a row count `w`. Of that
    count, `held` rows are for development. With weights, `m` is the mass of one row.
    """

    engine: Engine
    relation: str
    inputs: list[Field]
    classes: int
    scale: FixedPoint | None
    on_level: Callable[[], None]
    """Called once a level has been counted."""
    weighting: Weighting = UNWEIGHTED
    greatest_mass: int = 0
    """The greatest `m`; 0 if there is none."""

    def part(self, count: str) -> "CountedRows":
        """The same rows with the SQL expression `count` as their number of copies, `w`."""
        items = f"{self._cells}, m" if self.greatest_mass else self._cells
        relation = f"(SELECT {items}, {count} AS w FROM {self.relation} WHERE {count} > 0)"
        return replace(self, relation=relation)

    @property
    def _cells(self) -> str:
        return ", ".join([*(f"c{index}" for index in range(len(self.inputs))), "y"])

    def weighted(
        self, row_unit: Fraction | None, classes: Sequence[Category], class_weight: Any
    ) -> "CountedRows":
        """The rows weighted by class, and by `m` if that has a unit. Classes of weight 0 go."""
        mass, unit, relation = "m" if row_unit else "1", row_unit or Fraction(1), self.relation
        if class_weight is not None:
            query = f"SELECT y, CAST(sum(w * {mass}) AS BIGINT) FROM {relation} GROUP BY y"
            found = dict(self.engine.rows(query)) if classes else {}
            totals = [found.get(label, 0) for label in range(len(classes))]
            factors = factors_for(classes, totals, class_weight)
            multipliers, class_unit = class_multipliers(classes, totals, factors)
            mass, unit = class_weighted(mass, multipliers), unit * class_unit
            kept = ", ".join(map(str, np.flatnonzero(multipliers)))
            relation = f"(SELECT * FROM {relation} WHERE y IN ({kept}))"
        relation = f"(SELECT {self._cells}, w, held, {mass} AS m FROM {relation})"
        query = f"SELECT min(m), max(m), CAST(sum(w * m) AS BIGINT) FROM {relation}"
        least, greatest, total = self.engine.rows(query)[0]
        scale = self.scale and replace(
            self.scale, limbs=limbs_for(total << LIMB_BITS * self.scale.limbs)
        )
        weighting = Weighting(unit, least)
        return replace(
            self, relation=relation, scale=scale, weighting=weighting, greatest_mass=greatest
        )

    @cached_property
    def root_sums(self) -> CellSums:
        sums = self._count("0")
        if not len(sums.node):
            raise DataError("No rows are left to learn from.")
        return add_up(sums)

    def masses(self, cells: CellSums) -> Ints:
        """The mass of each group of rows."""
        return cells.sums[:, 1 if self.greatest_mass else 0]

    def root(self) -> Level:
        first = self.root_sums.take(self.root_sums.attribute == 0)
        amounts, labels = self._amounts(first), first.label
        tally = amounts.sum(axis=0) if self.scale else class_tally(labels, amounts, self.classes)
        return self._level(self.root_sums, tally[None, :])

    def divide(
        self, level: Level, splits: Splits, wanted: Mask, so_far: Callable[[], ArrayTree]
    ) -> tuple[Level, Mask]:
        """The next level and which branches are in it. Most rows need not be counted again."""
        if not wanted.any():
            return level, wanted
        tree = so_far()
        opened = self._with_differing_targets(tree, wanted) if self.scale else wanted
        if not opened.any():
            return level, opened
        largest = _branches_to_subtract(splits, opened)
        of_branch, of_parent = largest[splits.split_of_branch()], np.full(len(level.tallies), -1)
        of_parent[splits.node] = largest
        counted = (opened | (of_branch >= 0)) & (of_branch != np.arange(len(opened)))
        sums = self._count(self._branch_expression(tree, counted))
        found = np.bincount(sums.node, sums.sums[:, 0], len(counted))
        if (found != splits.tallies[:, 0] * counted * len(self.inputs)).any():
            raise DataError(CHANGED)
        sums = add_up(sums, self._sums.renumbered(of_parent), sums.renumbered(of_branch).negated())
        sums = sums.renumbered(np.where(opened, opened.cumsum() - 1, -1))
        _require_few(len(sums.node))
        return self._level(sums, splits.tallies[opened]), opened

    def points(self, splits: Splits) -> Floats:
        points: Floats = self._sums.value[splits.route_entry >> ROW_SHIFT & ROW_MASK]
        for attribute, first in zip(splits.attribute, splits.first_route, strict=False):
            if self.inputs[attribute].cuts and points[first + 1] < np.inf:
                # With no double between the two, the threshold is the top of the lower bin.
                points[first + 1] = np.nextafter(points[first], np.inf)
        return points

    def sums_at(self, tree: ArrayTree) -> Floats:
        nodes = len(tree)
        node = node_expression(self.engine, self.inputs, tree, np.arange(nodes))
        mass = "w * m" if self.greatest_mass else "w"
        routed = f"(SELECT {node} AS node, y, {mass} AS w FROM {self.relation})"
        if not self.scale:
            query = f"SELECT node, y, CAST(sum(w) AS DOUBLE) FROM {routed} GROUP BY node, y"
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

    def _branch_expression(self, tree: ArrayTree, chosen: Mask) -> str:
        """SQL for a row's branch among the tree's last level, or -1 if that is not chosen."""
        labels = np.full(len(tree), -1)
        labels[len(labels) - len(chosen) :][chosen] = np.flatnonzero(chosen)
        return node_expression(self.engine, self.inputs, tree, labels)

    def _rows_with_nodes(self, node: str) -> str:
        """A subquery of the rows with their `node`, and their target as a whole number `t`."""
        target = "y"
        if self.scale:
            units = f"CAST(floor(y / {double(2.0**self.scale.exponent)}) AS BIGINT)"
            target = f"{units} - ({self.scale.origin})"
        return f"(SELECT *, {node} AS node, {target} AS t FROM {self.relation})"

    def _with_differing_targets(self, tree: ArrayTree, wanted: Mask) -> Mask:
        """The wanted branches whose targets differ, which their sums cannot tell."""
        routed = self._rows_with_nodes(self._branch_expression(tree, wanted))
        query = f"SELECT node FROM {routed} GROUP BY node HAVING min(t) < max(t)"
        return np.isin(np.arange(len(wanted)), self.engine.columns(query, 1)[0])

    def _count(self, node: str) -> CellSums:
        """The sums by node, attribute, value and class. `node` is SQL; -1 skips a row."""
        columns = [f"c{index}" for index in range(len(self.inputs))]
        kept = "node, t, w, m" if self.greatest_mass else "node, t, w"
        cells = self.engine.dialect.unpivoted(
            kept, columns, self._rows_with_nodes(node), "node >= 0"
        )
        amounts = ["w", "w * m"] if self.greatest_mass else ["w"]
        amounts += [f"w * {part}" for part, _ in self._sum_parts()]
        items = ["cell", "place", "node", "0" if self.scale else "t"]
        items += [f"CAST(sum({amount}) AS BIGINT)" for amount in amounts]
        stored, *found = self.engine.columns(
            f"SELECT {', '.join(f'{item} AS r{index}' for index, item in enumerate(items))} "
            f"FROM ({cells}) GROUP BY node, place, cell{'' if self.scale else ', t'} "
            f"LIMIT {MAX_COUNTS_PER_LEVEL + 1}",
            len(items),
        )
        _require_few(len(stored))
        self.on_level()
        attribute, at, label, *sums = (each.astype(np.int64) for each in found)
        value = points_of(self.inputs, attribute, stored.astype(np.float64))
        return CellSums(attribute, at, value, label, np.column_stack(sums))

    def _amounts(self, cells: CellSums) -> Ints:
        """For each group of rows, its `Level.amounts`."""
        if not self.scale:
            return np.column_stack([cells.sums[:, 0], self.masses(cells)])
        if not self.greatest_mass:
            return cells.sums
        parts = zip(cells.sums.T[2:], self._sum_parts(), strict=True)
        totals = np.sum([sums.astype(object) << shift for sums, (_, shift) in parts], axis=0)
        return np.column_stack([cells.sums[:, :2], cut_into_limbs(totals, self.scale.limbs)])

    def _sum_parts(self) -> list[_Part]:
        """The parts of a regression target `t` times its row's mass."""
        parts = _halves("t", 0) if self.scale else []
        if not self.greatest_mass:
            return parts
        factors = _halves("m", 0) if self.greatest_mass > LIMB_MASK else [("m", 0)]
        return [
            half
            for one, shift in parts
            for other, more in factors
            for half in _halves(f"({one} * {other})", shift + more)
        ]

    def _level(self, cells: CellSums, tallies: Ints) -> Level:
        """The level whose entries are these sums, each of which stands for many rows."""
        self._sums, values, nodes = cells, cells.value, cells.node
        codes = np.where(values < np.inf, np.unique(values, return_inverse=True)[1], MISSING_CODE)
        packed = codes << CODE_SHIFT | np.arange(len(values)) << ROW_SHIFT | cells.label
        ends = np.searchsorted(cells.attribute, np.arange(len(self.inputs) + 1))
        entries = np.empty((len(self.inputs), np.diff(ends).max()), dtype=np.int64)
        starts = np.empty((len(self.inputs), len(tallies) + 1), dtype=np.int64)
        for index in range(len(self.inputs)):
            own = slice(ends[index], ends[index + 1])
            entries[index, : own.stop - own.start] = packed[own]
            starts[index] = np.searchsorted(nodes[own], np.arange(len(tallies) + 1))
        return Level(entries, starts, tallies, self._amounts(cells), np.empty(0), np.empty(0))
