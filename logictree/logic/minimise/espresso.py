"""Good covers of any size, by the loop of Espresso (Brayton and others, 1984).

The loop reduces each cube, expands it into a prime, and drops the redundant ones. Each step keeps
the cover correct, and a round that the budget cuts short is given up, so no cube is ever redundant.
"""

import random
from collections.abc import Iterator
from contextlib import suppress

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.covering import is_covered_by
from logictree.logic.core.index import CubeIndex
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.logic.minimise.complement import supercube_of_complement
from logictree.logic.minimise.on_set import OnSet
from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget, OutOfBudgetError

_NEIGHBOURS_TRIED = 30
_FRUITLESS_ROUNDS = 3
# The rest of a first cover's budget is for dropping what the primes have made redundant.
_SHARE_FOR_EXPANDING, _SECONDS_TO_TEST_A_CUBE = 0.75, 3e-4


def cost(space: Space, cover: list[int]) -> tuple[int, int]:
    """A cover's number of terms and its number of conditions, which compare in that order."""
    return len(cover), sum(space.costs(cover))


def first_cover(on_set: OnSet, budget: Budget) -> tuple[list[int], bool]:
    """A cover with no redundant cube, and whether the budget let every cube become a prime.

    It raises OutOfBudgetError only if the ON-set's own cubes may overlap.
    """
    cubes = sorted(on_set.cubes or (), key=on_set.space.cost)
    if len(cubes) == 1 and not on_set.dont_cares:
        return cubes, True
    unexpanded = cubes if on_set.is_disjoint else irredundant(on_set, cubes, budget)
    reserve = len(cubes) * _SECONDS_TO_TEST_A_CUBE
    if not budget.is_spent and budget.seconds_left > reserve:
        share = budget.share(_SHARE_FOR_EXPANDING)
        share.reserve(max(reserve, (1 - _SHARE_FOR_EXPANDING) * budget.seconds_left))
        primes = _expanded_to_primes(on_set, cubes, share, None)
        with suppress(OutOfBudgetError):
            cover = unexpanded if primes == cubes else irredundant(on_set, primes, budget)
            return cover, not share.stopped_by
    return unexpanded, False


def refined(on_set: OnSet, cover: list[int], budget: Budget) -> list[int]:
    """The best cover found by reducing the cubes and expanding them in other directions."""
    space, rng = on_set.space, random.Random(0)
    best, fruitless = cover, 0
    with suppress(OutOfBudgetError):
        while fruitless < _FRUITLESS_ROUNDS and not budget.is_spent:
            cubes = rng.sample(best, len(best))
            for number, reduced in reductions(on_set, cubes, budget):
                cubes[number] = reduced
            cubes = [cube for cube in cubes if cube]
            budget.check()
            cover = irredundant(on_set, _expanded_to_primes(on_set, cubes, budget, rng), budget)
            if budget.is_spent:
                break
            fruitless = 0 if cost(space, cover) < cost(space, best) else fruitless + 1
            best = min(cover, best, key=lambda cubes: cost(space, cubes))
    return best


def irredundant(on_set: OnSet, cover: list[int], budget: Budget) -> list[int]:
    """The cover without the cubes that the others cover. The longest are dropped first."""
    if len(cover) < 2:
        return cover
    budget.check()
    space, solver = on_set.space, Solver(Circuit(on_set.space), budget)
    index = CubeIndex(space, sorted(cover, key=space.cost, reverse=True) + on_set.dont_cares)
    for number, cube in enumerate(index.cubes[: len(cover)]):
        if is_covered_by(index, cube, index.present ^ 1 << number, solver):
            index.remove(1 << number)
    return index.listed(index.present & (1 << len(cover)) - 1)


def reductions(on_set: OnSet, cover: list[int], budget: Budget) -> Iterator[tuple[int, int]]:
    """Each cube's number, and the least cube around the rows that it alone covers.

    The caller may narrow that cube in `cover` before asking for the next. It ends with the budget.
    """
    space, index = on_set.space, CubeIndex(on_set.space, cover)
    for number, cube in enumerate(index.cubes):
        if budget.is_spent:
            return
        reduced = cube
        with suppress(OutOfBudgetError):
            budget.spend(5 + 3 * space.cost(cube))
            others = [cover[other] for other in set_bits(index.meeting(cube) & ~(1 << number))]
            reduced = supercube_of_complement(
                space, cube, others + on_set.dont_cares, budget.share(0.05)
            )
        yield number, reduced


def _expanded_to_primes(
    on_set: OnSet, cubes: list[int], budget: Budget, rng: random.Random | None
) -> list[int]:
    """The cubes expanded into primes, leaving out any that an earlier prime contains."""
    waiting, primes = CubeIndex(on_set.space, cubes), list[int]()
    for number, cube in enumerate(cubes):
        if waiting.present >> number & 1:
            if budget.stopped_by:
                return primes + waiting.listed(waiting.present)
            waiting.remove(1 << number)
            with suppress(OutOfBudgetError):
                overexpanded = on_set.widened(cube, budget, each_alone=True)
                if rng or overexpanded != cube:  # A first cover's cubes are often prime already.
                    cube = _merged_with_neighbours(
                        on_set, cube, waiting.listed(waiting.within(overexpanded)), budget
                    )
                    cube = _expanded_to_prime(on_set, cube, waiting, budget, rng)
                waiting.remove(waiting.within(cube))
            primes.append(cube)
    return primes


def _merged_with_neighbours(on_set: OnSet, cube: int, neighbours: list[int], budget: Budget) -> int:
    """A cube grown around as many of its neighbours as fit, cheapest first."""
    budget.spend(3 * len(neighbours))
    neighbours.sort(key=lambda other: (other & ~cube).bit_count())
    misses = 0
    for other in neighbours:
        if on_set.holds(cube | other, budget):
            cube |= other
        elif (misses := misses + 1) > _NEIGHBOURS_TRIED:
            break
    return cube


def _expanded_to_prime(
    on_set: OnSet, cube: int, waiting: CubeIndex, budget: Budget, rng: random.Random | None
) -> int:
    """A cube without its needless conditions, and with the rest as wide as they can be."""
    space = on_set.space
    order = [place for place, _ in space.literals(cube)]
    orders = [order, order[::-1], *([rng.sample(order, len(order))] if rng else [])]
    options = dict.fromkeys(on_set.loosened(cube, each, budget) for each in reversed(orders))
    cube = min(options, key=lambda each: (space.cost(each), -waiting.meeting(each).bit_count()))
    return on_set.widened(cube, budget)
