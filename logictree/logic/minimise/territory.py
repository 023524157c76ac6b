"""The rows that get one outcome, and how far a cube can grow without leaving them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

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
    def room(self, cube: int, place: int, budget: Budget) -> int:
        """The widest literal that a cube inside can have on one attribute, and stay inside."""

    def pieces(self, budget: Budget) -> Iterator[int]:
        """Cubes that cover it, one at a time."""
        return iter(self.cubes or ())

    def loosened(self, cube: int, order: list[int], budget: Budget) -> int:
        """A cube without each condition in turn that it does not need."""
        for place in order:
            if self.holds(cube | self.space.fields[place], budget):
                cube |= self.space.fields[place]
        return cube


class Fenced(Territory):
    """A territory that is known by the cubes of all other outcomes, which makes tests quick."""

    def __init__(self, index: CubeIndex, fence: int, cubes: list[int] | None) -> None:
        super().__init__(index.space, cubes)
        self._index = index
        self._fence = fence
        self._toll = 2 + len(index.cubes) // 4000

    def _trespassed(self, cube: int, budget: Budget) -> int:
        budget.spend(3 + self._toll * self.space.cost(cube))
        return self._index.meeting(cube) & self._fence

    def holds(self, cube: int, budget: Budget) -> bool:
        return not self._trespassed(cube, budget)

    def room(self, cube: int, place: int, budget: Budget) -> int:
        room = self.space.fields[place]
        if beside := self._trespassed(cube | room, budget):
            budget.spend(len(self._index.filed[place]) // 3)
            for literal, cubes in self._index.filed[place].items():
                if cubes & beside:
                    room &= ~literal
        return room

    def pieces(self, budget: Budget) -> Iterator[int]:
        if self.cubes is not None:
            return iter(self.cubes)
        return gaps(self.space, self.space.everything, self._index.listed(self._fence), budget)

    def loosened(self, cube: int, order: list[int], budget: Budget) -> int:
        budget.spend(3 * self._toll * len(order))
        fields = self.space.fields
        shuns = [self._index.apart(place, cube & fields[place]) for place in order]
        by_later = [0]
        for shunned in reversed(shuns):
            by_later.append(by_later[-1] | shunned)
        left = self._fence
        for place, shunned, later in zip(order, shuns, reversed(by_later[:-1]), strict=True):
            if left & ~later:
                left &= ~shunned
            else:
                cube |= fields[place]
        return cube


class Unfenced(Territory):
    """A territory that is known only by its own cubes, so that each test is a search."""

    cubes: list[int]

    def holds(self, cube: int, budget: Budget) -> bool:
        return is_covered(self.space, cube, self.cubes, budget)

    def room(self, cube: int, place: int, budget: Budget) -> int:
        field = self.space.fields[place]
        found = 0
        for gap in gaps(
            self.space, cube | field, self.cubes, budget, lambda part: not part & field & ~found
        ):
            found |= gap
        return field & ~found
