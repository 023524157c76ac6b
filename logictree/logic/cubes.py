"""Conjunctions of conditions as the bits of one integer.

A model's conditions cut each attribute's domain into *cells*: a category's values, or the
intervals between thresholds, and then *missing*. Each attribute gets a *field* of one bit per
cell. A *literal* is some of the bits of one field, and a *cube* has a literal in every field, so
`&` intersects cubes and `|` gives the least cube around them (positional cube notation; Rudell,
"Multiple-Valued Logic Minimization for PLA Synthesis", 1986).
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from logictree.model.condition import Condition, RangeCondition, SetCondition, set_bits
from logictree.model.formula import conditions_in
from logictree.model.schema import Attribute
from logictree.model.tree import Model, Tree, edges_in


class Space:
    """The cells of the attributes that a model tests, numbered in the order first tested."""

    def __init__(self, model: Model, order: Iterable[str] = ()) -> None:
        cuts: dict[Attribute, set[float]] = {model.schema[name]: set() for name in order}
        for test in _tests(model):
            found = cuts.setdefault(test.attribute, set())
            found.update(test.cuts if isinstance(test, RangeCondition) else ())
        self.attributes = list(cuts)
        self.place = {attribute.name: place for place, attribute in enumerate(cuts)}
        self.fields: list[int] = []
        self.missing: list[int] = []
        """Each attribute's bit for *missing*, or 0."""
        self._ends = [[-math.inf, *sorted(found), math.inf] for found in cuts.values()]
        self._starts: list[int] = []
        self._place_of_bit: list[int] = []
        self._carries = 0
        for place, attribute in enumerate(self.attributes):
            values = len(self._ends[place]) - 1 if attribute.is_ordered else attribute.width
            start, cells = len(self._place_of_bit), values + attribute.nullable
            self._starts.append(start)
            self.fields.append(((1 << cells) - 1) << start)
            self.missing.append(attribute.nullable << (start + values))
            # A spare bit above each field takes a carry if ones are added to a field with any.
            self._carries |= 1 << (start + cells)
            self._place_of_bit += [place] * (cells + 1)
        self.everything = sum(self.fields)

    def meeting(self, cube: int, others: Iterable[int]) -> list[int]:
        """Those of `others` that share a row with a cube."""
        ones, carries = self.everything, self._carries
        return [other for other in others if ((other & cube) + ones) & carries == carries]

    def cost(self, cube: int) -> int:
        """How many conditions a cube has."""
        return (((self.everything ^ cube) + self.everything) & self._carries).bit_count()

    def costs(self, cubes: Iterable[int]) -> list[int]:
        ones, carries = self.everything, self._carries
        return [(((ones ^ cube) + ones) & carries).bit_count() for cube in cubes]

    def places(self, bits: int) -> Iterator[int]:
        """The attributes that have any of these bits, last first."""
        while bits:
            place = self._place_of_bit[bits.bit_length() - 1]
            yield place
            bits ^= bits & self.fields[place]

    def literals(self, cube: int) -> list[tuple[int, int]]:
        """The place and the literal of each attribute that a cube tests, last first."""
        return [(place, cube & self.fields[place]) for place in self.places(self.everything ^ cube)]

    def narrowed(self, cube: int, place: int, literal: int) -> int:
        """The part of a cube that passes a literal."""
        return cube & ~(self.fields[place] ^ literal)

    def literal(self, test: Condition) -> tuple[int, int]:
        """The place and the literal of a condition."""
        place = self.place[test.attribute.name]
        if isinstance(test, SetCondition):
            cells = test.members
        else:
            assert isinstance(test, RangeCondition)
            ends = self._ends[place]
            cells = sum(
                (1 << bisect_left(ends, high)) - (1 << bisect_left(ends, low))
                for low, high in test.spans
            )
        return place, cells << self._starts[place] | self.missing[place] * test.missing

    def condition(self, place: int, literal: int) -> Condition:
        attribute, missing = self.attributes[place], bool(literal & self.missing[place])
        cells = (literal & ~self.missing[place]) >> self._starts[place]
        if not attribute.is_ordered:
            return SetCondition(attribute, missing, cells)
        ends = [self._ends[place][edge] for edge in set_bits(cells ^ cells << 1)]
        return RangeCondition(attribute, missing, tuple(zip(ends[::2], ends[1::2], strict=True)))


def _tests(model: Model) -> Iterator[Condition]:
    if isinstance(model, Tree):
        return (test for _, test in edges_in(model))
    return (test for rule in model.rules for test in conditions_in(rule.formula))
