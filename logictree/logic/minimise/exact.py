"""The shortest cover: the cheapest choice among all primes (Quine and McCluskey).

The covering table has a column for each prime and a row for each minterm. Unless minterms are few,
they are not enumerated. Some stand for the rest, and any that a choice leaves uncovered join them,
so the last choice is both a cover and as cheap as any can be.
"""

import math
import random
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from logictree.logic.core.index import CubeIndex
from logictree.logic.minimise.complement import complement
from logictree.logic.minimise.espresso import cost
from logictree.logic.minimise.on_set import OnSet
from logictree.logic.minimise.primes import all_primes
from logictree.logic.minimise.set_cover import cheapest_cover, good_cover, price
from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget, OutOfBudgetError

_FEW_MINTERMS = 2048
_GAPS_PER_CUBE = 4
_MINTERMS_SAMPLED_PER_TERM = 50


class BoundedCover(NamedTuple):
    """A cover, which is proven shortest if its cost meets the lower bound."""

    cover: list[int]
    lower_bound: tuple[int, int] = (0, 0)
    """No cover has fewer terms than this or, with as many, fewer conditions."""


def shortest_cover(on_set: OnSet, cover: list[int], budget: Budget) -> BoundedCover:
    """A cover no longer than the one given, and the shortest if the budget allows."""
    found, space, dont_cares = BoundedCover(cover), on_set.space, on_set.dont_cares
    with suppress(OutOfBudgetError):
        primes = all_primes(space, cover + dont_cares, budget.share(0.7))
        index = CubeIndex(
            space, sorted(primes, key=lambda cube: (space.cost(cube), -cube.bit_count()))
        )
        # One more term outweighs all the conditions that a cover can have.
        term = len(space.fields) * len(cover) + 1
        costs = [term + conditions for conditions in space.costs(index.cubes)]
        rows = dict.fromkeys(_uncovered_rows(index, 0, cover, dont_cares, budget))
        if math.prod(field.bit_count() for field in space.fields) <= _FEW_MINTERMS:
            rows.update(dict.fromkeys(_all_table_rows(index, dont_cares)))
        chosen = 0
        for solve in (good_cover, cheapest_cover):
            while True:
                chosen, bound = solve(list(rows), costs, chosen, budget)
                found = BoundedCover(found.cover, max(found.lower_bound, divmod(bound, term)))
                if found.lower_bound == cost(space, found.cover):
                    return found
                if not (uncovered := _uncovered_rows(index, chosen, cover, dont_cares, budget)):
                    break
                rows.update(dict.fromkeys(uncovered))
            if cost(space, index.listed(chosen)) < cost(space, found.cover):
                found = BoundedCover(index.listed(chosen), found.lower_bound)
            if price(chosen, costs) == bound:
                break
    return found


def _all_table_rows(primes: CubeIndex, dont_cares: list[int]) -> list[int]:
    """A row of the covering table for every minterm: the bits of the primes that hold it."""
    cubes = CubeIndex(primes.space, primes.cubes + dont_cares)
    rows = [cubes.present]
    for place, field in enumerate(primes.space.fields):
        blocked = [cubes.apart(place, 1 << cell) for cell in set_bits(field)]
        rows = [left for row in rows for each in blocked if (left := row & ~each)]
    return [row for row in rows if row <= primes.present]


def _uncovered_rows(
    primes: CubeIndex, chosen: int, cover: list[int], dont_cares: list[int], budget: Budget
) -> list[int]:
    """The table's rows for some minterms that the chosen primes leave uncovered."""
    rows = []
    for cube in cover:
        covering = primes.listed(primes.meeting(cube) & chosen) + dont_cares
        gaps = islice(complement(primes.space, cube, covering, budget), _GAPS_PER_CUBE)
        rows += [_table_row(primes, gap, budget) for gap in gaps]
    return rows


def _table_row(primes: CubeIndex, cube: int, budget: Budget) -> int:
    """The primes that hold one minterm of a cube, chosen so that they are few."""
    holding = primes.meeting(cube)
    budget.spend(10 + 4 * cube.bit_count())
    for place, field in enumerate(primes.space.fields):
        options = (holding & ~primes.apart(place, 1 << cell) for cell in set_bits(cube & field))
        holding = min(options, key=int.bit_count)
    return holding


def needs_more_terms(on_set: OnSet, terms: int, budget: Budget) -> bool:
    """Whether every cover is proven to need over `terms` cubes, by minterms that share no prime."""
    rng = random.Random(0)
    independent: list[int] = []
    with suppress(OutOfBudgetError):
        for piece in islice(on_set.pieces(budget), _MINTERMS_SAMPLED_PER_TERM * (terms + 1)):
            budget.spend(5 * piece.bit_count())
            cells = (list(set_bits(piece & field)) for field in on_set.space.fields)
            row = sum(1 << rng.choice(options) for options in cells)
            if not any(on_set.holds(row | other, budget) for other in independent):
                independent.append(row)
                if len(independent) > terms:
                    return True
    return False
