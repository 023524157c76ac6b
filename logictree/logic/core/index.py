"""Finding cubes among many at once. A set of cubes is the bits of an integer."""

from collections.abc import Iterable
from functools import cached_property, reduce
from itertools import accumulate
from operator import or_, xor

from logictree.logic.core.space import Space, highest, lowest, runs
from logictree.model.condition import set_bits

_REMEMBERED_BITS = 2**29
_FEW_TO_TRY = 16


class CubeIndex:
    """Cubes filed by their literals, so that a search costs a few operations on sets."""

    def __init__(self, space: Space, cubes: Iterable[int] = ()) -> None:
        self.space, self.cubes = space, list(cubes)
        self.present = (1 << len(self.cubes)) - 1
        self.filed: list[dict[int, int]] = [{} for _ in space.fields]
        """For each attribute, the cubes that have each literal."""
        for number, cube in enumerate(self.cubes):
            bit = 1 << number
            for place, literal in space.literals(cube):
                filed = self.filed[place]
                if (others := filed.setdefault(literal, bit)) is not bit:
                    filed[literal] = others | bit
        self.search_steps = len(space.fields) / 2 + sum(map(len, self.filed)) / 3
        """About what `around` costs."""
        self._apart: dict[tuple[int, int], int] = {}
        self._last_met, self._kept_out = space.everything, dict[int, int]()
        self._segment_trees: dict[int, list[int]] = {}
        self._is_growing = False

    @cached_property
    def testing(self) -> dict[int, int]:
        """The cubes that test each attribute that some do, once no more are to be added."""
        return {place: sum(filed.values()) for place, filed in enumerate(self.filed) if filed}

    @property
    def weight(self) -> int:
        """About the steps that it takes to look up one literal."""
        return 3 + (len(self.cubes) + self.space.everything.bit_length()) // 3000

    def add(self, cube: int) -> None:
        bit, literals = 1 << len(self.cubes), self.space.literals(cube)
        self.cubes.append(cube)
        self.present |= bit
        for place, literal in literals:
            others = self.filed[place].get(literal, 0)
            self.search_steps += (not others) / 3
            self.filed[place][literal] = others | bit
        self._apart.clear()
        self._kept_out.clear()
        self._is_growing, self._last_met = True, self.space.everything

    def remove(self, chosen: int) -> None:
        self.present &= ~chosen

    def listed(self, chosen: int) -> list[int]:
        return [self.cubes[number] for number in set_bits(chosen)]

    def apart(self, place: int, literal: int) -> int:
        """The cubes, removed ones too, whose literal for an attribute has no cell of this one."""
        found = self._apart.get(key := (place, literal >> self.space.starts[place]))
        if found is None:
            filed, found = self.filed[place], 0
            if self._is_growing or len(filed) ** 2 < 256 + 8 * self.space.sizes[place]:
                for theirs, cubes in filed.items():
                    if not theirs & literal:
                        found |= cubes
            else:
                found = self._apart_by_segments(*key)
            if len(self._apart) * len(self.cubes) > _REMEMBERED_BITS:
                self._apart.clear()
            self._apart[key] = found
        return found

    def _apart_by_segments(self, place: int, chosen: int) -> int:
        """`apart` for some of the many cells of an attribute, from a segment tree over them."""
        start, cells = self.space.starts[place], self.space.sizes[place]
        if place not in self._segment_trees:
            toggles = [0] * (cells + 1)
            for theirs, cubes in self.filed[place].items():
                for first, stop in runs((self.space.fields[place] ^ theirs) >> start):
                    toggles[first] ^= cubes
                    toggles[stop] ^= cubes
            self._segment_trees[place] = tree = [0] * cells + [*accumulate(toggles[:cells], xor)]
            for node in range(cells - 1, 0, -1):
                tree[node] = tree[2 * node] & tree[2 * node + 1]
        tree, found = self._segment_trees[place], (1 << len(self.cubes)) - 1
        for first, stop in runs(chosen):
            first, stop = first + cells, stop + cells
            while first < stop:
                if first & 1:
                    found &= tree[first]
                if stop & 1:
                    found &= tree[stop - 1]
                first, stop = (first + 1) // 2, stop // 2
        return found

    def meeting(self, cube: int) -> int:
        """The cubes that share a row with a cube."""
        # A cube often differs from the last in one attribute, as when it is being widened.
        space, kept_out = self.space, self._kept_out
        for place in space.places(cube ^ self._last_met):
            if (literal := cube & (field := space.fields[place])) == field:
                del kept_out[place]
            else:
                kept_out[place] = self.apart(place, literal)
        self._last_met = cube
        return self.present ^ self.present & reduce(or_, kept_out.values(), 0)

    def within(self, cube: int) -> int:
        """The cubes that a cube holds."""
        found = self.present
        for place, literal in self.space.literals(cube):
            found &= self.apart(place, self.space.fields[place] ^ literal)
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

    def short_of(self, place: int, literal: int) -> int:
        """The cubes that lack some cell of a literal. If literals are many, some may be missed."""
        if literal == self.space.fields[place]:
            return self.testing.get(place, 0)
        if len(filed := self.filed[place]) > _FEW_TO_TRY:
            return self.apart(place, lowest(literal)) | self.apart(place, highest(literal))
        found = 0
        for theirs, cubes in filed.items():
            if theirs & literal != literal:
                found |= cubes
        return found

    def first_around(self, cube: int, among: int) -> int | None:
        """The number of the first of some cubes that holds a cube."""
        if not among:
            return None
        if self.cubes[first := next(set_bits(among))] & cube == cube:
            return first
        if among.bit_count() > _FEW_TO_TRY:
            # It tests only attributes that the cube does, and it holds the cube's corners.
            literals = dict(self.space.literals(cube))
            for place, testing in self.testing.items():
                if place not in literals and not (among := among ^ among & testing):
                    return None
            for place, literal in literals.items():
                if among.bit_count() <= _FEW_TO_TRY:
                    break
                among ^= among & self.short_of(place, literal)
        return next((each for each in set_bits(among) if self.cubes[each] & cube == cube), None)
