"""Good covers of any size, by the loop of Espresso (Brayton and others, 1984).

The loop reduces each cube, expands it into a prime, and drops the redundant ones. Each step keeps
the cover correct, and leaves a cube as it is when the budget for it runs out.
"""

import random
from collections.abc import Iterator
from contextlib import suppress

from logictree.logic.core.budget import Budget, OutOfBudgetError
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.index import CubeIndex
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space
from logictree.logic.minimise.complement import is_covered, supercube_of_complement
from logictree.logic.minimise.on_set import OnSet
from logictree.model.condition import set_bits

_NEIGHBOURS_TRIED = 30
_FRUITLESS_ROUNDS = 3
_SHORT_SEARCH = 3000


def cost(space: Space, cover: list[int]) -> tuple[int, int]:
    """A cover's number of terms and its number of conditions, which compare in that order."""
    return len(cover), sum(space.costs(cover))


def first_cover(on_set: OnSet, budget: Budget) -> list[int]:
    """A cover of prime cubes, none of them redundant."""
    cubes = sorted(on_set.cubes or (), key=on_set.space.cost)
    return irredundant(on_set, _expanded(on_set, cubes, budget, None), budget)


def refined(on_set: OnSet, cover: list[int], budget: Budget) -> list[int]:
    """The best cover found by reducing the cubes and expanding them in other directions."""
    space, rng = on_set.space, random.Random(0)
    best, fruitless = cover, 0
    while fruitless < _FRUITLESS_ROUNDS and not budget.is_spent:
        cubes = _reduced(on_set, rng.sample(best, len(best)), budget)
        cover = irredundant(on_set, _expanded(on_set, cubes, budget, rng), budget)
        if budget.is_spent:
            break
        fruitless = 0 if cost(space, cover) < cost(space, best) else fruitless + 1
        best = min(cover, best, key=lambda cubes: cost(space, cubes))
    return best


def irredundant(on_set: OnSet, cover: list[int], budget: Budget) -> list[int]:
    """The cover without the cubes that the others cover. The longest are dropped first."""
    space = on_set.space
    index = CubeIndex(space, sorted(cover, key=space.cost, reverse=True))
    for number, cube in enumerate(index.cubes):
        with suppress(OutOfBudgetError):
            budget.spend(5 + 3 * space.cost(cube))
            others = index.listed(index.meeting(cube) & ~(1 << number))
            if is_covered(space, cube, others + on_set.dont_cares, budget.share(0.1)):
                index.remove(1 << number)
    return index.listed(index.present)


def proven_irredundant(on_set: OnSet, cover: list[int], budget: Budget) -> list[int]:
    """`irredundant` in the cover's order, with SAT for cubes that a short search leaves open."""
    space, circuit = on_set.space, Circuit(on_set.space)
    index, solver = CubeIndex(space, cover + on_set.dont_cares), Solver(circuit, budget)
    with suppress(OutOfBudgetError):
        for number in sorted(range(len(cover)), key=lambda at: -space.cost(cover[at])):
            cube = cover[number]
            others = index.listed(index.meeting(cube) & ~(1 << number))
            try:
                is_needed = not is_covered(space, cube, others, Budget(steps=_SHORT_SEARCH))
            except OutOfBudgetError:
                outside = (-circuit.cube(other) for other in others)
                is_needed = solver.possible([*circuit.tests(cube), *outside])
            if not is_needed:
                index.remove(1 << number)
    return index.listed(index.present & (1 << len(cover)) - 1)


def reductions(on_set: OnSet, cover: list[int], budget: Budget) -> Iterator[tuple[int, int]]:
    """Each cube's number, and the least cube around the rows that it alone covers.

    The caller may narrow that cube in `cover` before asking for the next.
    """
    space, index = on_set.space, CubeIndex(on_set.space, cover)
    for number, cube in enumerate(index.cubes):
        reduced = cube
        with suppress(OutOfBudgetError):
            budget.spend(5 + 3 * space.cost(cube))
            others = [cover[other] for other in set_bits(index.meeting(cube) & ~(1 << number))]
            reduced = supercube_of_complement(
                space, cube, others + on_set.dont_cares, budget.share(0.05)
            )
        yield number, reduced


def _reduced(on_set: OnSet, cover: list[int], budget: Budget) -> list[int]:
    for number, reduced in reductions(on_set, cover, budget):
        cover[number] = reduced
    return [cube for cube in cover if cube]


def _expanded(
    on_set: OnSet, cubes: list[int], budget: Budget, rng: random.Random | None
) -> list[int]:
    """Each cube expanded into a prime, unless an earlier prime contains it."""
    waiting = CubeIndex(on_set.space, cubes)
    primes = []
    for number, cube in enumerate(cubes):
        if waiting.present >> number & 1:
            waiting.remove(1 << number)
            with suppress(OutOfBudgetError):
                overexpanded = on_set.widened(cube, budget, each_alone=True)
                if rng or overexpanded != cube:  # A first cover's cubes are often prime already.
                    cube = _merged(
                        on_set, cube, waiting.listed(waiting.within(overexpanded)), budget
                    )
                    cube = _prime(on_set, cube, waiting, budget, rng)
                waiting.remove(waiting.within(cube))
            primes.append(cube)
    return primes


def _merged(on_set: OnSet, cube: int, neighbours: list[int], budget: Budget) -> int:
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


def _prime(
    on_set: OnSet, cube: int, waiting: CubeIndex, budget: Budget, rng: random.Random | None
) -> int:
    """A cube without its needless conditions, and with the rest as wide as they can be."""
    space = on_set.space
    order = [place for place, _ in space.literals(cube)]
    orders = [order, order[::-1], *([rng.sample(order, len(order))] if rng else [])]
    options = dict.fromkeys(on_set.loosened(cube, each, budget) for each in reversed(orders))
    cube = min(options, key=lambda each: (space.cost(each), -waiting.meeting(each).bit_count()))
    return on_set.widened(cube, budget)
