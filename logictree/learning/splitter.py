"""The splitter: it finds the exactly best split at each node of a level.

1. Where kernels are compiled, screen out the thresholds that are far from a node's best.
2. Scan the rest in doubles. The splits within the error margin of the best are the candidates.
3. Where a node has several that are not proven to tie, compare them in exact arithmetic. The first
   of equals wins: the earlier column, then the lower threshold.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logictree.learning.constraints import directions_of, scored_class
from logictree.learning.criteria import CRITERIA, Criterion, Mistakes, SquareLoss
from logictree.learning.fixed_point import FixedPoint
from logictree.learning.kernels.arrays import (
    CODE_SHIFT,
    EACH_VALUE,
    MAX_ROWS,
    NEVER,
    THRESHOLD,
    TWO_GROUPS,
    Ints,
    Level,
    Runs,
    Splits,
    join_splits,
    no_splits,
)
from logictree.learning.options import LearnOptions
from logictree.learning.scans.batch import Batch, batches, tally_runs
from logictree.learning.scans.categories import scan_groupings, scan_values
from logictree.learning.scans.classes import ClassPlaces, by_classes_present
from logictree.learning.scans.contests import Contests
from logictree.learning.scans.merits import Scoring
from logictree.learning.scans.screening import Screen
from logictree.learning.scans.thresholds import scan_thresholds
from logictree.learning.weighting import UNWEIGHTED, Weighting
from logictree.learning.workers import Workers
from logictree.model.schema import Attribute, Schema


@dataclass(frozen=True)
class Splitter:
    """Finds the best splits of one table's nodes, under options in which no `auto` is left."""

    schema: Schema
    scale: FixedPoint | None
    """For regression, how the targets are held as integers."""
    options: LearnOptions
    workers: Workers
    tabulated: int
    """How many rows the table has, or 0 if its entries stand for counts of rows."""
    weighting: Weighting = UNWEIGHTED

    @cached_property
    def criterion(self) -> Criterion:
        return SquareLoss(self.scale) if self.scale else CRITERIA[self.options["criterion"]]

    @cached_property
    def scoring(self) -> Scoring:
        widest = max([2, *(each.width + each.nullable for each in self.schema.attributes)])
        min_leaf = min(self.options["min_leaf"], 1 << 60)
        return Scoring(self.criterion, self.weighting, min_leaf, widest, self.tabulated)

    @cached_property
    def directions(self) -> Ints:
        """1 where the upper branch must not have the lesser mean, -1 for the lower, or else 0."""
        return directions_of(self.schema, self.options)

    @cached_property
    def scored_class(self) -> int:
        """The class whose share the directions are about."""
        return scored_class(self.schema) if self.directions.any() else 0

    @cached_property
    def shapes(self) -> Ints:
        """How each attribute is split."""
        return np.array([*map(self._shape, self.schema.attributes, self.directions)], np.int64)

    @cached_property
    def values(self) -> Ints:
        """The most values that each attribute has, *missing* among them."""
        each = self.schema.attributes
        return np.array([MAX_ROWS if one.is_ordered else one.width + one.nullable for one in each])

    def _shape(self, attribute: Attribute, direction: int) -> int:
        if attribute.is_ordered or attribute.ranked or direction:
            return THRESHOLD
        if self.options["splits"] == "binary":
            return TWO_GROUPS
        values = attribute.width + attribute.nullable
        return EACH_VALUE if values <= (self.options["max_leaves"] or math.inf) else NEVER

    def best_splits(self, level: Level, *, on_each_attribute: bool = False) -> Splits:
        """The best split of each node that has any or, if asked, its best on each attribute."""
        parents = self.scoring.parents(level.tallies.T)
        contests = Contests(self.scoring, parents, len(self.shapes) if on_each_attribute else 1)
        runs, is_constrained = self._runs_to_scan(level, contests), bool(self.directions.any())
        if not len(runs.node):
            return no_splits(level.tallies.shape[1])
        parts = []
        for own, places in by_classes_present(self.scoring, level, runs, is_constrained):
            found, near = _candidates(contests, list(self._scans(level, contests, own, places)))
            parts.append(places.with_all_classes(contests.winners(found, near)))
        best = join_splits(parts)
        return best.take(np.lexsort((best.attribute, best.node))) if parts[1:] else best

    def _runs_to_scan(self, level: Level, contests: Contests) -> Runs:
        """The runs that may hold a winner, in the order of their nodes."""
        is_open = (self.shapes != NEVER)[:, None].repeat(len(level.tallies), axis=1)
        is_ordered = self.shapes == THRESHOLD
        if (
            self.workers.is_compiled
            and is_ordered.any()
            and not isinstance(self.criterion, Mistakes)
        ):
            screen = Screen(contests, self.workers, level)
            runs = screen.surviving_runs(is_open, is_ordered, self.directions)
        else:
            runs = Runs.whole(*is_open.T.nonzero())
        (starts, ends), (opens, closes) = runs.bounds(level), runs.window.T
        np.minimum(closes, ends - starts, out=closes)
        changed = level.entries[runs.attribute, starts] ^ level.entries[runs.attribute, ends - 1]
        kept = ((changed >= 1 << CODE_SHIFT) & (opens < closes)).nonzero()[0]
        if contests.per_node == 1 and not self.directions.any():
            # Two rows split in only one way, so their first run will do.
            node = runs.node[kept]
            again = (node[1:] == node[:-1]) & (contests.parents.rows[node[1:]] == 2)
            kept = np.concatenate([kept[:1], kept[1:][~again]])
        return runs.take(kept)

    def _scans(
        self, level: Level, contests: Contests, runs: Runs, places: ClassPlaces
    ) -> Iterator[Splits]:
        """The splits that may win, from each batch of the runs in turn."""
        shapes = self.shapes[runs.attribute]
        for shape in np.bincount(shapes).nonzero()[0].tolist():
            own = runs.take(shapes == shape)
            groups = np.minimum(own.most_groups(level), self.values[own.attribute])
            for part, room in batches(own, groups, places.width, shape == THRESHOLD):
                batch = Batch(contests, part, tally_runs(self.workers, level, part, places, room))
                if shape == THRESHOLD:
                    yield scan_thresholds(batch, self.directions, self.scored_class)
                elif shape == EACH_VALUE:
                    yield scan_values(batch)
                else:
                    yield from scan_groupings(batch)


def _candidates(contests: Contests, scanned: list[Splits]) -> tuple[Splits, Ints]:
    """All that the scans found, and the indices of those that may still win, in tie order."""
    found = join_splits(scanned)
    if len(scanned) == 1:
        return found, np.arange(len(found.node))
    contest, lowest = contests.index_of(found), found.route_entry[found.first_route[:-1]]
    order = np.lexsort((lowest, found.attribute, contest))
    near, margins = contests.candidates(contest[order], found.merit[order])
    found.margin[order[near]] = margins
    return found, order[near]
