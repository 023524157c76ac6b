"""Finding cubes among many at once. A set of cubes is the bits of an integer."""

from collections.abc import Iterable

from logictree.logic.cubes import Space
from logictree.model.condition import set_bits

_REMEMBERED_BITS = 2**29


class CubeIndex:
    """Cubes filed by their literals, so that a search costs a few operations on sets."""

    def __init__(self, space: Space, cubes: Iterable[int] = ()) -> None:
        self.space = space
        self.cubes: list[int] = []
        self.present = 0
        self.filed: list[dict[int, int]] = [{} for _ in space.fields]
        """For each attribute, the cubes that have each literal."""
        self.search_steps = len(space.fields) / 2
        """About what `around` costs."""
        self._apart: dict[int, int] = {}
        for cube in cubes:
            self.add(cube)

    def add(self, cube: int) -> None:
        bit = 1 << len(self.cubes)
        self.cubes.append(cube)
        self.present |= bit
        for place, literal in self.space.literals(cube):
            self.search_steps += (literal not in self.filed[place]) / 3
            self.filed[place][literal] = self.filed[place].get(literal, 0) | bit
        self._apart.clear()

    def remove(self, chosen: int) -> None:
        self.present &= ~chosen

    def listed(self, chosen: int) -> list[int]:
        return [self.cubes[number] for number in set_bits(chosen)]

    def apart(self, place: int, literal: int) -> int:
        """The cubes, present or not, in which no row passes a literal."""
        if literal not in self._apart:
            found = 0
            for theirs, cubes in self.filed[place].items():
                if not theirs & literal:
                    found |= cubes
            self._remember(self._apart, literal, found)
        return self._apart[literal]

    def inside(self, place: int, literal: int) -> int:
        """The cubes, present or not, in which every row passes a literal."""
        return self.apart(place, self.space.fields[place] ^ literal)

    def _remember(self, answers: dict[int, int], literal: int, found: int) -> None:
        if len(answers) * len(self.cubes) > _REMEMBERED_BITS:
            answers.clear()
        answers[literal] = found

    def meeting(self, cube: int) -> int:
        """The cubes that share a row with a cube."""
        apart = 0
        for place, literal in self.space.literals(cube):
            apart |= self.apart(place, literal)
        return self.present & ~apart

    def within(self, cube: int) -> int:
        """The cubes that a cube holds."""
        found = self.present
        for place, literal in self.space.literals(cube):
            found &= self.inside(place, literal)
        return found

    def around(self, cube: int) -> int:
        """The cubes that hold a cube."""
        short = 0
        for field, filed in zip(self.space.fields, self.filed, strict=True):
            literal = cube & field
            for theirs, cubes in filed.items():
                if theirs & literal != literal:
                    short |= cubes
        return self.present & ~short
