"""The rows of a cube that other cubes leave uncovered."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from logictree.logic.core.space import Space
from logictree.runtime.budget import Budget

CanSkip: TypeAlias = Callable[[int], bool]


def skip_nothing(_region: int) -> bool:
    return False


def complement(
    space: Space,
    cube: int,
    others: list[int],
    budget: Budget,
    can_skip: CanSkip = skip_nothing,
) -> Iterator[int]:
    """Disjoint cubes for the rows of `cube` outside `others`, less regions that `can_skip`.

    This is DPLL on the negated cubes: it always steps outside the one with fewest ways out.
    """
    pending, weight = [(cube, others)], 1 + space.everything.bit_length() / 800
    while pending:
        region, near = pending.pop()
        if can_skip(region):
            continue
        budget.spend(weight * (5 + len(near)))
        near = space.meeting(region, near)
        if not near:
            yield region
            continue
        budget.spend(weight * (10 + len(near)))
        beyond = space.everything ^ region
        ways_out = space.costs([other | beyond for other in near])
        widest = near[ways_out.index(min(ways_out))]
        for place, literal in space.literals(widest | beyond):
            budget.spend(2 * weight)
            pending.append((region & ~literal, near))
            region = space.narrowed(region, place, literal)


def supercube_of_complement(space: Space, cube: int, others: list[int], budget: Budget) -> int:
    """The smallest cube around the rows of `cube` outside `others`, or 0 if there are none."""
    found = 0

    def adds_nothing(region: int) -> bool:
        return region | found == found

    for gap in complement(space, cube, others, budget, adds_nothing):
        found |= gap
    return found
