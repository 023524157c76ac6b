"""The exact share of a finite domain on which two deciders differ."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.logic.engine.comparison import Comparison
from logictree.logic.engine.counting import Counter
from logictree.logic.engine.deadline import Deadline
from logictree.logic.engine.entries import Entries
from logictree.logic.engine.space import Axis, flags, runs


def differing_share(comparison: Comparison, listed: bool, deadline: Deadline) -> Fraction:
    """With `listed`, the comparison's changes are known to cover every difference."""
    first, second, circuit = comparison.first, comparison.second, comparison.circuit
    if listed and not comparison.changes:
        return Fraction()
    if first.entries.is_partition and second.entries.is_partition:
        return _share_of_leaf_pairs(first.entries, second.entries, deadline)
    counter = Counter(circuit, deadline)
    if listed:
        return counter.share(circuit.any_of(circuit.box(each.box) for each in comparison.changes))
    return counter.share(comparison.differs({}))


def _share_of_leaf_pairs(first: Entries, second: Entries, deadline: Deadline) -> Fraction:
    """Sum what each leaf shares with the other tree's leaves of another answer."""
    space = first.space
    names = {name for entries in (first, second) for leaf in entries.items for name in leaf.box}
    whole = {name: space[name].size(space[name].full) for name in names}
    total = prod(whole.values())
    sides = {
        name: _Sides(space[name], [leaf.box.get(name, space[name].full) for leaf in second.items])
        for name in names
    }
    volumes = _ones(len(second.items), total)
    for side in sides.values():
        volumes = volumes * side.lengths.astype(volumes.dtype)
    differing = 0
    for leaf in first.items:
        deadline.check()
        if rivals := second.overlapping(leaf.box) & second.giving(~(1 << leaf.answer)):
            places = np.flatnonzero(flags(rivals, len(second.items)))
            shared = full = _ones(len(places), prod(whole[name] for name in leaf.box))
            for name, mask in leaf.box.items():
                shared = shared * sides[name].within(mask)[places]
                full = full * sides[name].lengths[places]
            differing += int((volumes[places] // full * shared).sum())
    return Fraction(differing, total)


def _ones(count: int, largest: int) -> NDArray[Any]:
    """Ones of a type that holds every product up to the largest exactly."""
    return np.ones(count, dtype=np.int64 if largest < 2**63 else object)


class _Sides:
    """How many values each of many masks of an axis holds, in all or within another mask."""

    def __init__(self, axis: Axis, masks: Sequence[int]) -> None:
        spans = {mask: list(runs(mask)) for mask in set(masks)}
        self._sizes = np.diff(axis.values_before)
        self._starts, self._stops = np.array([run for mask in masks for run in spans[mask]]).T
        self._offsets = np.cumsum([0, *(len(spans[mask]) for mask in masks[:-1])])
        self.within = lru_cache(maxsize=256)(self._within)
        self.lengths = self._within(axis.full)

    def _within(self, mask: int) -> NDArray[np.int64]:
        before = np.append(0, np.cumsum(self._sizes * flags(mask, len(self._sizes))))
        return np.add.reduceat(before[self._stops] - before[self._starts], self._offsets)
