"""The splitter: it finds the exactly best split at each node of a level.

1. Where kernels are compiled, screen out the thresholds that are far from a node's best.
2. Scan the rest in doubles. The splits within the error margin of the best are the candidates.
3. Where a node has several that are not proven to tie, compare them in exact arithmetic.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from logictree.learning.constraints import directions_of
from logictree.learning.criteria import CRITERIA, Criterion, SquareLoss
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
    first_of_each,
    join_splits,
    no_splits,
    run_lengths,
)
from logictree.learning.options import LearnOptions
from logictree.learning.scans.batch import Batch, batches, tallied
from logictree.learning.scans.categories import most_groupings, scan_groupings, scan_values
from logictree.learning.scans.classes import ClassPlaces, by_classes_present
from logictree.learning.scans.merits import Parents, Scoring
from logictree.learning.scans.screening import Screen
from logictree.learning.scans.thresholds import scan_thresholds
from logictree.learning.scans.ties import proven_ties
from logictree.learning.weighting import UNWEIGHTED, Weighting
from logictree.learning.workers import Workers
from logictree.model.schema import Attribute, Schema


@dataclass(frozen=True)
class Splitter:
    """The search of one table, under one set of options with `auto` settled."""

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
        """The best split of each node that has any, or else its best on each attribute."""
        search = _Search(self, level, self.scoring.parents(level.tallies.T), on_each_attribute)
        runs, is_constrained = search.worth_scanning(), bool(self.directions.any())
        if not len(runs.node):
            return no_splits(level.tallies.shape[1])
        parts = [
            places.widened(search.winners(*search.candidates(own, places)))
            for own, places in by_classes_present(self.scoring, level, runs, is_constrained)
        ]
        best = join_splits(parts)
        return best.take(np.lexsort((best.attribute, best.node))) if parts[1:] else best


class _Search(NamedTuple):
    """The three steps, on one level. The splits that compete for one place are a *contest*."""

    splitter: Splitter
    level: Level
    parents: Parents
    on_each_attribute: bool

    def worth_scanning(self) -> Runs:
        """Step 1: the runs that may hold a winner, in the order of their nodes."""
        splitter, level = self.splitter, self.level
        shapes, directions = splitter.shapes, splitter.directions
        is_open = (shapes != NEVER)[:, None].repeat(len(level.tallies), axis=1)
        if splitter.workers.is_compiled and not self.on_each_attribute:
            screen = Screen(splitter.scoring, splitter.workers, level, self.parents)
            runs = screen.passed(is_open, shapes == THRESHOLD, directions)
        else:
            runs = Runs.whole(*is_open.T.nonzero())
        (starts, ends), (opens, closes) = runs.bounds(level), runs.window.T
        np.minimum(closes, ends - starts, out=closes)
        changed = level.entries[runs.attribute, starts] ^ level.entries[runs.attribute, ends - 1]
        kept = ((changed >= 1 << CODE_SHIFT) & (opens < closes)).nonzero()[0]
        if not (self.on_each_attribute or directions.any()):
            # Two rows part in only one way, so their first run will do.
            node = runs.node[kept]
            again = (node[1:] == node[:-1]) & (self.parents.rows[node[1:]] == 2)
            kept = np.concatenate([kept[:1], kept[1:][~again]])
        return runs.take(kept)

    def candidates(self, runs: Runs, places: ClassPlaces) -> tuple[Splits, Ints]:
        """Step 2: some splits, and the candidates among them in the order that breaks ties."""
        parts = list(self._scans(runs, places))
        found = join_splits(parts)
        if len(parts) == 1:
            return found, np.arange(len(found.node))
        contests, lowest = self._contests(found), found.route_entry[found.first_route[:-1]]
        order = np.lexsort((lowest, found.attribute, contests))
        near, margins = self.splitter.scoring.near_best(
            self.parents, found.node, contests, order, found.merit[order]
        )
        found.margin[order[near]] = margins
        return found, order[near]

    def winners(self, found: Splits, near: Ints) -> Splits:
        """Step 3. The first of equals wins: the earlier column, then the lower threshold."""
        scoring, contests = self.splitter.scoring, self._contests(found)[near]
        if scoring.is_weighted and scoring.criterion.is_ratio:
            is_left = ~scoring.are_beaten(found, near, first_of_each(contests))
            near, contests = near[is_left], contests[is_left]
        first = first_of_each(contests)
        winners = near[first[:-1]]
        if len(winners) == len(near):
            return found.take(winners)
        contest = np.arange(len(winners)).repeat(run_lengths(first))
        is_later = near != winners[contest]
        near, contest = near[is_later], contest[is_later]
        in_doubt = ~proven_ties(scoring, found, winners[contest], near)

        @cache
        def merit(split: int) -> Any:
            return scoring.criterion.merit(scoring.weighting.branches(found, split))

        for at, split in zip(contest[in_doubt].tolist(), near[in_doubt].tolist(), strict=True):
            winners[at] = max(int(winners[at]), split, key=merit)
        return found.take(winners)

    def _contests(self, of: Runs | Splits) -> Ints:
        width = len(self.splitter.shapes)
        return of.node * width + of.attribute if self.on_each_attribute else of.node

    def _scans(self, runs: Runs, places: ClassPlaces) -> Iterator[Splits]:
        """The candidates of each batch of runs of one shape."""
        splitter, level = self.splitter, self.level
        shapes = splitter.shapes[runs.attribute]
        for shape in np.bincount(shapes).nonzero()[0].tolist():
            own = runs.take(shapes == shape)
            splits = groups = np.minimum(own.most_groups(level), splitter.values[own.attribute])
            if shape == TWO_GROUPS:
                splits = most_groupings(groups, places.counts[own.node], splitter.scoring.min_leaf)
            for part, room in batches(own, groups, splits, places.width, shape == THRESHOLD):
                tallies = tallied(splitter.workers, level, part, places, room)
                batch = Batch(splitter.scoring, self.parents, part, tallies, self._contests(part))
                if shape == THRESHOLD:
                    yield scan_thresholds(batch, splitter.directions)
                else:
                    yield scan_groupings(batch) if shape == TWO_GROUPS else scan_values(batch)
