"""Greedy growth.

At each node there are four cases. If one class is left, the node is a leaf. If the rows are mixed,
it splits on the best attribute. If nothing is left to split on, it is a leaf with the majority.
And a branch with no rows takes its parent's vote, which `finishing` sees to.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from logictree.learning.grown import Grown
from logictree.learning.level import (
    Floats,
    Ints,
    Level,
    Mask,
    Splits,
    branch_tallies,
    empty_splits,
    join_splits,
    take_splits,
)
from logictree.learning.lookahead import best_splits_looking_ahead
from logictree.learning.rows import SortedRows
from logictree.learning.search import SplitSearch


class Rows(Protocol):
    """Training rows, wherever they are kept."""

    def root(self) -> Level: ...

    def points(self, splits: Splits) -> Floats:
        """The point that each route starts from; infinity for *missing*."""

    def divide(
        self, level: Level, splits: Splits, wanted: Mask, *, so_far: Callable[[], Grown]
    ) -> tuple[Level, Mask]:
        """The next level, and which branches are in it: the wanted ones whose targets differ."""


def grow(rows: Rows, search: SplitSearch) -> Grown:
    """The tree that the stopping options allow, grown a level at a time."""
    settings, level = search.settings, rows.root()
    root = level.tallies
    frontier = np.flatnonzero(search.may_split(root, depth=0) & _has_mixed_targets(search, root))
    made, points, size = [empty_splits(0, 0, root.shape[1])], [np.empty(0)], 1

    def so_far() -> Grown:
        return Grown(search, root, join_splits(made), np.concatenate(points))

    while len(frontier) and len(search.schema):
        depth = len(made) - 1
        if settings.lookahead is True and isinstance(rows, SortedRows):
            splits = best_splits_looking_ahead(rows, search, level, depth)
        else:
            splits = search.best_splits(level)
        if settings.min_gain:
            splits = _gaining_enough(search, level, splits)
        made.append(splits._replace(node=frontier[splits.node]))
        points.append(rows.points(splits))
        wanted = search.may_split(splits.tallies, depth + 1)
        level, opened = rows.divide(level, splits, wanted, so_far=so_far)
        frontier, size = size + np.flatnonzero(opened), size + len(opened)
    grown = so_far()
    return grown.only(_best_first(grown, settings.max_leaves)) if settings.max_leaves else grown


def _has_mixed_targets(search: SplitSearch, root: Ints) -> bool:
    """Numbers are measured from the least, so equal ones sum to nothing."""
    return search.scale is None or bool(root[0, 1:].any())


def _gaining_enough(search: SplitSearch, level: Level, splits: Splits) -> Splits:
    least = search.settings.min_gain
    bars = search.merit_of_gain(level.tallies[splits.node], least)
    enough = splits.merit >= bars
    # The second term covers the rounding of the bars themselves.
    close = np.abs(splits.merit - bars) <= search.margins(level, splits) + np.spacing(bars) * 4
    for split in np.flatnonzero(close).tolist():
        enough[split] = search.exact.reaches(branch_tallies(splits, split), least)
    return take_splits(splits, np.flatnonzero(enough))


@dataclass(frozen=True)
class _Waiting:
    """A split whose node is in the tree so far. The greatest gain goes first, then the oldest."""

    gain: Any
    split: int

    def __lt__(self, other: "_Waiting") -> bool:
        return self.split < other.split if self.gain == other.gain else bool(other.gain < self.gain)


def _best_first(grown: Grown, max_leaves: int) -> Mask:
    """The splits that are made if the one that gains most, and still fits, is always made next."""
    kept, leaves = np.zeros(len(grown.splits.node), dtype=np.bool_), 1
    waiting: list[_Waiting] = []
    arrived = range(1)
    while leaves < max_leaves:
        for split in grown.split_of[arrived].tolist():
            if split >= 0:
                gain = grown.search.exact.gain(branch_tallies(grown.splits, split))
                heapq.heappush(waiting, _Waiting(gain, split))
        if not waiting:
            break
        split, arrived = heapq.heappop(waiting).split, range(0)
        if leaves + grown.widths[split] - 1 <= max_leaves:
            kept[split], arrived = True, grown.children(split)
            leaves += grown.widths[split] - 1
    return kept
