"""The exact share of a finite domain on which two deciders differ."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logictree.logic.core.comparison import Comparison
from logictree.logic.core.compiled import Compiled
from logictree.logic.core.counting import share_of
from logictree.logic.core.space import Space, runs
from logictree.model.condition import bit_array
from logictree.runtime.budget import Budget

# Counting passes over every term for each case that it splits, and needs a thousand cases or so.
_TERMS_A_SECOND = 500


def differing_share(comparison: Comparison, listed: bool, budget: Budget) -> Fraction:
    """The share of inputs with different answers. With `listed`, the changes cover them all."""
    first, second, circuit = comparison.first, comparison.second, comparison.circuit
    if listed and not comparison.changes:
        return Fraction()
    if first.by_leaves and second.by_leaves:
        return _share_of_leaf_pairs(first.model, second.model, budget)
    if listed:
        differs = circuit.any_of(circuit.cube(each.cube) for each in comparison.changes)
    else:
        budget.require((len(first.model.terms) + len(second.model.terms)) / _TERMS_A_SECOND)
        differs = comparison.differs(circuit.space.everything)
    return share_of(circuit, differs, budget)


def _share_of_leaf_pairs(first: Compiled, second: Compiled, budget: Budget) -> Fraction:
    """The share for two trees: the sum of the overlaps of leaves with different answers."""
    space, indexes = first.space, (first.index, second.index)
    tested = {place for index in indexes for place, filed in enumerate(index.filed) if filed}
    whole = {place: space.values_before(place)[-1] for place in tested}
    total = prod(whole.values())
    sides = {place: _Sides(space, place, second.index.cubes) for place in tested}
    volumes = _ones(len(second.terms), total)
    for side in sides.values():
        volumes = volumes * side.lengths.astype(volumes.dtype)
    differing = 0
    for leaf in first.terms:
        budget.check()
        if rivals := second.meeting(leaf.cube) & second.rivals(leaf.answer):
            met = np.flatnonzero(bit_array(rivals, len(second.terms)))
            literals = space.literals(leaf.cube)
            shared = full = _ones(len(met), prod(whole[place] for place, _ in literals))
            for place, literal in literals:
                shared = shared * sides[place].within(literal)[met]
                full = full * sides[place].lengths[met]
            differing += int((volumes[met] // full * shared).sum())
    return Fraction(differing, total)


def _ones(count: int, largest: int) -> NDArray[Any]:
    """Ones of a type that holds every product up to the largest exactly."""
    return np.ones(count, dtype=np.int64 if largest < 2**63 else object)


class _Sides:
    """How many values of one attribute each of many cubes holds, in all or within a literal."""

    def __init__(self, space: Space, place: int, cubes: Sequence[int]) -> None:
        masks = [(cube & space.fields[place]) >> space.starts[place] for cube in cubes]
        spans = {mask: list(runs(mask)) for mask in set(masks)}
        self._space, self._place, self._sizes = space, place, np.diff(space.values_before(place))
        self._starts, self._stops = np.array([run for mask in masks for run in spans[mask]]).T
        self._offsets = np.cumsum([0, *(len(spans[mask]) for mask in masks[:-1])])
        self.within = lru_cache(maxsize=256)(self._within)
        self.lengths = self._within(space.fields[place])

    def _within(self, literal: int) -> NDArray[np.int64]:
        before = np.append(0, np.cumsum(self._sizes * self._space.flags(self._place, literal)))
        return np.add.reduceat(before[self._stops] - before[self._starts], self._offsets)
