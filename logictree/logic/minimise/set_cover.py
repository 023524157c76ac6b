"""Cheapest set covers. A *demand* is a set of columns, as bits, of which one must be chosen.

Reductions, bound and branching follow Coudert, "On solving covering problems" (1996).
"""

import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from logictree.logic.budget import Budget, OutOfBudgetError
from logictree.logic.minimise.local_search import searched_cover
from logictree.model.condition import set_bits


class Choice(NamedTuple):
    columns: int
    bound: int
    """No cover costs less than this."""


def price(columns: int, costs: Sequence[int]) -> int:
    return sum(costs[column] for column in set_bits(columns))


def good_cover(demands: list[int], costs: Sequence[int], start: int, budget: Budget) -> Choice:
    """A cover that is usually the cheapest. `start` is the like for some of the demands, or 0."""
    chosen, core = _reduced(demands, costs, budget)
    bound, parts = price(chosen, costs), _unconnected(core)
    for part in parts:
        least = _bound(part, costs)[0]
        as_before = price(start, costs) - price(chosen, costs) if part is parts[-1] else 0
        chosen |= searched_cover(part, costs, start, max(least, as_before), budget)
        bound += least
    return Choice(chosen, bound)


def cheapest_cover(demands: list[int], costs: Sequence[int], start: int, budget: Budget) -> Choice:
    """The cheapest cover, unless the budget runs out: its bound then falls short of its price."""
    chosen, core = _reduced(demands, costs, budget)
    bound = price(chosen, costs)
    for part in _unconnected(core):
        least = _bound(part, costs)[0]
        best = searched_cover(part, costs, start, least, budget)
        with suppress(OutOfBudgetError):
            best = _branched(part, costs, best, budget.share(0.7))
            least = price(best, costs)
        chosen, bound = chosen | best, bound + least
    return Choice(chosen, bound)


def _branched(demands: list[int], costs: Sequence[int], best: int, budget: Budget) -> int:
    """The cheapest cover, by branch and bound from a known one."""
    pending, ceiling = [(0, demands)], price(best, costs)
    while pending:
        chosen, demands = pending.pop()
        forced, demands = _reduced(demands, costs, budget)
        chosen |= forced
        least, levies = _bound(demands, costs)
        slack = ceiling - price(chosen, costs) - least
        if slack <= 0:
            continue
        if not demands:
            best, ceiling = chosen, price(chosen, costs)
            continue
        if hopeless := sum(1 << column for column, rest in levies.items() if rest >= slack):
            demands = [demand & ~hopeless for demand in demands]
            pending += [(chosen, demands)] * all(demands)
            continue
        column = _most_wanted(demands)
        pending.append((chosen, [demand & ~column for demand in demands]))
        pending.append((chosen | column, [demand for demand in demands if not demand & column]))
    return best


def _most_wanted(demands: list[int]) -> int:
    wanted: dict[int, float] = defaultdict(float)
    for demand in demands:
        for column in set_bits(demand):
            wanted[column] += 1 / (demand.bit_count() - 1)
    return 1 << max(wanted, key=wanted.__getitem__)


def _bound(demands: list[int], costs: Sequence[int]) -> tuple[int, dict[int, int]]:
    """A least price, and how much choosing each column would add to it (dual ascent)."""
    members = [list(set_bits(demand)) for demand in demands]
    rest = {column: costs[column] for columns in members for column in columns}
    least = 0
    for columns in [*_loners(members), *sorted(members, key=len)]:
        if levy := min(map(rest.__getitem__, columns)):
            least += levy
            for column in columns:
                rest[column] -= levy
    return least, rest


def _loners(members: list[list[int]]) -> Iterator[list[int]]:
    """Many demands that share no column: each time, the one that rules out fewest others."""
    meets: dict[int, int] = defaultdict(int)
    for number, columns in enumerate(members):
        for column in columns:
            meets[column] |= 1 << number
    near = {
        number: reduce(operator.or_, map(meets.__getitem__, columns))
        for number, columns in enumerate(members)
    }
    while near:
        number = min(near, key=lambda each: near[each].bit_count())
        yield members[number]
        gone = near[number]
        near = {each: theirs & ~gone for each, theirs in near.items() if not gone >> each & 1}


def _reduced(demands: list[int], costs: Sequence[int], budget: Budget) -> tuple[int, list[int]]:
    """The columns that must be chosen, and the demands and columns that still leave a choice."""
    chosen, before = 0, None
    while demands != before:
        before = demands
        budget.spend(10 + 3 * sum(demand.bit_count() + 3 for demand in demands))
        for demand in demands:
            if demand.bit_count() == 1:
                chosen |= demand
        demands = _strictest([demand for demand in demands if not demand & chosen])
        outdone = _outdone(demands, costs)
        demands = [demand & ~outdone for demand in demands]
    return chosen, demands


def _strictest(demands: list[int]) -> list[int]:
    """The demands that hold no other."""
    by_first_column: dict[int, list[int]] = defaultdict(list)
    firsts, kept = 0, []
    for demand in sorted(demands, key=int.bit_count):
        rivals = (rival for first in set_bits(demand & firsts) for rival in by_first_column[first])
        if not any(rival & demand == rival for rival in rivals):
            kept.append(demand)
            firsts |= demand & -demand
            by_first_column[next(set_bits(demand))].append(demand)
    return kept


def _outdone(demands: list[int], costs: Sequence[int]) -> int:
    """The columns for which another, no dearer, meets all the same demands."""
    rivals: dict[int, int] = {}
    for demand in demands:
        for column in set_bits(demand):
            rivals[column] = rivals.get(column, demand) & demand
    outdone = 0
    for column in sorted(rivals, reverse=True):
        others = rivals[column] & ~outdone ^ 1 << column
        if any(costs[other] <= costs[column] for other in set_bits(others)):
            outdone |= 1 << column
    return outdone


def _unconnected(demands: list[int]) -> list[list[int]]:
    """Groups of demands that share no column, smallest first."""
    groups: dict[int, list[int]] = {}
    for demand in demands:
        columns, joined = demand, [demand]
        for touched in [each for each in groups if each & demand]:
            columns, joined = columns | touched, groups.pop(touched) + joined
        groups[columns] = joined
    return sorted(groups.values(), key=len)
