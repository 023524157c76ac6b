"""A tree as arrays, which is quick to prune and to try on held-out rows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from logictree.learning.attributes import midpoint, vote
from logictree.learning.level import Floats, Ints, Mask, Splits, run_starts, take_splits
from logictree.learning.scores import EACH_VALUE, THRESHOLD
from logictree.learning.search import SplitSearch


@dataclass(frozen=True)
class Grown:
    """Nodes are numbered level by level, so the branches of all splits are nodes 1, 2, 3 and on."""

    search: SplitSearch
    root: Ints
    splits: Splits
    points: Floats
    """The point that each route starts from; infinity for *missing*."""

    @cached_property
    def tallies(self) -> Ints:
        return np.concatenate([self.root, self.splits.tallies])

    @cached_property
    def rows(self) -> Ints:
        return self.search.rows_in(self.tallies)

    @cached_property
    def outcomes(self) -> Floats:
        """What each node would predict as a leaf, as a point of the target."""
        scale = self.search.scale
        return scale.means(self.tallies) if scale else vote(self.tallies).astype(np.float64)

    @cached_property
    def split_of(self) -> Ints:
        """Each node's split, or -1."""
        split_of = np.full(len(self.tallies), -1)
        split_of[self.splits.node] = np.arange(len(self.splits.node))
        return split_of

    @cached_property
    def parent_split(self) -> Ints:
        """The split that made each node after the root."""
        return np.arange(len(self.splits.node)).repeat(np.diff(self.splits.first_branch))

    @cached_property
    def shapes(self) -> Ints:
        return self.search.scoring.shapes[self.splits.attribute]

    @cached_property
    def widths(self) -> Ints:
        """How many branches each split has, those with no rows among them."""
        values = [each.width + each.nullable for each in self.search.schema.attributes]
        each_value = np.array(values, dtype=np.int64)[self.splits.attribute]
        return np.where(self.shapes == EACH_VALUE, each_value, 2)

    @cached_property
    def thresholds(self) -> Floats:
        """Infinity where a split parts missing from present, or is on a category."""
        first, attributes = self.splits.first_route[:-1], self.search.schema.attributes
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
        totals, parents = amounts.copy(), self.splits.node[self.parent_split]
        depth_starts = [1]
        while depth_starts[-1] < len(totals):
            depth_starts.append(1 + int(np.searchsorted(parents, depth_starts[-1])))
        for end, start in pairwise(reversed(depth_starts)):
            np.add.at(totals, parents[start - 1 : end - 1], totals[start:end].copy())
        return totals

    def only(self, kept: Mask) -> "Grown":
        """The tree with just these splits. With each one, its parent's must be kept."""
        renumbered = run_starts(np.concatenate([[1], kept[self.parent_split]]))
        splits = take_splits(self.splits, np.flatnonzero(kept))
        points = self.points[kept.repeat(np.diff(self.splits.first_route))]
        return Grown(self.search, self.root, splits._replace(node=renumbered[splits.node]), points)
