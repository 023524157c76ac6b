"""The learner's own form of a tree: arrays, which are quick to prune and to try on rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from logictree.learning.attributes import midpoint, vote
from logictree.learning.estimates import Lineage, estimates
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
from logictree.learning.weighting import Weighting
from logictree.model.columns import Table
from logictree.model.kernels import runner
from logictree.model.points import read_points
from logictree.model.schema import Attribute, Schema
from logictree.model.weights import Wholes


@dataclass(frozen=True)
class ArrayTree:
    """Nodes are numbered level by level, so the branches of all splits are nodes 1, 2, 3 and on."""

    schema: Schema
    scale: FixedPoint | None
    weighting: Weighting
    attribute_shapes: Ints
    attribute_directions: Ints
    root: Ints
    splits: Splits
    points: Floats
    """The point that each route starts from; infinity for *missing*."""
    smoothing: float = 0
    """How many rows' worth of its parent's probabilities each node has; 0 unless for log loss."""
    threshold_between: Callable[[Attribute, float, float], float] = midpoint

    def __len__(self) -> int:
        return 1 + len(self.splits.tallies)

    @cached_property
    def tallies(self) -> Wholes:
        """Each node's, with its limbs of mass joined."""
        return self.weighting.joined(np.concatenate([self.root, self.splits.tallies]))

    @cached_property
    def rows(self) -> Ints:
        return np.concatenate([self.root[:, 0], self.splits.tallies[:, 0]])

    @property
    def masses(self) -> Wholes:
        """The mass of each class at each node."""
        return self.tallies[:, 1:]

    @cached_property
    def mass(self) -> Wholes:
        return self.tallies[:, 0] if self.scale else self.masses.sum(axis=1)

    @property
    def is_constrained(self) -> bool:
        return bool(self.attribute_directions.any())

    @property
    def is_adjusted(self) -> bool:
        """Whether a node may predict other than the shares or the mean of its own rows."""
        return bool(self.smoothing) or self.is_constrained

    @cached_property
    def estimates(self) -> Floats:
        """A row for each node: its probability of each class or, for regression, its number."""
        if self.scale:
            own = self.scale.means(self.tallies)[:, None]
        else:
            own = (self.masses / self.mass[:, None]).astype(np.float64)
        if not self.is_adjusted:
            return own
        # A split of missing against present has no direction.
        is_cut = self.points[self.splits.first_route[:-1] + 1] < np.inf
        directions = self.attribute_directions[self.splits.attribute] * is_cut
        first = 1 + self.splits.first_branch[:-1][directions != 0]
        falls = directions[directions != 0] < 0
        lineage = Lineage(self.parents, self.depth_starts, first + falls, first + ~falls)
        return estimates(own, self.rows, lineage, self.smoothing)

    @cached_property
    def outcomes(self) -> Floats:
        """What each node would predict as a leaf, as a point of the target."""
        if self.scale:
            return self.estimates[:, 0]
        return vote(self.estimates if self.is_adjusted else self.masses).astype(float)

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
    def depth_starts(self) -> list[int]:
        """The first node at each depth from 1, and last the number of nodes."""
        starts = [1]
        while starts[-1] < len(self):
            starts.append(1 + int(np.searchsorted(self.parents, starts[-1])))
        return starts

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
        ends = low[cut].tolist(), high[cut].tolist()
        thresholds[cut] = list(map(self.threshold_between, tested, *ends))
        return thresholds

    @cached_property
    def fallbacks(self) -> Ints:
        """The branch for a missing number, or for a category that had no rows; -1 for its own leaf.

        Where the node's rows say nothing, it is the branch with more mass.
        """
        first, last_route = 1 + self.splits.first_branch[:-1], self.splits.first_route[1:] - 1
        larger = (self.mass[first + 1] > self.mass[first]).astype(np.int64)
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
        for end, start in pairwise(reversed(self.depth_starts)):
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
