"""The smallest subset that suffices, by implicit hitting sets.

Whatever is left out of a largest insufficient subset is a *correction set*: a sufficient subset
needs one of its members. A smallest subset that meets the known ones either suffices, and is then
the answer, or grows into another. Subsets are bit masks.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import or_

from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget, OutOfBudgetError


def smallest_subset(
    members: int,
    suffices: Callable[[int], bool],
    budget: Budget,
    corrections: Iterable[int] = (),
    alike: Sequence[int] = (),
) -> tuple[int, bool]:
    """A subset with no needless member, and whether it is proven the smallest in time.

    All the members together must suffice, and adding members must never spoil a subset. Of each
    group in `alike` it matters only how many are chosen, so its first members are taken.
    """

    def correction(insufficient: int) -> int:
        left_out = members ^ insufficient
        for group in alike:
            bits, taken = [*set_bits(group)], (insufficient & group).bit_count()
            left_out = left_out & ~group | sum(1 << bit for bit in bits[taken : taken + 1])
        return left_out

    def with_earlier(chosen: int) -> int:
        return reduce(
            or_, (each & (1 << (chosen & each).bit_length()) - 1 for each in alike), chosen
        )

    best = members ^ _grown_subset(0, members, lambda dropped: suffices(members ^ dropped))
    known, least = sorted(set(corrections), key=int.bit_count), 0
    try:
        while (
            chosen := _hitting_set(known, least, best.bit_count(), with_earlier, budget)
        ) is not None:
            if suffices(chosen):
                return chosen, True
            least = chosen.bit_count()
            # Correction sets that share no member are cheap to find, and each raises the bound.
            while not suffices(chosen):
                budget.check()
                known.append(
                    correction(_grown_subset(chosen, members, lambda more: not suffices(more)))
                )
                chosen = with_earlier(chosen | known[-1])
    except OutOfBudgetError:
        return best, False
    return best, True


def _grown_subset(chosen: int, members: int, allowed: Callable[[int], bool]) -> int:
    """`chosen` with as many more members as stay allowed, tried half at a time."""
    pending = [list(set_bits(members ^ chosen))]
    while pending:
        batch = pending.pop()
        if allowed(trial := chosen | sum(1 << member for member in batch)):
            chosen = trial
        elif len(batch) > 1:
            pending += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
    return chosen


def _hitting_set(
    sets: list[int], least: int, beat: int, closed: Callable[[int], int], budget: Budget
) -> int | None:
    """A smallest set that meets all the sets, if it has under `beat` members.

    It is known to have `least` or more. `closed` adds the members that those chosen bring along.
    """
    best, pending = None, [(0, sets)]
    while pending and beat > least:
        budget.check()
        chosen, unmet = pending.pop()
        chosen = closed(reduce(or_, [each for each in unmet if each.bit_count() == 1], chosen))
        unmet = sorted([each for each in unmet if not each & chosen], key=int.bit_count)
        if chosen.bit_count() + _count_disjoint(unmet) >= beat:
            continue
        if not unmet:
            best, beat = chosen, chosen.bit_count()
            continue
        bits = [1 << member for member in set_bits(unmet[0])]
        bit = max(bits, key=lambda bit: len([each for each in unmet if each & bit]))
        pending += [(chosen, [each & ~bit for each in unmet]), (chosen | bit, unmet)]
    return best


def _count_disjoint(sets: list[int]) -> int:
    count = taken = 0
    for each in sets:
        if not each & taken:
            count, taken = count + 1, taken | each
    return count
