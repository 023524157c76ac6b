"""Whether some cubes of an index cover a cube between them."""

from collections.abc import Iterable

from logictree.logic.core.budget import Budget, OutOfBudgetError
from logictree.logic.core.index import CubeIndex
from logictree.logic.core.sat import Solver
from logictree.model.condition import set_bits

# The solver learns from its dead ends, but loading a cube into it takes about so many steps.
_STEPS_TO_LOAD = 100
_SHORT_SEARCH = 10_000


def uncovered(index: CubeIndex, cube: int, among: int, solver: Solver) -> int | None:
    """A part of a cube that none of some cubes meets, or None if they cover it."""
    solver.budget.spend(5 + index.weight * index.space.cost(cube))
    if not (near := among & index.meeting(cube)):
        return cube
    short = Budget(steps=_SHORT_SEARCH + _STEPS_TO_LOAD * near.bit_count())
    try:
        return _searched(index, cube, near, short, solver.budget)
    except OutOfBudgetError:
        solver.budget.spend(short.spent)
    outside = (-solver.circuit.cube(index.cubes[number]) for number in set_bits(near))
    return solver.find([*solver.circuit.tests(cube), *outside])


def _searched(index: CubeIndex, cube: int, near: int, *budgets: Budget) -> int | None:
    """`uncovered` by DPLL on the negated cubes, with each set of them as the bits of an integer.

    It steps outside a cube with fewest ways out, first by the way that leaves most others behind.
    """
    space, fields, weight = index.space, index.space.fields, index.weight
    # For each attribute, the cubes that a row of the region can leave by it.
    exits = {at: index.short_of(at, cube & fields[at]) for at, own in enumerate(index.filed) if own}
    pending = [(cube, near, exits, -1)]
    while pending:
        region, near, exits, narrowed = pending.pop()
        if not near:
            return region
        if narrowed >= 0:
            exits = exits | {narrowed: index.short_of(narrowed, region & fields[narrowed])}
        widest = index.cubes[_in_fewest(near, exits.values()).bit_length() - 1]
        ways, literals = [], space.literals(widest | space.everything ^ region)
        for place, literal in literals:
            inside, outside = region & literal, region & (fields[place] ^ literal)
            ways.append((region ^ inside, near & ~index.apart(place, outside), exits, place))
            if len(ways) < len(literals):
                region, near = region ^ outside, near & ~index.apart(place, inside)
                exits = exits | {place: index.short_of(place, inside)}
        for budget in budgets:
            budget.spend(weight * (len(exits) / 2 + 6 * len(ways)))
        pending += sorted(ways, key=lambda way: -way[1].bit_count())
    return None


def _in_fewest(members: int, sets: Iterable[int]) -> int:
    """The members that are in fewest of the sets, counting up to three."""
    once = twice = thrice = 0
    for each in sets:
        held = each & members
        thrice |= twice & held
        twice |= once & held
        once |= held
    return members ^ once or members ^ twice or members ^ thrice or members
