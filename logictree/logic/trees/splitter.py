"""Choosing the test that settles most of what is left of the rules."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from math import prod

from logictree.logic.core.circuit import Circuit
from logictree.logic.core.space import Space
from logictree.logic.core.tiers import Tiers
from logictree.model.condition import set_bits
from logictree.runtime.budget import Budget

_ATTRIBUTES_TRIED = 4
_TESTS_TRIED = 8
_NEGLIGIBLE, _LEAST_WEIGHT = 1e-9, 1e-18
# Keeps a long conjunction's chance from rounding to nothing.
_RAREST = 1e-12
# A literal that fails settles its whole conjunction; one that passes only shortens it.
_WORTH_OF_PASSING = 0.25


class Splitter:
    def __init__(self, circuit: Circuit, budget: Budget) -> None:
        self._circuit, self._budget = circuit, budget
        self._chance: dict[int, float] = {}
        """How often each node is true if every test is the toss of a coin."""
        self._tests: dict[int, tuple[int, int]] = {}
        """The place and the literal of each node that is a single test."""

    def best_test(self, tiers: Tiers, region: int) -> tuple[int, int]:
        """The best test to ask next: an attribute's place, and the literal of one branch."""
        space, weights = self._circuit.space, self._literal_weights(tiers)
        totals = {place: sum(literals.values()) for place, literals in weights.items()}
        best, choice = (0.0, 0.0), (0, 0)
        for place in heapq.nlargest(_ATTRIBUTES_TRIED, sorted(totals), key=totals.__getitem__):
            if totals[place] * (1 + _WORTH_OF_PASSING) < best[0]:
                break
            possible = region & space.fields[place]
            for side in dict.fromkeys(_tests(space, place, weights[place], possible)):
                self._budget.spend(5 + len(weights[place]))
                if (worth := _worth(weights[place], side, possible ^ side)) > best:
                    best, choice = worth, (place, side)
        return choice

    def _chances(self) -> dict[int, float]:
        chance, gates = self._chance, self._circuit.gates
        for node in range(len(chance) // 2 + 1, len(gates)):
            kind, inputs, place, literal, opposite = gates[node]
            if literal:
                self._tests[node], self._tests[-node] = (place, literal), (place, opposite)
            true = max(prod(map(chance.__getitem__, inputs)), _RAREST) if kind == "and" else 0.5
            chance[node], chance[-node] = true, max(1 - true, _RAREST)
        return chance

    def _literal_weights(self, tiers: Tiers) -> dict[int, dict[int, float]]:
        """For each attribute and literal, how likely it is that the outcome hangs on it.

        On a DNF or a CNF this is the weighting of Jeroslow and Wang (1990).
        """
        chance, gates, tests = self._chances(), self._circuit.gates, self._tests
        level: dict[int, float] = defaultdict(float)
        undecided, steps = 1.0, 0
        for tier in tiers.each_tier():
            for node, _, _ in tier:
                level[node] += undecided
            undecided *= 1 - max([chance[node] for node, _, _ in tier])
            if undecided < _NEGLIGIBLE:
                break
        by_test: dict[int, float] = defaultdict(float)
        # A level at a time, so that a gate is not visited once for each path to it.
        while level:
            above, level = level, defaultdict(float)
            for node, weight in above.items():
                kind, inputs, _, _, _ = gates[gate := abs(node)]
                steps += 3 + len(inputs)
                if kind == "test":
                    by_test[node] += weight
                elif kind == "score":
                    # Taking a score's terms in turn leaves few distinct remainders to grow.
                    level[inputs[0]] += weight
                elif weight > _NEGLIGIBLE or not by_test:
                    # An input of a conjunction matters where all the others hold.
                    share = weight if kind == "xor" else weight * chance[gate] * 2
                    for each in inputs:
                        if each in tests:
                            by_test[each] += share
                        else:
                            inner = weight if kind == "xor" else share / 2 / chance[each]
                            level[each] += inner if inner > _LEAST_WEIGHT else _LEAST_WEIGHT
        self._budget.spend(steps + 8 * len(by_test))
        weights: dict[int, dict[int, float]] = defaultdict(dict)
        for node, weight in by_test.items():
            place, literal = tests[node]
            weights[place][literal] = weight
        return weights


def _worth(weights: dict[int, float], one: int, other: int) -> tuple[float, float]:
    """A test's score: the weight of the literals that it settles, then that on its lighter side."""
    first = second = 0.0
    for literal, weight in weights.items():
        if not literal & one:
            first += weight
        elif literal & one == one:
            first += weight * _WORTH_OF_PASSING
        if not literal & other:
            second += weight
        elif literal & other == other:
            second += weight * _WORTH_OF_PASSING
    return first + second, min(first, second)


def _tests(space: Space, place: int, weights: dict[int, float], possible: int) -> Iterator[int]:
    """The tests worth scoring: the weightiest literals and thresholds, and one that halves."""
    yield from heapq.nlargest(_TESTS_TRIED, weights, key=weights.__getitem__)
    if len(weights) == 1:
        return
    missing = space.missing[place] & possible
    sides = [missing, _half(weights)]
    if space.attributes[place].is_ordered:
        cuts: dict[int, float] = defaultdict(float)
        values = possible ^ missing
        for literal, weight in weights.items():
            for edge in set_bits((literal ^ literal << 1) & values & values << 1):
                cuts[edge] += weight
        middle = sorted(cuts)[len(cuts) // 2 :][:1]
        for edge in heapq.nlargest(_TESTS_TRIED, cuts, key=cuts.__getitem__) + middle:
            below = values & ((1 << edge) - 1)
            sides += [below, below | missing]
    yield from (side for side in sides if side not in (0, possible))


def _half(weights: dict[int, float]) -> int:
    """The union of half of the literals, so that a long list of cases is split in the middle."""
    side = 0
    for literal in sorted(weights)[: len(weights) // 2]:
        side |= literal
    return side
