"""The rows of a cube that some cubes of an index leave uncovered.

This is DPLL on the negated cubes, with each set of them as the bits of an integer. It needs no
clauses, so it settles an easy question long before the solver could load it.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from logictree.logic.core.index import CubeIndex
from logictree.logic.core.links import UndecidedError
from logictree.logic.core.sat import Solver
from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget

# About the solver's steps: for any answer, for each cube that it may have, and to load a cube.
_LEAST_STEPS, _STEPS_A_CUBE, _STEPS_TO_LOAD = 300, 2, 100
_LOOK_UPS_FOR_LINKS = 10


class NeedsSolverError(Exception):
    """Cubes alone do not settle the question, or not as quickly as the solver would."""


class CubeSearch:
    """Finds uncovered rows, or raises NeedsSolverError once that costs more than the solver."""

    def __init__(self, index: CubeIndex, budget: Budget, to_load: int = 0) -> None:
        self._index, self._budget, self._weight = index, budget, index.weight
        self._allowance = _LEAST_STEPS + _STEPS_A_CUBE * len(index.cubes) + _STEPS_TO_LOAD * to_load
        self._left: float = self._allowance
        self.used = 0
        """The cubes that it has stepped outside. If no part was found, they alone cover."""

    def parts(self, cube: int, among: int, listed: Sequence[int] | None = None) -> Iterator[int]:
        """Disjoint cubes that hold the rows of `cube` which are in none of the cubes `among`.

        With `listed`, its cubes count too, and a part comes again until the caller has covered it
        by adding to the list.
        """
        index, space, fields = self._index, self._index.space, self._index.space.fields
        self._spend(2 + space.cost(cube))
        near = among and among & index.meeting(cube)
        # For each attribute, the cubes that a row of the region can leave by it.
        exits = dict(index.testing) if near else {}
        for place, literal in space.literals(cube) if near else ():
            exits[place] = index.short_of(place, literal)
        pending = [(cube, near, exits, -1)]
        while pending:
            region, near, exits, narrowed = state = pending.pop()
            if near:
                if narrowed >= 0:
                    exits = exits | {narrowed: index.short_of(narrowed, region & fields[narrowed])}
                number = _in_fewest(near, exits.values()).bit_length() - 1
                widest, self.used = index.cubes[number], self.used | 1 << number
            elif listed and (met := space.meeting(region, listed)):
                self._spend(len(listed) / 4)
                widest = min(met, key=lambda each: space.cost(each | space.everything ^ region))
            else:
                if space.links and not self._is_possible(region):
                    continue
                yield region
                if listed is not None:
                    pending.append(state)
                    self._left = self._allowance
                continue
            ways, literals = [], space.literals(widest | space.everything ^ region)
            for place, literal in literals:
                inside, outside = region & literal, region & (fields[place] ^ literal)
                left = near and near ^ near & index.apart(place, outside)
                ways.append((region ^ inside, left, exits, place))
                region ^= outside
                if near and len(ways) < len(literals):
                    near ^= near & index.apart(place, inside)
                    exits = exits | {place: index.short_of(place, inside)}
            self._spend(len(exits) / 2 + 6 * len(ways))
            # The way that leaves most cubes behind is taken first.
            pending += sorted(ways, key=lambda way: -way[1].bit_count())

    def _is_possible(self, region: int) -> bool:
        self._spend(_LOOK_UPS_FOR_LINKS)
        try:
            return self._index.space.is_possible(region)
        except UndecidedError:
            raise NeedsSolverError from None  # It goes on to other rows before it gives up.

    def _spend(self, look_ups: float) -> None:
        self._budget.spend(steps := self._weight * look_ups)
        self._left -= steps
        if self._left < 0:
            raise NeedsSolverError


def search_before(solver: Solver, index: CubeIndex, among: int) -> CubeSearch:
    """A CubeSearch whose allowance is less the more cubes the solver may have loaded already."""
    return CubeSearch(index, solver.budget, max(among.bit_count() - solver.loaded, 0))


def is_covered_by(index: CubeIndex, cube: int, among: int, solver: Solver) -> bool:
    """Whether each row of a cube is in one of some cubes."""
    solver.budget.spend(5 + index.weight * index.space.cost(cube))
    if not (near := among and among & index.meeting(cube)):
        return index.space.is_ruled_out(cube)
    with suppress(NeedsSolverError):
        return next(search_before(solver, index, near).parts(cube, near), None) is None
    outside = (-solver.circuit.cube(index.cubes[number]) for number in set_bits(near))
    return not solver.possible([*solver.circuit.tests(cube), *outside])


def _in_fewest(members: int, sets: Iterable[int]) -> int:
    """The members that are in fewest of the sets, counting up to three."""
    once = twice = thrice = 0
    for each in sets:
        if held := each & members:
            thrice |= twice & held
            twice |= once & held
            once |= held
    return members ^ once or members ^ twice or members ^ thrice or members
