"""Which of many boxes overlap a given one, as a bit set, in a few machine operations."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from operator import xor

from logictree.logic.engine.space import Box, Space, runs
from logictree.model.errors import LimitError

# Boxes times cells. The index takes about half a byte for each.
MAX_INDEX_SIZE = 2_000_000_000


class BoxIndex:
    """Bit `i` of a result stands for the `i`th box."""

    def __init__(self, space: Space, boxes: Sequence[Box]) -> None:
        cells = sum(axis.full.bit_length() for axis in space.values())
        if cells * len(boxes) > MAX_INDEX_SIZE:
            raise LimitError(
                f"{len(boxes):,} leaves or rules over {cells:,} thresholds and categories are too "
                f"many for a proof; the limit on their product is {MAX_INDEX_SIZE:,}."
            )
        self.everything = (1 << len(boxes)) - 1
        holders: defaultdict[str, defaultdict[int, int]] = defaultdict(lambda: defaultdict(int))
        for index, box in enumerate(boxes):
            bit = 1 << index
            for name, mask in box.items():
                holders[name][mask] |= bit
        self._axes = {
            name: _Overlaps(space[name].full.bit_length(), by_mask, self.everything)
            for name, by_mask in holders.items()
        }

    def overlapping(self, box: Box) -> int:
        found, axes = self.everything, self._axes
        for name, mask in box.items():
            if name in axes:
                found &= axes[name][mask]
        return found


class _Overlaps(dict[int, int]):
    """The boxes that overlap each mask of one axis, read off a segment tree and remembered."""

    def __init__(self, cells: int, holders: dict[int, int], everything: int) -> None:
        toggles = [0] * (cells + 1)
        for mask, boxes in holders.items():
            everything ^= boxes
            for first, stop in runs(mask):
                toggles[first] ^= boxes
                toggles[stop] ^= boxes
        toggles[0] ^= everything  # Those left do not test this axis, so they are in every cell.
        self._cells = cells
        self._unions = unions = [0] * cells + list(accumulate(toggles[:cells], xor))
        for node in range(cells - 1, 0, -1):
            unions[node] = unions[2 * node] | unions[2 * node + 1]

    def __missing__(self, mask: int) -> int:
        found = 0
        for first, stop in runs(mask):
            first, stop = first + self._cells, stop + self._cells
            while first < stop:
                if first & 1:
                    found |= self._unions[first]
                if stop & 1:
                    found |= self._unions[stop - 1]
                first, stop = (first + 1) // 2, stop // 2
        if len(self) > 2 * self._cells + 1000:
            self.clear()
        self[mask] = found
        return found
