"""The learner's own form of a tree: arrays, which are quick to prune and to try on rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from logictree.learning.attributes import midpoint, vote
from logictree.learning.fixed_point import FixedPoint
from logictree.learning.kernels.arrays import (
    EACH_VALUE,
    THRESHOLD,
    Floats,
    Ints,
    Mask,
    Splits,
    run_starts,
)
from logictree.learning.kernels.routing import Descent, descend
from logictree.model.columns import Table
from logictree.model.kernels import runner
from logictree.model.points import read_points
from logictree.model.schema import Schema


@dataclass(frozen=True)
class ArrayTree:
    """Nodes are numbered level by level, so the branches of all splits are nodes 1, 2, 3 and on."""

    schema: Schema
    scale: FixedPoint | None
    attribute_shapes: Ints
    root: Ints
    splits: Splits
    points: Floats
    """The point that each route starts from; infinity for *missing*."""

    def __len__(self) -> int:
        return 1 + len(self.splits.tallies)

    @cached_property
    def tallies(self) -> Ints:
        return np.concatenate([self.root, self.splits.tallies])

    @property
    def rows(self) -> Ints:
        return self.tallies[:, 0]

    @property
    def masses(self) -> Ints:
        """The mass of each class at each node."""
        return self.tallies[:, 1:]

    @cached_property
    def outcomes(self) -> Floats:
        """What each node would predict as a leaf, as a point of the target."""
        return self.scale.means(self.tallies) if self.scale else vote(self.masses).astype(float)

    @cached_property
    def split_of(self) -> Ints:
        """Each node's split, or -1."""
        split_of = np.full(len(self), -1)
        split_of[self.splits.node] = np.arange(len(self.splits.node))
        return split_of

    @cached_property
    def parents(self) -> Ints:
        """The parent of each node after the root."""
        return self.splits.node[self.splits.split_of_branch()]

    @cached_property
    def parent_splits(self) -> Ints:
        """The split above each split; -1 for the root's."""
        return np.concatenate([[-1], self.splits.split_of_branch()])[self.splits.node]

    @cached_property
    def shapes(self) -> Ints:
        return self.attribute_shapes[self.splits.attribute]

    @cached_property
    def widths(self) -> Ints:
        """How many branches each split has, those with no rows among them."""
        values = [each.width + each.nullable for each in self.schema.attributes]
        each_value = np.array(values, dtype=np.int64)[self.splits.attribute]
        return np.where(self.shapes == EACH_VALUE, each_value, 2)

    @cached_property
    def thresholds(self) -> Floats:
        """Infinity where a split parts missing from present, or is on a category."""
        first, attributes = self.splits.first_route[:-1], self.schema.attributes
        low, high = self.points[first], self.points[first + 1]
        cut = (self.shapes == THRESHOLD) & (high < np.inf)
        thresholds = np.full(len(first), np.inf)
        tested = [attributes[index] for index in self.splits.attribute[cut].tolist()]
        thresholds[cut] = list(map(midpoint, tested, low[cut].tolist(), high[cut].tolist()))
        return thresholds

    @cached_property
    def fallbacks(self) -> Ints:
        """The branch for a missing number, or for a category that had no rows; -1 for its own leaf.

        Where the node's rows say nothing, it is the branch with more of them.
        """
        first, last_route = 1 + self.splits.first_branch[:-1], self.splits.first_route[1:] - 1
        larger = (self.rows[first + 1] > self.rows[first]).astype(np.int64)
        learned = (self.shapes == THRESHOLD) & (self.points[last_route] == np.inf)
        two_way = np.where(learned, self.splits.route_branch[last_route], larger)
        return np.where(self.shapes == EACH_VALUE, -1, two_way)

    def children(self, split: int) -> range:
        return range(1 + self.splits.first_branch[split], 1 + self.splits.first_branch[split + 1])

    def over_branches(self, amounts: Floats) -> Floats:
        """Sum, for each split, the amounts of its branches. The root has none."""
        sums: Floats = np.add.reduceat(amounts, self.splits.first_branch[:-1])
        return sums

    def summed_upward(self, amounts: Floats) -> Floats:
        """Each node's amounts plus those of all the nodes below it."""
        totals, parents = amounts.copy(), self.parents
        depth_starts = [1]
        while depth_starts[-1] < len(totals):
            depth_starts.append(1 + int(np.searchsorted(parents, depth_starts[-1])))
        for end, start in pairwise(reversed(depth_starts)):
            np.add.at(totals, parents[start - 1 : end - 1], totals[start:end].copy())
        return totals

    def only(self, kept: Mask) -> "ArrayTree":
        """The tree with just these splits. With each one, its parent's must be kept."""
        renumbered = run_starts(np.concatenate([[1], kept[self.splits.split_of_branch()]]))
        splits = self.splits.take(np.flatnonzero(kept))
        points = self.points[kept.repeat(np.diff(self.splits.first_route))]
        return replace(self, splits=splits._replace(node=renumbered[splits.node]), points=points)

    def nodes_reached(self, inputs: Table) -> Ints:
        """Where each row ends: at a leaf, or at a node where its category had no rows."""
        tested, columns = np.unique(self.splits.attribute, return_inverse=True)
        cells, ends = np.empty((len(tested), inputs.rows)), np.zeros(inputs.rows, dtype=np.int64)
        for place, index in enumerate(tested):
            attribute = self.schema.attributes[index]
            points = read_points([attribute], inputs, defaulted={})[attribute.name]
            np.fmin(points, np.inf, out=cells[place])
        is_threshold = self.shapes == THRESHOLD
        tests = Descent(self.split_of, is_threshold, self.thresholds, self.fallbacks, self.points)
        splits = self.splits._replace(attribute=columns)
        runner(descend, 10 * inputs.rows)(splits, tests, cells, ends)
        return ends
