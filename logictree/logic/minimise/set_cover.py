"""Cheapest set covers. A row of the covering table is the bits of the columns that cover it.

Reductions, bound and branching follow Coudert, "On solving covering problems" (1996).
"""

import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from logictree.logic.minimise.local_search import searched_cover
from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget, OutOfBudgetError


class Choice(NamedTuple):
    columns: int
    bound: int
    """No cover costs less than this."""


def price(columns: int, costs: Sequence[int]) -> int:
    return sum(costs[column] for column in set_bits(columns))


def good_cover(rows: list[int], costs: Sequence[int], start: int, budget: Budget) -> Choice:
    """A cover that is usually the cheapest. `start` is a cover of some of the rows, or 0."""
    chosen, core = _reduced_table(rows, costs, budget)
    bound, parts = price(chosen, costs), _unconnected_parts(core)
    for part in parts:
        least = _lower_bound(part, costs)[0]
        as_before = price(start, costs) - price(chosen, costs) if part is parts[-1] else 0
        chosen |= searched_cover(part, costs, start, max(least, as_before), budget)
        bound += least
    return Choice(chosen, bound)


def cheapest_cover(rows: list[int], costs: Sequence[int], start: int, budget: Budget) -> Choice:
    """The cheapest cover, unless the budget runs out: its bound then falls short of its price."""
    chosen, core = _reduced_table(rows, costs, budget)
    bound = price(chosen, costs)
    for part in _unconnected_parts(core):
        least = _lower_bound(part, costs)[0]
        best = searched_cover(part, costs, start, least, budget)
        with suppress(OutOfBudgetError):
            best = _branch_and_bound(part, costs, best, budget.share(0.7))
            least = price(best, costs)
        chosen, bound = chosen | best, bound + least
    return Choice(chosen, bound)


def _branch_and_bound(rows: list[int], costs: Sequence[int], best: int, budget: Budget) -> int:
    """The cheapest cover, by branch and bound from a known one."""
    pending, ceiling = [(0, rows)], price(best, costs)
    while pending:
        chosen, rows = pending.pop()
        forced, rows = _reduced_table(rows, costs, budget)
        chosen |= forced
        least, reduced_costs = _lower_bound(rows, costs)
        slack = ceiling - price(chosen, costs) - least
        if slack <= 0:
            continue
        if not rows:
            best, ceiling = chosen, price(chosen, costs)
            continue
        if hopeless := sum(1 << column for column, rest in reduced_costs.items() if rest >= slack):
            rows = [row & ~hopeless for row in rows]
            if all(rows):
                pending.append((chosen, rows))
            continue
        column = _most_wanted(rows)
        pending.append((chosen, [row & ~column for row in rows]))
        pending.append((chosen | column, [row for row in rows if not row & column]))
    return best


def _most_wanted(rows: list[int]) -> int:
    """The bit of the column to branch on: the one in most rows, short rows counting for more."""
    wanted: dict[int, float] = defaultdict(float)
    for row in rows:
        for column in set_bits(row):
            wanted[column] += 1 / (row.bit_count() - 1)
    return 1 << max(wanted, key=wanted.__getitem__)


def _lower_bound(rows: list[int], costs: Sequence[int]) -> tuple[int, dict[int, int]]:
    """A lower bound on the price, and how much each column would add to it (dual ascent)."""
    members = [list(set_bits(row)) for row in rows]
    rest = {column: costs[column] for columns in members for column in columns}
    least = 0
    for columns in [*_independent_rows(members), *sorted(members, key=len)]:
        if dual := min(map(rest.__getitem__, columns)):
            least += dual
            for column in columns:
                rest[column] -= dual
    return least, rest


def _independent_rows(members: list[list[int]]) -> Iterator[list[int]]:
    """Rows that share no column, chosen greedily so that they are many."""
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


def _reduced_table(rows: list[int], costs: Sequence[int], budget: Budget) -> tuple[int, list[int]]:
    """The columns that must be chosen, and the rows and columns that still leave a choice."""
    chosen, before = 0, None
    while rows != before:
        before = rows
        budget.spend(10 + 3 * sum(row.bit_count() + 3 for row in rows))
        for row in rows:
            if row.bit_count() == 1:
                chosen |= row
        rows = _undominated_rows([row for row in rows if not row & chosen])
        dominated = _dominated_columns(rows, costs)
        rows = [row & ~dominated for row in rows]
    return chosen, rows


def _undominated_rows(rows: list[int]) -> list[int]:
    """The rows that hold no other."""
    by_first_column: dict[int, list[int]] = defaultdict(list)
    firsts, kept = 0, []
    for row in sorted(rows, key=int.bit_count):
        rivals = (rival for first in set_bits(row & firsts) for rival in by_first_column[first])
        if not any(rival & row == rival for rival in rivals):
            kept.append(row)
            firsts |= row & -row
            by_first_column[next(set_bits(row))].append(row)
    return kept


def _dominated_columns(rows: list[int], costs: Sequence[int]) -> int:
    """The columns for which another, no dearer, covers all the same rows."""
    rivals: dict[int, int] = {}
    for row in rows:
        for column in set_bits(row):
            rivals[column] = rivals.get(column, row) & row
    dominated = 0
    for column in sorted(rivals, reverse=True):
        others = rivals[column] & ~dominated ^ 1 << column
        if any(costs[other] <= costs[column] for other in set_bits(others)):
            dominated |= 1 << column
    return dominated


def _unconnected_parts(rows: list[int]) -> list[list[int]]:
    """Groups of rows that share no column, smallest first."""
    groups: dict[int, list[int]] = {}
    for row in rows:
        columns, joined = row, [row]
        for touched in [each for each in groups if each & row]:
            columns, joined = columns | touched, groups.pop(touched) + joined
        groups[columns] = joined
    return sorted(groups.values(), key=len)
