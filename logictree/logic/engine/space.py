"""Domains cut into cells, within which no condition in play changes its answer.

A set of cells is a bit mask. *Missing* is an axis's last cell.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from logictree.model.condition import Condition, RangeCondition, SetCondition, set_bits, within
from logictree.model.errors import LimitError
from logictree.model.values import Row, Value, name_text

Box: TypeAlias = dict[str, int]
"""The rows that lie in a mask of cells on each of some axes."""

MAX_THRESHOLDS = 50_000


class Axis:
    """One attribute's cells: its values, or the spans between the cuts that conditions make."""

    def __init__(self, domain: Condition, cuts: Iterable[float] = ()) -> None:
        self.domain, self.attribute = domain, domain.attribute
        self._examples: dict[int, Value | None] = {}
        self._spans: list[tuple[float, float]] = []
        if isinstance(domain, RangeCondition):
            ends = sorted({-math.inf, *cuts, *domain.cuts, math.inf})
            if len(ends) - 2 > MAX_THRESHOLDS:
                raise LimitError(
                    f"{name_text(self.attribute.name)} is tested against {len(ends) - 2:,} "
                    f"thresholds; the limit for a proof is {MAX_THRESHOLDS:,}."
                )
            self._spans = [span for span in pairwise(ends) if domain.holds_at(span[1])]
        self._tops = [high for _, high in self._spans]
        self._width = len(self._spans) or self.attribute.width
        self.present = (1 << self._width) - 1
        """Every cell but *missing*."""
        self.full = self.present | domain.missing << self._width

    def mask(self, condition: Condition) -> int:
        mask = condition.missing << self._width
        if isinstance(condition, SetCondition):
            return mask | condition.members
        assert isinstance(condition, RangeCondition)
        for low, high in condition.spans:
            mask |= (1 << bisect_right(self._tops, high)) - (1 << bisect_right(self._tops, low))
        return mask

    def condition(self, mask: int) -> Condition:
        missing, mask = mask > self.present, mask & self.present
        if not self.attribute.is_ordered:
            return SetCondition(self.attribute, missing, mask)
        spans = [(self._spans[first][0], self._tops[stop - 1]) for first, stop in runs(mask)]
        return within(self.attribute, spans, missing)

    def cells(self, points: NDArray[np.float64]) -> NDArray[np.intp]:
        """The cell of each point of the domain."""
        found = np.searchsorted(self._tops, points) if self.attribute.is_ordered else points
        return np.where(np.isnan(points), self._width, found).astype(np.intp)

    def cell(self, value: Value | None) -> int:
        """The mask of the cell that holds a value of the domain."""
        point = math.nan if value is None else self.attribute.point_of(value)
        return 1 << int(self.cells(np.array([point], dtype=np.float64))[0])

    def example(self, mask: int) -> Value | None:
        """A plain value within a mask: the default if that fits, and *missing* as a last resort."""
        if mask not in self._examples:
            passing, default = self.condition(mask) & self.domain, self.attribute.default
            fits = default is not None and default in passing
            self._examples[mask] = default if fits else passing.example()
        return self._examples[mask]

    @cached_property
    def values_before(self) -> list[int]:
        """How many values lie before each cell of a finite axis, and then how many in all."""
        sizes = ((self.condition(1 << cell) & self.domain).size() for cell in set_bits(self.full))
        return [0, *accumulate(size or 0 for size in sizes)]

    def size(self, mask: int) -> int:
        before = self.values_before
        return sum(before[stop] - before[first] for first, stop in runs(mask))

    def share(self, mask: int) -> Fraction:
        return Fraction(self.size(mask), self.values_before[-1])


class Space(dict[str, Axis]):
    """An axis for each domain, by name, fine enough for all the given conditions."""

    def __init__(self, domains: Iterable[Condition], conditions: Iterable[Condition]) -> None:
        spans: defaultdict[str, set[tuple[float, float]]] = defaultdict(set)
        for condition in conditions:
            if isinstance(condition, RangeCondition):
                spans[condition.attribute.name].update(condition.spans)
        for domain in domains:
            name = domain.attribute.name
            self[name] = Axis(domain, (end for span in spans[name] for end in span))

    def narrowed(self, box: Box, conditions: Iterable[Condition]) -> Box | None:
        """The part of a box that passes the conditions, or None if no row does."""
        box = dict(box)
        for condition in conditions:
            name = condition.attribute.name
            box[name] = mask = box.get(name, -1) & self[name].mask(condition)
            if not mask:
                return None
        return box

    def conditions(self, box: Box) -> tuple[Condition, ...]:
        """A box as conditions, in the order of the axes."""
        return tuple(axis.condition(box[name]) for name, axis in self.items() if name in box)

    def corner(self, box: Box) -> Box:
        """The part of a box that has just its first cell on every axis."""
        return {name: lowest(box.get(name, 1)) for name in self}

    def example(self, box: Box) -> Row:
        """A whole row within a box."""
        return {name: axis.example(box.get(name, axis.full)) for name, axis in self.items()}


def lowest(mask: int) -> int:
    return mask & -mask


def highest(mask: int) -> int:
    return 1 << mask.bit_length() - 1


def flags(mask: int, length: int) -> NDArray[np.bool_]:
    """A mask's bits as an array."""
    packed = np.frombuffer(mask.to_bytes((length + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=length, bitorder="little").view(np.bool_)


def runs(mask: int) -> Iterator[tuple[int, int]]:
    """The start and the stop of each run of ones.

    >>> list(runs(0b1110011))
    [(0, 2), (4, 7)]
    """
    edges = set_bits(mask ^ mask << 1)
    return zip(edges, edges, strict=True)


def overlap(one: Box, other: Box) -> bool:
    return all(mask & other.get(name, -1) for name, mask in one.items())


def meet(one: Box, other: Box) -> Box:
    """What two overlapping boxes share."""
    return one | {name: mask & one.get(name, -1) for name, mask in other.items()}


def contains(outer: Box, inner: Box) -> bool:
    """Whether one box plainly holds another; it may be missed where `outer` lists a whole axis."""
    return not any(inner.get(name, -1) & ~mask for name, mask in outer.items())
