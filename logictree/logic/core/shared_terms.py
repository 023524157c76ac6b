"""The terms that two models have in common, as two versions of a long list mostly do."""

from bisect import bisect_left
from collections import defaultdict

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.compiled import Compiled


def shared_terms(first: Compiled, second: Compiled, circuit: Circuit) -> list[tuple[int, int]]:
    """Pairs of equal terms, one of each model, that have the same precedence in both.

    Where the models differ, one of them decides by some other term, or both by their `else`.
    """
    theirs: defaultdict[object, list[int]] = defaultdict(list)
    for number, (cube, rest, answer, _, _) in reversed(list(enumerate(second.terms))):
        theirs[cube, answer, *map(circuit.formula, rest)].append(number)
    by_tiers: defaultdict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    for number, (cube, rest, answer, tier, _) in enumerate(first.terms):
        if twins := theirs.get((cube, answer, *map(circuit.formula, rest))):
            twin = twins.pop()
            by_tiers[tier, second.terms[twin].tier].append((number, twin))
    # Each tier goes with just one of the other model: that with which it shares most.
    partners, taken = dict[int, int](), set[int]()
    for own, other in sorted(by_tiers, key=lambda tiers: -len(by_tiers[tiers])):
        if own not in partners and other not in taken:
            partners[own] = other
            taken.add(other)
    return [pair for tiers in _longest_rising(sorted(partners.items())) for pair in by_tiers[tiers]]


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """A longest subsequence whose second members rise, by patience sorting."""
    ends: list[int] = []
    lengths = []
    for _, value in pairs:
        lengths.append(length := bisect_left(ends, value))
        ends[length : length + 1] = [value]
    found: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - 1 - len(found):
            found.append(pair)
    return found[::-1]
