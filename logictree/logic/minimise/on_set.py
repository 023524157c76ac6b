"""The ON-set of an outcome, the rows that get it, and how far a cube can expand within it."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import accumulate

from logictree.logic.core.index import CubeIndex
from logictree.logic.core.space import Space
from logictree.logic.minimise.complement import CanSkip, complement, skip_nothing
from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget

_CUBES_AT_ONCE = 16


class OnSet(ABC):
    """The rows that get one outcome. Unless overridden, each test searches for other rows."""

    def __init__(self, space: Space, cubes: list[int] | None) -> None:
        self.space = space
        self.cubes = cubes
        """Some cover of it, unless every cover that was tried is too long."""
        self.is_disjoint = False
        """Whether its cubes are known not to overlap, so that none is redundant."""
        self.dont_cares: list[int] = []
        """Cubes whose rows a cover may take or leave."""
        self.lists_all_dont_cares = True
        """False where there may be more, so that no cover is proven the shortest."""

    @abstractmethod
    def off_cubes(self, cube: int, budget: Budget, can_skip: CanSkip) -> Iterator[int]:
        """Cubes that cover the OFF-set within a cube, apart from regions that may be skipped."""

    def holds(self, cube: int, budget: Budget) -> bool:
        """Whether no row of a cube is in the OFF-set."""
        return next(self.off_cubes(cube, budget, skip_nothing), None) is None

    def loosened(self, cube: int, order: list[int], budget: Budget) -> int:
        """The cube without the conditions that it does not need, tried in `order` of place."""
        for place in order:
            if self.holds(cube | self.space.fields[place], budget):
                cube |= self.space.fields[place]
        return cube

    def widened(self, cube: int, budget: Budget, *, each_alone: bool = False) -> int:
        """A cube with each literal in turn made as wide as it can be.

        With `each_alone`, each is widened as if the others were not, which gives Espresso's
        overexpanded cube. That may meet the OFF-set.
        """
        wider = cube
        for place, _ in self.space.literals(cube):
            field = self.space.fields[place]
            wider |= self._widest_literal(cube if each_alone else wider, field, budget)
        return wider

    def _widest_literal(self, cube: int, field: int, budget: Budget) -> int:
        room = field

        def takes_nothing(region: int) -> bool:
            return not region & room & ~cube

        for gap in self.off_cubes(cube | field, budget, takes_nothing):
            room &= ~gap
        return room

    def pieces(self, budget: Budget) -> Iterator[int]:
        """Cubes that cover it, one at a time."""
        return iter(self.cubes or ())


class WithOffSet(OnSet):
    """An ON-set whose OFF-set, the cubes of all other outcomes, is known; tests are quick."""

    def __init__(self, index: CubeIndex, off_set: int, cubes: list[int] | None) -> None:
        super().__init__(index.space, cubes)
        self._index = index
        self._off_set = off_set
        self._weight = index.weight

    def off_cubes(self, cube: int, budget: Budget, can_skip: CanSkip) -> Iterator[int]:
        budget.spend(3 + self._weight * self.space.cost(cube))
        for number in set_bits(self._index.meeting(cube) & self._off_set):
            budget.spend(self._weight)
            yield cube & self._index.cubes[number]

    def holds(self, cube: int, budget: Budget) -> bool:
        budget.spend(3 + self._weight * self.space.cost(cube))
        return not self._index.meeting(cube) & self._off_set

    def pieces(self, budget: Budget) -> Iterator[int]:
        if self.cubes is not None:
            return iter(self.cubes)
        return complement(
            self.space, self.space.everything, self._index.listed(self._off_set), budget
        )

    def loosened(self, cube: int, order: list[int], budget: Budget) -> int:
        left = self._off_set
        for place, blocked, by_later in self._blocking(cube, order, budget):
            if left & by_later != left:
                left ^= left & blocked
            else:
                cube |= self.space.fields[place]
        return cube

    def widened(self, cube: int, budget: Budget, *, each_alone: bool = False) -> int:
        left, cubes = self._off_set, self._index.cubes
        order = [place for place, _ in self.space.literals(cube)]
        for place, blocked, by_later in self._blocking(cube, order, budget):
            room, beside = self.space.fields[place], left ^ left & by_later
            while beside:
                # A few cubes take most of the room, and few others then reach what is left.
                budget.spend(6 * self._weight)
                taken = 0
                for _ in range(_CUBES_AT_ONCE):
                    taken |= cubes[number := beside.bit_length() - 1]
                    if not (beside := beside ^ 1 << number):
                        break
                room ^= room & taken
                beside ^= beside and beside & self._index.apart(place, room)
            cube |= room
            left ^= left & (blocked if each_alone else self._index.apart(place, room))
        return cube

    def _blocking(
        self, cube: int, order: list[int], budget: Budget
    ) -> Iterator[tuple[int, int, int]]:
        """Each place, the cubes that its literal keeps out, and those that later literals do."""
        budget.spend(2 * self._weight * len(order))
        blocks = [self._index.apart(place, cube & self.space.fields[place]) for place in order]
        by_later = list(accumulate(reversed(blocks), operator.or_, initial=0))
        return zip(order, blocks, reversed(by_later[:-1]), strict=True)


class WithoutOffSet(OnSet):
    """An ON-set that is known only by its own cubes."""

    cubes: list[int]

    def off_cubes(self, cube: int, budget: Budget, can_skip: CanSkip) -> Iterator[int]:
        return complement(self.space, cube, self.cubes, budget, can_skip)


class WithDontCares(OnSet):
    """An ON-set whose covers may also take the `dont_cares`, and any impossible rows."""

    def __init__(self, whole: OnSet, dont_cares: list[int], budget: Budget) -> None:
        super().__init__(whole.space, None)
        self._whole, self.dont_cares, self.is_disjoint = whole, dont_cares, whole.is_disjoint
        if whole.cubes is not None:
            self.cubes = [cube for cube in whole.cubes if any(self._cared_for(cube, budget))]

    def off_cubes(self, cube: int, budget: Budget, can_skip: CanSkip) -> Iterator[int]:
        for part in self._whole.off_cubes(cube, budget, can_skip):
            yield from self._cared_for(part, budget, can_skip)

    def pieces(self, budget: Budget) -> Iterator[int]:
        for piece in self._whole.pieces(budget):
            yield from self._cared_for(piece, budget)

    def _cared_for(
        self, cube: int, budget: Budget, can_skip: CanSkip = skip_nothing
    ) -> Iterator[int]:
        """Cubes for the rows of a cube that are possible and are no don't-cares."""
        for part in complement(self.space, cube, self.dont_cares, budget, can_skip):
            if not self.space.is_ruled_out(part):
                yield part
