"""Narrowing the splits that compete for one place, a *contest*, down to the exactly best.

A contest is that of a node or, when looking ahead, of one attribute at a node. Its *candidates* are
the splits whose fast merit comes within the margin of the best so far.
"""

from typing import Any

import numpy as np

from logictree.learning.kernels.arrays import Floats, Ints, Runs, Splits, first_of_each, run_lengths
from logictree.learning.scans.merits import Parents, Scoring
from logictree.learning.scans.ties import proven_ties


class Contests:
    """The best approximate score so far in each contest of one level.

    Splits are given to it by contest, and then in the order that breaks ties.
    """

    def __init__(self, scoring: Scoring, parents: Parents, per_node: int) -> None:
        self.scoring, self.parents, self.per_node = scoring, parents, per_node
        self._best = np.full(len(parents.rows) * per_node, -np.inf)

    def index_of(self, some: Runs | Splits) -> Ints:
        """The index of the contest (a node, or a node and attribute) of each run or split."""
        return some.node * self.per_node + some.attribute if self.per_node > 1 else some.node

    def candidates(self, contest: Ints, merits: Floats) -> tuple[Ints, Floats]:
        """The indices of the new splits that may win their contest, and their rounding margins."""
        first = first_of_each(contest)
        each = contest[first[:-1]]
        best = np.maximum(np.maximum.reduceat(merits, first[:-1]), self._best[each])
        self._best[each] = best
        bars, margins = self.scoring.bars(self.parents, each // self.per_node, best)
        near = (merits >= bars.repeat(run_lengths(first))).nonzero()[0]
        if not margins.any():  # The merits are exact, so the first of equals wins.
            near = near[first_of_each(contest[near])[:-1]]
        return near, margins[first.searchsorted(near, side="right") - 1]

    def without_ties(self, splits: Splits, near: Ints) -> Ints:
        """The indices `near`, less the splits that are proven to tie with their contest's first."""
        first = first_of_each(self.index_of(splits)[near])
        if len(first) > len(near):
            return near
        leaders = near[first[:-1]].repeat(run_lengths(first))
        later, is_left = (near != leaders).nonzero()[0], np.ones(len(near), dtype=np.bool_)
        is_left[later] = ~proven_ties(self.scoring, splits, leaders[later], near[later])
        return near[is_left]

    def winners(self, splits: Splits, near: Ints) -> Splits:
        """Each contest's exactly best split, among the indices `near`; of equals, the first."""
        scoring, contest = self.scoring, self.index_of(splits)

        def exact_merit(split: int) -> Any:
            return scoring.criterion.merit(splits.branches(split))

        if scoring.is_weighted and scoring.criterion.is_ratio:
            near = near[~scoring.are_beaten(splits, near, first_of_each(contest[near]))]
        near = self.without_ties(splits, near)
        first = first_of_each(contest[near])
        winners = near[first[:-1]]
        for at in (run_lengths(first) > 1).nonzero()[0].tolist():
            winners[at] = max(near[first[at] : first[at + 1]].tolist(), key=exact_merit)
        return splits.take(winners)
