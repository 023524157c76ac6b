"""Running the compiled screens over a level, which leaves the scans little to look at."""

from collections.abc import Callable
from typing import Any

import numpy as np

from logictree.learning.criteria import Gini
from logictree.learning.kernels import screens
from logictree.learning.kernels.arrays import Floats, Ints, Level, Mask, Runs
from logictree.learning.scans.contests import Contests
from logictree.learning.workers import Workers


def screen_for(is_regression: bool, is_weighted: bool) -> Callable[..., None]:
    if is_regression:
        return screens.screen_sums
    return screens.screen_weighted_classes if is_weighted else screens.screen_classes


class Screen:
    """Runs the compiled screen over one level, to rule out thresholds that cannot win."""

    def __init__(self, contests: Contests, workers: Workers, level: Level) -> None:
        scoring, parents = contests.scoring, contests.parents
        self._scoring, self._workers, self._parents = scoring, workers, parents
        self._per_node = contests.per_node
        criterion, (terms, unit), tallies = scoring.criterion, scoring.terms, level.tallies
        is_gini, least = isinstance(criterion, Gini), float(scoring.weighting.least)
        self._rules = screens.Rules(is_gini, criterion.is_ratio, unit, least, scoring.min_leaf)
        self._given: Any = terms
        if scoring.is_regression:
            self._given = level.targets, level.masses
        elif scoring.is_weighted:
            self._given = level.masses
        bars = np.full((len(level.entries), len(tallies)), np.inf)
        self._nodes = screens.Nodes(
            level.entries, level.starts, tallies, parents.mass, parents.base, bars
        )

    def surviving_runs(self, is_open: Mask, is_ordered: Mask, directions: Ints) -> Runs:
        """The open runs that may hold their contest's best split, in the order of nodes.

        `is_open` is by attribute and node. A screen knows no direction, so of a constrained
        attribute it gives only a ceiling.
        """
        scoring, parents, bars = self._scoring, self._parents, self._nodes.bar
        is_screened = is_ordered[:, None] & scoring.can_screen(parents.mass)
        merits = np.full(is_open.shape, -np.inf)
        # Node by node, since the targets or masses of its rows then stay in the processor's cache.
        merits.T[is_screened.T] = self._merits(Runs.whole(*is_screened.T.nonzero()))

        best = np.where(directions[:, None] == 0, merits, -np.inf)
        if self._per_node == 1:
            best = best.max(axis=0)
        bars[:] = scoring.bars(parents, np.arange(bars.shape[1]), best)[0]
        runs = Runs.whole(*np.where(is_screened, merits >= bars, is_open).T.nonzero())
        is_free = is_screened[runs.attribute, runs.node] & (directions[runs.attribute] == 0)
        self._merits(narrowed := runs.take(is_free))
        runs.window[is_free] = narrowed.window
        return runs

    def _merits(self, runs: Runs) -> Floats:
        """Each run's best approximate score. Its window shrinks to the thresholds that may win."""
        scoring, nodes, merits = self._scoring, self._nodes, np.empty(len(runs.node))
        screen = self._workers.compiled(screen_for(scoring.is_regression, scoring.is_weighted))

        def score(first: int, last: int) -> None:
            own, work = slice(first, last), np.empty((3, nodes.tallies.shape[1]), dtype=np.int64)
            screen(self._rules, nodes, runs.take(own), self._given, merits[own], work)

        self._workers.parallel_for(score, len(merits), int(self._parents.rows[runs.node].sum()))
        return merits
