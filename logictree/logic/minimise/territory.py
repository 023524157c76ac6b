"""The rows that get one outcome, and how far a cube can grow without leaving them."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import accumulate

from logictree.logic.budget import Budget
from logictree.logic.cubes import Space
from logictree.logic.minimise.gaps import gaps, is_covered
from logictree.logic.minimise.index import CubeIndex


class Territory(ABC):
    def __init__(self, space: Space, cubes: list[int] | None) -> None:
        self.space = space
        self.cubes = cubes
        """Some cover of it, unless every cover that was tried is too long."""

    @abstractmethod
    def holds(self, cube: int, budget: Budget) -> bool:
        """Whether every row of a cube gets the outcome."""

    @abstractmethod
    def loosened(self, cube: int, order: list[int], budget: Budget) -> int:
        """A cube without each condition in turn that it does not need."""

    @abstractmethod
    def widened(self, cube: int, budget: Budget, *, each_alone: bool = False) -> int:
        """A cube with each literal in turn made as wide as it can be.

        With `each_alone`, each is widened as if the others were not, so the result may stray.
        """

    def pieces(self, budget: Budget) -> Iterator[int]:
        """Cubes that cover it, one at a time."""
        return iter(self.cubes or ())


class Fenced(Territory):
    """A territory that is known by the cubes of all other outcomes, which makes tests quick."""

    def __init__(self, index: CubeIndex, fence: int, cubes: list[int] | None) -> None:
        super().__init__(index.space, cubes)
        self._index = index
        self._fence = fence
        self._toll = 3 + (len(index.cubes) + self.space.everything.bit_length()) // 3000

    def holds(self, cube: int, budget: Budget) -> bool:
        budget.spend(3 + self._toll * self.space.cost(cube))
        return not self._index.meeting(cube) & self._fence

    def pieces(self, budget: Budget) -> Iterator[int]:
        if self.cubes is not None:
            return iter(self.cubes)
        return gaps(self.space, self.space.everything, self._index.listed(self._fence), budget)

    def loosened(self, cube: int, order: list[int], budget: Budget) -> int:
        left = self._fence
        for place, shunned, by_later in self._shunning(cube, order, budget):
            if left & ~by_later:
                left &= ~shunned
            else:
                cube |= self.space.fields[place]
        return cube

    def widened(self, cube: int, budget: Budget, *, each_alone: bool = False) -> int:
        left, order = self._fence, [place for place, _ in self.space.literals(cube)]
        for place, shunned, by_later in self._shunning(cube, order, budget):
            room = self.space.fields[place]
            if beside := left & ~by_later:
                budget.spend(self._toll * len(self._index.filed[place]) / 8)
                for literal, cubes in self._index.filed[place].items():
                    if cubes & beside:
                        room &= ~literal
            cube |= room
            left &= ~(shunned if each_alone else self._index.apart(place, room))
        return cube

    def _shunning(
        self, cube: int, order: list[int], budget: Budget
    ) -> Iterator[tuple[int, int, int]]:
        """Each place, the cubes that its literal keeps out, and those that later literals do."""
        budget.spend(2 * self._toll * len(order))
        shuns = [self._index.apart(place, cube & self.space.fields[place]) for place in order]
        by_later = list(accumulate(reversed(shuns), operator.or_, initial=0))
        return zip(order, shuns, reversed(by_later[:-1]), strict=True)


class Unfenced(Territory):
    """A territory that is known only by its own cubes, so that each test is a search."""

    cubes: list[int]

    def holds(self, cube: int, budget: Budget) -> bool:
        return is_covered(self.space, cube, self.cubes, budget)

    def loosened(self, cube: int, order: list[int], budget: Budget) -> int:
        for place in order:
            if self.holds(cube | self.space.fields[place], budget):
                cube |= self.space.fields[place]
        return cube

    def widened(self, cube: int, budget: Budget, *, each_alone: bool = False) -> int:
        wider = cube
        for place, _ in self.space.literals(cube):
            wider |= self._room(cube if each_alone else wider, self.space.fields[place], budget)
        return wider

    def _room(self, cube: int, field: int, budget: Budget) -> int:
        room = field

        def takes_nothing(region: int) -> bool:
            return not region & room & ~cube

        for gap in gaps(self.space, cube | field, self.cubes, budget, takes_nothing):
            room &= ~gap
        return room
