"""Scanning with only the classes that a node has, since of many classes most nodes have few."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logictree.learning.kernels.arrays import Level, Mask, Runs, Splits
from logictree.learning.scans.merits import Scoring

# Up to this many slots in all, leaving some out would cost more than it saves.
FEW_SLOTS = 80_000
# Nodes are scanned together if their numbers of classes are within this factor.
_FACTOR = 4


class ClassPlaces(NamedTuple):
    """Where the classes of a level's nodes go in the tallies of a scan."""

    present: Mask
    """By node and class."""
    place: NDArray[np.int16]
    width: int
    """The slots of a tally in the scan."""
    full_width: int

    def with_all_classes(self, splits: Splits) -> Splits:
        """The splits with a place for every class."""
        if self.width == self.full_width:
            return splits
        node = splits.node[splits.split_of_branch()]
        branch, label = self.present[node].nonzero()
        place = self.place[node[branch], label].astype(np.int64)
        tallies = np.zeros((len(node), self.full_width), dtype=np.int64)
        tallies[:, 0] = splits.tallies[:, 0]
        tallies[branch, 1 + label] = splits.tallies[branch, 1 + place]
        return splits._replace(tallies=tallies)


def by_classes_present(
    scoring: Scoring, level: Level, runs: Runs, is_constrained: bool
) -> Iterator[tuple[Runs, ClassPlaces]]:
    """The runs in parts with similar numbers of classes, each with the slots for its tallies."""
    present, width = scoring.class_masses(level.tallies.T).T > 0, level.tallies.shape[1]
    counts, classes = present.sum(axis=1), present.shape[1]
    everywhere = np.full(present.shape, np.arange(classes), dtype=np.int16)
    in_full = ClassPlaces(present, everywhere, width, width)
    # A direction is that of one class's share, which needs that class in its place.
    if is_constrained or classes <= 2 or width * runs.most_groups(level).sum() <= FEW_SLOTS:
        yield runs, in_full
        return
    place = present.cumsum(axis=1, dtype=np.int16) - np.int16(1)
    sizes = (np.log(counts) / np.log(_FACTOR + 0.5)).astype(np.int64)[runs.node]
    for size in np.bincount(sizes).nonzero()[0]:
        own = runs.take(sizes == size)
        slots = 1 + int(counts[own.node].max())
        yield own, in_full if slots == width else ClassPlaces(present, place, slots, width)
