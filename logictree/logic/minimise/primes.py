"""All the prime cubes of a function, by Tison's method (1967) on many-valued attributes."""

from logictree.logic.core.index import CubeIndex
from logictree.logic.core.space import Space
from logictree.runtime.budget import Budget


def all_primes(space: Space, cover: list[int], budget: Budget) -> list[int]:
    """Every prime of a cover: each cube within it that no larger such cube holds."""
    for place in reversed(range(len(space.fields))):
        if len({cube & space.fields[place] for cube in cover} - {space.fields[place]}) > 1:
            cover = _with_consensus(space, cover, place, budget)
    return maximal(space, cover, budget)


def maximal(space: Space, cubes: list[int], budget: Budget) -> list[int]:
    """The cubes that no other holds."""
    index = CubeIndex(space)
    for cube in sorted(dict.fromkeys(cubes), key=int.bit_count, reverse=True):
        budget.spend(10 + index.search_steps)
        if not index.around(cube):
            index.add(cube)
    return index.cubes


def _with_consensus(space: Space, cover: list[int], place: int, budget: Budget) -> list[int]:
    """The cover with every consensus on one attribute: the union there, the overlap elsewhere."""
    field = space.fields[place]
    index, seen = CubeIndex(space), set(cover)
    pending = sorted(cover, key=int.bit_count)
    fresh: list[int] = []
    while pending or fresh:
        if not pending:
            pending, fresh = sorted(fresh, key=int.bit_count), []
        cube = pending.pop()
        budget.spend(5 + index.search_steps)
        if index.around(cube):
            continue
        budget.spend(20 + 2 * index.search_steps)
        index.remove(index.within(cube))
        mine, partners = cube & field, 0
        for theirs, cubes in index.filed[place].items():
            if mine != mine | theirs != theirs:
                partners |= cubes
        if partners:
            for other in index.listed(partners & index.meeting(cube | field)):
                budget.spend(3)
                if (consensus := cube & other | (cube | other) & field) not in seen:
                    seen.add(consensus)
                    fresh.append(consensus)
        index.add(cube)
    return index.listed(index.present)
