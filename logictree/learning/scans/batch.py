"""What the scans share: a batch of tallied runs in, and its candidates out.

A scan goes through every split of each run, in the order that breaks ties. Its *candidates* are
the splits whose fast merit comes within the margin of the best that it found at their node.
"""

from collections.abc import Iterator
from itertools import pairwise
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
    run_starts,
)
from logictree.learning.kernels.groups import Groups, tally_groups, tally_groups_in_numpy
from logictree.learning.scans.classes import ClassPlaces
from logictree.learning.scans.merits import Parents, Scoring
from logictree.learning.workers import Workers

# A batch has about this many slots of tallies, so that its arrays stay in the processor's cache.
BATCH_SLOTS = 1 << 16
# The scan of a longer run would take too much memory, so it goes through a part at a time.
MOST_SLOTS_OF_RUN = 1 << 22


class Batch(NamedTuple):
    """Runs in the order of their nodes."""

    scoring: Scoring
    parents: Parents
    runs: Runs
    groups: Groups
    contest: Ints
    """For each run, a number that it shares with those that it competes with. It never falls."""

    def near_best(self, run: Ints, merits: Floats) -> tuple[Ints, Floats]:
        """Which of some splits are candidates, given each one's run, and their margins."""
        return self.scoring.near_best(self.parents, self.runs.node, self.contest, run, merits)

    def base(self, run: Ints) -> Floats:
        return self.parents.base[self.runs.node[run]]

    def totals(self) -> Ints:
        """Each run's tally."""
        totals: Ints = np.add.reduceat(self.groups.tallies, self.groups.first[:-1], axis=1)
        return totals

    def two_way(
        self, run: Ints, merits: Floats, margins: Floats, pairs: Ints, routes: Ints, *ways: Ints
    ) -> Splits:
        """Splits from their `pairs` of tallies, and the entries and branches of so many routes."""
        first_branch, tallies = (
            np.arange(0, 2 * len(run) + 1, 2),
            pairs.T.copy().reshape(-1, len(pairs)),
        )
        where = self.runs.node[run], self.runs.attribute[run]
        return Splits(*where, merits, margins, first_branch, tallies, run_starts(routes), *ways)


def batches(
    runs: Runs, groups: Ints, splits: Ints, width: int, is_ordered: bool
) -> Iterator[tuple[Runs, int]]:
    """A few runs at a time and room for their groups, given the most groups and splits of each."""
    most = max(MOST_SLOTS_OF_RUN // width, 3)
    if is_ordered and groups.max() > most:
        parts = np.where(groups > most, (runs.window[:, 1] - runs.window[:, 0]) // most + 1, 1)
        own, part = np.arange(len(parts)).repeat(parts), ranges(0 * parts, parts)
        runs, groups = runs.take(own), np.minimum(groups[own], most + 2)
        splits, is_cut = groups, parts[own] > 1
        runs.window[:, 0] += part * most
        runs.window[is_cut, 1] = np.minimum(runs.window[:, 0] + most, runs.window[:, 1])[is_cut]
    room, first = run_starts(groups), first_of_each(splits.cumsum() * width // BATCH_SLOTS)
    for start, end in pairwise(first.tolist()):
        yield runs.take(slice(start, end)), int(room[end] - room[start])


def tallied(workers: Workers, level: Level, runs: Runs, places: ClassPlaces, room: int) -> Groups:
    first, (lowest, highest) = np.zeros(len(runs.node) + 1, np.int64), np.empty((2, room), np.int64)
    groups = Groups(first, np.zeros((places.width, room), dtype=np.int64), lowest, highest)
    workers.either(tally_groups, tally_groups_in_numpy)(level, runs, places.place, groups)
    return groups._replace(tallies=groups.tallies[:, : first[-1]])


def running_tallies(moved: Ints, first: Ints, lengths: Ints, into: Ints) -> None:
    """The running sums of tallies, which start afresh at each `first`."""
    np.cumsum(moved, axis=1, out=into)  # It may wrap around, which the difference undoes.
    into -= (into[:, first] - moved[:, first]).repeat(lengths, axis=1)
