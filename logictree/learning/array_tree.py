"""The learner's own form of a tree: arrays, which are quick to prune and to try on rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from logictree.learning.attributes import midpoint, vote
from logictree.learning.estimates import smoothed, smoothed_root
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
from logictree.learning.weighting import Weighting
from logictree.model.columns import Table
from logictree.model.points import read_points
from logictree.model.schema import Attribute, Schema


@dataclass(frozen=True)
class ArrayTree:
    """A tree as arrays, with its nodes numbered level by level.

    So the branches of all splits, in order, are the nodes 1, 2, 3 and on.
    """

    schema: Schema
    scale: FixedPoint | None
    weighting: Weighting
    attribute_shapes: Ints
    tallies: Ints
    """Each node's tally, in the narrowest type that fits. `splits.tallies` is a view of it."""
    splits: Splits
    points: Floats
    """The point that each route starts from; infinity for *missing*."""
    smoothing: float = 0
    """How many rows' worth of its parent's probabilities each node has; 0 unless for log loss."""
    threshold_between: Callable[[Attribute, float, float], float] = midpoint

    def __len__(self) -> int:
        return len(self.tallies)

    @cached_property
    def rows(self) -> Ints:
        return self.tallies[:, 0].astype(np.int64)

    @property
    def masses(self) -> Ints:
        """The mass of each class at each node."""
        return self.tallies[:, 1:]

    @cached_property
    def mass(self) -> Ints:
        """The total mass at each node."""
        return self.scale.masses(self.tallies) if self.scale else self.masses.sum(axis=1)

    @cached_property
    def estimates(self) -> Floats:
        """A row for each node: its probability of each class or, for regression, its number."""
        if self.scale:
            own = self.scale.means(self.tallies)[:, None]
        else:
            own = self.masses / self.mass[:, None]
        if self.smoothing:
            own[0] = smoothed_root(own[0], int(self.rows[0]))
            for start, end in pairwise(self.depth_starts):
                level, parents = slice(start, end), self.parents[start - 1 : end - 1]
                own[level] = smoothed(
                    own[level], self.rows[level, None], own[parents], self.smoothing
                )
        return own

    @cached_property
    def outcomes(self) -> Floats:
        """What each node would predict as a leaf, as a point of the target."""
        if self.scale:
            return self.estimates[:, 0]
        return vote(self.estimates if self.smoothing else self.masses).astype(float)

    @cached_property
    def split_of(self) -> Ints:
        """The index of each node's split; -1 for a leaf."""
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
        """How each split divides its attribute: `THRESHOLD`, `EACH_VALUE` or `TWO_GROUPS`."""
        return self.attribute_shapes[self.splits.attribute]

    @cached_property
    def widths(self) -> Ints:
        """How many branches each split has, those with no rows among them."""
        values = [each.width + each.nullable for each in self.schema.attributes]
        each_value = np.array(values, dtype=np.int64)[self.splits.attribute]
        return np.where(self.shapes == EACH_VALUE, each_value, 2)

    @cached_property
    def thresholds(self) -> Floats:
        """Each split's threshold; infinity on a category, or for missing against present."""
        thresholds = np.full(len(self.shapes), np.inf)
        cut = np.flatnonzero(self._gaps[1] < np.inf)
        thresholds[cut] = self._thresholds_of(cut)
        return thresholds

    @cached_property
    def _gaps(self) -> tuple[Floats, Floats]:
        """The training points on either side of each threshold; the upper is infinite if none."""
        first = self.splits.first_route[:-1]
        above = np.where(self.shapes == THRESHOLD, self.points[first + 1], np.inf)
        return self.points[first], above

    def _thresholds_of(self, splits: Ints) -> Floats:
        tested = [self.schema.attributes[index] for index in self.splits.attribute[splits].tolist()]
        ends = (end[splits].tolist() for end in self._gaps)
        return np.array(list(map(self.threshold_between, tested, *ends)), dtype=np.float64)

    @cached_property
    def fallbacks(self) -> Ints:
        """Each split's branch for a missing number or an unseen category; -1 if it has none.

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
        """Each split's sum of its branches' amounts, given one for each node but the root."""
        sums: Floats = np.add.reduceat(amounts, self.splits.first_branch[:-1])
        return sums

    def summed_upward(self, amounts: Floats) -> Floats:
        """Each node's amounts plus those of all the nodes below it."""
        totals, nodes, first = amounts.copy(), self.splits.node, 1 + self.splits.first_branch
        for end, start in pairwise(reversed(self.depth_starts)):
            own = slice(*first.searchsorted([start, end]))
            below = np.add.reduceat(totals[start:end], first[own] - start, dtype=totals.dtype)
            totals[nodes[own]] += below
        return totals

    def pruned_to(self, kept: Mask) -> "ArrayTree":
        """The tree with just these splits. With each one, its parent's must be kept."""
        if kept.all():
            return self
        nodes = np.concatenate([[True], kept[self.splits.split_of_branch()]])
        splits, tallies = self.splits.take(np.flatnonzero(kept)), self.tallies[nodes]
        splits = splits._replace(node=run_starts(nodes)[splits.node], tallies=tallies[1:])
        points = self.points[kept.repeat(np.diff(self.splits.first_route))]
        return replace(self, tallies=tallies, splits=splits, points=points)

    def nodes_reached(self, inputs: Table) -> Ints:
        """The node at which each row ends: a leaf, or a split that never saw its category."""
        tested, columns = np.unique(self.splits.attribute, return_inverse=True)
        cells, ends = np.empty((len(tested), inputs.rows)), np.zeros(inputs.rows, dtype=np.int64)
        for place, index in enumerate(tested):
            attribute = self.schema.attributes[index]
            points = read_points([attribute], inputs, defaulted={})[attribute.name]
            np.fmin(points, np.inf, out=cells[place])
        rows = np.arange(inputs.rows if len(tested) else 0)
        split, first_cell = np.zeros_like(rows), columns * inputs.rows
        while len(rows):
            branch = self._branches(split, cells.take(first_cell[split] + rows))
            moves = branch >= 0
            rows, nodes = rows[moves], (1 + self.splits.first_branch[split] + branch)[moves]
            ends[rows], split = nodes, self.split_of[nodes]
            rows, split = rows[split >= 0], split[split >= 0]
        return ends

    def _branches(self, split: Ints, points: Floats) -> Ints:
        """The branch that each point takes at its split; -1 where its category had no rows."""
        low, high = (end[split] for end in self._gaps)
        is_above = points >= high
        inside = ((points > low) & ~is_above & (high < np.inf)).nonzero()[0]
        # A midpoint takes a while to work out in decimal, so doubles settle the clear cases.
        if self.threshold_between is midpoint:
            middle = low[inside] / 2 + high[inside] / 2
            is_above[inside] = points[inside] > middle
            rounding = 4 * np.spacing(np.maximum(-low[inside], high[inside]))
            inside = inside[np.abs(points[inside] - middle) <= rounding]
        if len(inside):
            needed, place = np.unique(split[inside], return_inverse=True)
            is_above[inside] = points[inside] > self._thresholds_of(needed)[place]
        branch = np.where(points == np.inf, self.fallbacks[split], is_above)
        if len(keys := self._category_routes):
            at = (self.shapes[split] != THRESHOLD).nonzero()[0]
            wanted = _route_keys(split[at], points[at])
            route = keys.searchsorted(wanted).clip(max=len(keys) - 1)
            known = self.splits.route_branch[route]
            branch[at] = np.where(keys[route] == wanted, known, self.fallbacks[split[at]])
        return branch

    @cached_property
    def _category_routes(self) -> Ints:
        """Sorted keys that find a route by its split and category; empty if no split needs them."""
        split = np.arange(len(self.shapes)).repeat(np.diff(self.splits.first_route))
        on_category = self.shapes[split] != THRESHOLD
        keys = _route_keys(split, np.where(on_category, self.points, 0))
        return keys if on_category.any() else keys[:0]


def _route_keys(split: Ints, points: Floats) -> Ints:
    keys: Ints = split << 32 | np.minimum(points, 2**32 - 1).astype(np.int64)
    return keys
