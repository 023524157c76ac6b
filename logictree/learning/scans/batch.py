"""What the scans share: a batch of tallied runs in, and its candidates out.

A scan goes through every split of each run, in the order that breaks ties.
"""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from logictree.learning.kernels.arrays import (
    Floats,
    Ints,
    Level,
    Runs,
    Splits,
    first_of_each,
    ranges,
)
from logictree.learning.kernels.groups import Groups, tally_groups, tally_groups_in_numpy
from logictree.learning.scans.classes import ClassPlaces
from logictree.learning.scans.contests import Contests
from logictree.learning.scans.merits import Scoring
from logictree.learning.workers import Workers

# A batch has about this many slots of tallies, so that its arrays stay in the processor's cache.
BATCH_SLOTS = 1 << 16
# The scan of a longer run would take too much memory, so it goes through a part at a time.
MOST_SLOTS_OF_RUN = 1 << 22


class Batch(NamedTuple):
    """Some runs, in the order of their nodes, with their groups tallied for a scan."""

    contests: Contests
    runs: Runs
    groups: Groups

    @property
    def scoring(self) -> Scoring:
        return self.contests.scoring

    def candidates(self, run: Ints, merits: Floats) -> tuple[Ints, Floats]:
        """The indices of the splits that may win, and their rounding margins."""
        return self.contests.candidates(self.contests.index_of(self.runs)[run], merits)

    def base(self, run: Ints) -> Floats:
        """The impurity or, for regression, the mean of each run's node."""
        return self.contests.parents.base[self.runs.node[run]]

    def totals(self) -> Ints:
        """Each run's tally."""
        totals: Ints = np.add.reduceat(self.groups.tallies, self.groups.first[:-1], axis=1)
        return totals

    def two_way_candidates(self, run: Ints, merits: Floats, pairs: Ints) -> tuple[Ints, Splits]:
        """The indices of the two-way splits that may win, and those splits without routes."""
        near, margins = self.candidates(run, merits)
        where = self.runs.node[run[near]], self.runs.attribute[run[near]]
        first_branch = np.arange(0, 2 * len(near) + 1, 2)
        tallies = pairs.take(near, axis=2).T.copy().reshape(-1, len(pairs))
        no_routes = np.zeros_like(first_branch), near[:0], near[:0]
        return near, Splits(*where, merits[near], margins, first_branch, tallies, *no_routes)


def batches(runs: Runs, groups: Ints, width: int, is_ordered: bool) -> Iterator[tuple[Runs, int]]:
    """The runs in batches that fit the cache, each with the most groups that it can have."""
    most, slots = max(MOST_SLOTS_OF_RUN // width, 3), groups * width
    if is_ordered and groups.max() > most:
        parts = np.where(groups > most, (runs.window[:, 1] - runs.window[:, 0]) // most + 1, 1)
        own, part = np.arange(len(parts)).repeat(parts), ranges(0 * parts, parts)
        runs, groups, is_cut = runs.take(own), np.minimum(groups[own], most + 2), parts[own] > 1
        runs.window[:, 0] += part * most
        runs.window[is_cut, 1] = np.minimum(runs.window[:, 0] + most, runs.window[:, 1])[is_cut]
        # Each part ends with missing against present, which must not come before the next part.
        slots = groups * width + BATCH_SLOTS * is_cut
    for some in batch_slices(slots):
        yield runs.take(some), int(groups[some].sum())


def batch_slices(slots: Ints) -> Iterator[slice]:
    """Consecutive slices of items, whose `slots` add up to about `BATCH_SLOTS` in each."""
    first = first_of_each(slots.cumsum() // BATCH_SLOTS)
    return starmap(slice, pairwise(first.tolist()))


def tally_runs(
    workers: Workers, level: Level, runs: Runs, places: ClassPlaces, room: int
) -> Groups:
    """A tally for each value of each run. `room` is at least the number of those."""
    first, (lowest, highest) = np.zeros(len(runs.node) + 1, np.int64), np.empty((2, room), np.int64)
    groups = Groups(first, np.zeros((places.width, room), dtype=np.int64), lowest, highest)
    workers.either(tally_groups, tally_groups_in_numpy)(level, runs, places.place, groups)
    # `take` would copy a view each time.
    return groups._replace(tallies=np.ascontiguousarray(groups.tallies[:, : first[-1]]))


def running_tallies(moved: Ints, first: Ints, lengths: Ints, into: Ints) -> None:
    """Write the running sums of the tallies `moved` to `into`, starting afresh at each `first`."""
    np.cumsum(moved, axis=1, out=into)  # It may wrap around, which the difference undoes.
    into -= (into[:, first] - moved[:, first]).repeat(lengths, axis=1)
