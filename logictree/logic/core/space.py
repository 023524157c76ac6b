"""Conjunctions of conditions as the bits of one integer.

Conditions cut each attribute's domain into *cells*: a category's values, or the intervals between
thresholds, and then *missing*. Each attribute has a *place*, and a *field* of one bit per cell. A
*literal* is some of the bits of one field, and a *cube* has a literal in every field, so `&`
intersects cubes and `|` gives the least cube around them (positional cube notation; Rudell,
"Multiple-Valued Logic Minimization for PLA Synthesis", 1986).

Where attributes are computed from others, a cube may hold no real row. `links` knows which do.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from logictree.logic.core.links import Links, UndecidedError
from logictree.model.condition import Condition, RangeCondition, SetCondition, bit_array, set_bits
from logictree.model.values import Row, Value


class Space:
    """The cells of some domains, fine enough that none of the tests changes within a cell."""

    def __init__(self, domains: Iterable[Condition], tests: Iterable[Condition]) -> None:
        self.domains = list(domains)
        self.attributes = [domain.attribute for domain in self.domains]
        self.place = {attribute.name: place for place, attribute in enumerate(self.attributes)}
        self.starts: list[int] = []
        """The position of each field's first bit."""
        self.fields: list[int] = []
        self.sizes: list[int] = []
        """How many cells each field has."""
        self.missing: list[int] = []
        """Each attribute's bit for *missing*, or 0."""
        spans: defaultdict[str, set[tuple[float, float]]] = defaultdict(set)
        for test in tests:
            if isinstance(test, RangeCondition):
                spans[test.attribute.name].update(test.spans)
        self._spans = [_intervals(each, spans[each.attribute.name]) for each in self.domains]
        self._tops = [[high for _, high in each] for each in self._spans]
        self._place_of_bit: list[int] = []
        self._carries = self._firsts = 0
        for place, domain in enumerate(self.domains):
            values = len(self._spans[place]) or domain.attribute.width
            start, cells = len(self._place_of_bit), values + domain.missing
            self.starts.append(start)
            self.sizes.append(cells)
            self.fields.append(((1 << cells) - 1) << start)
            self.missing.append(domain.missing << (start + values))
            # A spare bit above each field takes a carry if ones are added to a field with any.
            self._carries |= 1 << (start + cells)
            self._firsts |= 1 << start
            self._place_of_bit += [place] * (cells + 1)
        self.everything = sum(self.fields)
        self._below = [(1 << start) - 1 for start in self.starts]
        self._last_literals = self.everything, list[tuple[int, int]]()
        self._examples: dict[tuple[int, int], Value | None] = {}
        self._values_before: dict[int, list[int]] = {}
        self.links = Links(self) if any(each.expression for each in self.attributes) else None

    def is_possible(self, cube: int) -> bool:
        """Whether some row of the columns is in a cube. Raises UndecidedError if z3 cannot tell."""
        return self.links is None or self.links.obstacle(cube) is None

    def is_ruled_out(self, cube: int) -> bool:
        """Whether it is proven that no row is in a cube."""
        try:
            return not self.is_possible(cube)
        except UndecidedError:
            return False

    def without_false_blanks(self, cube: int) -> int:
        """The same rows, with no "or is missing" that the other conditions rule out."""
        for place, literal in self.literals(cube) if self.links else ():
            missing = literal & self.missing[place]
            if missing not in (0, literal) and self.is_ruled_out(
                self.replaced(cube, place, missing)
            ):
                cube ^= missing
        return cube

    def meeting(self, cube: int, others: Iterable[int]) -> list[int]:
        """Those of `others` that share a row with a cube."""
        ones, carries = self.everything, self._carries
        return [other for other in others if ((other & cube) + ones) & carries == carries]

    def cost(self, cube: int) -> int:
        """How many conditions a cube has."""
        return (((self.everything ^ cube) + self.everything) & self._carries).bit_count()

    def costs(self, cubes: Iterable[int]) -> list[int]:
        """How many conditions each cube has."""
        ones, carries = self.everything, self._carries
        return [(((ones ^ cube) + ones) & carries).bit_count() for cube in cubes]

    def places(self, bits: int) -> list[int]:
        """The indices of the attributes that have any of these bits, last first."""
        found, place_of_bit, below = [], self._place_of_bit, self._below
        while bits:
            found.append(place := place_of_bit[bits.bit_length() - 1])
            bits &= below[place]
        return found

    def literals(self, cube: int) -> list[tuple[int, int]]:
        """The place and the literal of each attribute that a cube tests, last first."""
        # One cube is often put to several indexes in a row.
        last, found = self._last_literals
        if cube != last:
            found, place_of_bit, fields = [], self._place_of_bit, self.fields
            lacking = self.everything ^ cube
            while lacking:
                place = place_of_bit[lacking.bit_length() - 1]
                found.append((place, cube & fields[place]))
                lacking &= self._below[place]
            self._last_literals = cube, found
        return found

    def narrowed(self, cube: int, place: int, literal: int) -> int:
        """The part of a cube that passes a literal."""
        return cube & (self.everything ^ self.fields[place] | literal)

    def replaced(self, cube: int, place: int, literal: int) -> int:
        """A cube with another literal for one attribute."""
        return cube ^ cube & self.fields[place] | literal

    def corner(self, cube: int) -> int:
        """One minterm of a cube: each attribute's first cell, or a feasible mix of linked ones."""
        corner = cube & ~(cube - self._firsts)
        for group in self.links.groups if self.links else ():
            corner = corner & ~group.fields | group.corner(cube)
        return corner

    def cells_of(self, row: Row) -> int:
        """The corner that a row of columns is in."""
        columns = (each.name for each in self.attributes if not each.expression)
        corner = sum(self.cell(self.place[name], row[name]) for name in columns)
        for group in self.links.groups if self.links else ():
            corner |= group.cells_of(row)
        return corner

    def literal(self, test: Condition) -> tuple[int, int]:
        """The place and the literal of a condition."""
        place = self.place[test.attribute.name]
        if isinstance(test, SetCondition):
            cells = test.members
        else:
            assert isinstance(test, RangeCondition)
            cells, tops = 0, self._tops[place]
            for low, high in test.spans:
                cells |= (1 << bisect_right(tops, high)) - (1 << bisect_right(tops, low))
        cells <<= self.starts[place]
        return place, cells | self.missing[place] if test.missing else cells

    def touched(self, test: Condition) -> int:
        """The cells in which some value passes a test that may cut across them."""
        place, literal = self.literal(test)
        for _, high in test.spans if isinstance(test, RangeCondition) else ():
            literal |= 1 << self.starts[place] + bisect_left(self._tops[place], high)
        return literal

    def condition(self, place: int, literal: int) -> Condition:
        """The condition that a literal stands for."""
        attribute, missing = self.attributes[place], literal & self.missing[place]
        cells, spans = (literal ^ missing) >> self.starts[place], self._spans[place]
        if not attribute.is_ordered:
            return SetCondition(attribute, bool(missing), cells)
        joined = tuple((spans[first][0], spans[stop - 1][1]) for first, stop in runs(cells))
        return RangeCondition(attribute, bool(missing), joined)

    def conditions(self, cube: int) -> tuple[Condition, ...]:
        """The conditions of a cube, in the order of their attributes."""
        return tuple(self.condition(*literal) for literal in reversed(self.literals(cube)))

    def cells(self, place: int, points: NDArray[np.float64]) -> NDArray[np.intp]:
        """The number, within its field, of the cell of each point of a domain."""
        tops = self._tops[place]
        found = np.searchsorted(tops, points) if tops else points
        last = self.sizes[place] - 1
        return np.where(np.isnan(points), last, found).astype(np.intp)

    def cell(self, place: int, value: Value | None) -> int:
        """The literal of the one cell that holds a value of a domain."""
        if value is None:
            return self.missing[place]
        point, tops = self.attributes[place].point_of(value) or 0, self._tops[place]
        return 1 << self.starts[place] + (bisect_left(tops, point) if tops else int(point))

    def flags(self, place: int, literal: int) -> NDArray[np.bool_]:
        """Whether each cell of a field is in a literal."""
        return bit_array(literal >> self.starts[place], self.sizes[place])

    def value(self, place: int, literal: int) -> Value | None:
        """A plain value that passes: the default if that fits, and *missing* as a last resort."""
        if (key := (place, literal)) not in self._examples:
            passing = self.condition(place, literal) & self.domains[place]
            default = self.attributes[place].default
            fits = default is not None and default in passing
            self._examples[key] = default if fits else passing.example()
        return self._examples[key]

    def example(self, cube: int, near: Row | None = None) -> Row:
        """A row of columns in a cube that has one. The values in `near` are kept where they fit.

        Columns that something is computed from otherwise come as close to them as they can.
        """
        row, near = {}, near or {}
        for name, place in self.place.items():
            if self.attributes[place].expression:
                continue
            if name in near and cube & self.cell(place, near[name]):
                row[name] = near[name]
            else:
                row[name] = self.value(place, cube & self.fields[place])
        for group in self.links.groups if self.links else ():
            row |= group.example(cube, near)
        return row

    def values_before(self, place: int) -> list[int]:
        """How many values lie before each cell of a finite domain, and then how many in all."""
        if place not in self._values_before:
            cells = (self.condition(place, 1 << bit) for bit in set_bits(self.fields[place]))
            sizes = ((cell & self.domains[place]).size() or 0 for cell in cells)
            self._values_before[place] = [0, *accumulate(sizes)]
        return self._values_before[place]

    def size(self, place: int, literal: int) -> int:
        """How many values of a finite domain pass a literal."""
        before, cells = self.values_before(place), literal >> self.starts[place]
        return sum(before[stop] - before[first] for first, stop in runs(cells))


def _intervals(domain: Condition, spans: set[tuple[float, float]]) -> list[tuple[float, float]]:
    if not isinstance(domain, RangeCondition):
        return []
    ends = sorted({-math.inf, *(end for span in spans for end in span), *domain.cuts, math.inf})
    return [span for span in pairwise(ends) if domain.holds_at(span[1])]


def lowest(bits: int) -> int:
    return bits & -bits


def highest(bits: int) -> int:
    return 1 << bits.bit_length() - 1


def runs(bits: int) -> Iterator[tuple[int, int]]:
    """The start and the stop of each run of ones.

    >>> list(runs(0b1110011))
    [(0, 2), (4, 7)]
    """
    edges = set_bits(bits ^ bits << 1)
    return zip(edges, edges, strict=True)
