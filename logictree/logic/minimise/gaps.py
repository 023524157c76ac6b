"""The rows of a cube that other cubes leave uncovered."""

from collections.abc import Callable, Iterator

from logictree.logic.budget import Budget
from logictree.logic.cubes import Space


def gaps(
    space: Space,
    cube: int,
    others: list[int],
    budget: Budget,
    is_dull: Callable[[int], bool] = lambda region: False,
) -> Iterator[int]:
    """Disjoint cubes that hold the uncovered rows, apart from regions that are dull.

    This is DPLL on the negated cubes: it always steps outside the one with fewest ways out.
    """
    pending, toll = [(cube, others)], 1 + space.everything.bit_length() / 800
    while pending:
        region, near = pending.pop()
        if is_dull(region):
            continue
        budget.spend(toll * (5 + len(near)))
        near = space.meeting(region, near)
        if not near:
            yield region
            continue
        budget.spend(toll * (10 + len(near)))
        beyond = space.everything ^ region
        ways_out = space.costs([other | beyond for other in near])
        widest = near[ways_out.index(min(ways_out))]
        for place, literal in space.literals(widest | beyond):
            budget.spend(2 * toll)
            pending.append((region & ~literal, near))
            region = space.narrowed(region, place, literal)


def is_covered(space: Space, cube: int, others: list[int], budget: Budget) -> bool:
    return next(gaps(space, cube, others, budget), None) is None


def around_gaps(space: Space, cube: int, others: list[int], budget: Budget) -> int:
    """The least cube around the uncovered rows, or 0 if there are none."""
    found = 0

    def adds_nothing(region: int) -> bool:
        return region | found == found

    for gap in gaps(space, cube, others, budget, adds_nothing):
        found |= gap
    return found
