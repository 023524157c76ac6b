"""Choosing the test that settles most of what is left of the rules."""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import groupby

from logictree.logic.cubes import Space
from logictree.logic.to_tree.circuit import Circuit
from logictree.model.condition import set_bits

_ATTRIBUTES_TRIED = 4
_TESTS_TRIED = 8
_NEGLIGIBLE = 1e-9
# A literal that fails settles its whole conjunction; one that passes only shortens it.
_WORTH_OF_PASSING = 0.25


def best_test(
    circuit: Circuit, rules: Sequence[tuple[int, int, float]], region: int
) -> tuple[int, int]:
    """The place of an attribute, and the literal that parts its two branches."""
    space = circuit.space
    weights = _literal_weights(circuit, rules, region)
    totals = {place: sum(literals.values()) for place, literals in weights.items()}
    best, choice = (0.0, 0.0), (0, 0)
    for place in heapq.nlargest(_ATTRIBUTES_TRIED, sorted(totals), key=totals.__getitem__):
        if totals[place] * (1 + _WORTH_OF_PASSING) < best[0]:
            break
        possible = region & space.fields[place]
        for side in dict.fromkeys(_tests(space, place, weights[place], possible)):
            circuit.budget.spend(5 + len(weights[place]))
            if (worth := _worth(weights[place], side, possible ^ side)) > best:
                best, choice = worth, (place, side)
    return choice


def _literal_weights(
    circuit: Circuit, rules: Sequence[tuple[int, int, float]], region: int
) -> dict[int, dict[int, float]]:
    """For each attribute and literal, how likely it is that the outcome hangs on it.

    On a DNF or a CNF this is the weighting of Jeroslow and Wang (1990).
    """
    chance, inputs, literals = circuit.chance, circuit.inputs, circuit.literal
    pending: deque[tuple[int, float]] = deque()
    reach = 1.0
    for _, tier in groupby(rules, key=lambda rule: rule[1]):
        wires = [wire for wire, _, _ in tier]
        pending.extend((wire, reach) for wire in wires)
        reach *= 1 - max(chance[wire] for wire in wires)
        if reach < _NEGLIGIBLE:
            break
    by_wire: dict[int, float] = defaultdict(float)
    steps = 0
    while pending:
        wire, weight = pending.popleft()
        gate = wire >> 1
        steps += 3 + len(inputs[gate])
        if literals[gate]:
            by_wire[wire] += weight
        elif weight > _NEGLIGIBLE or not by_wire:
            for each in inputs[gate]:
                share = 1 if circuit.is_xor[gate] else chance[wire & ~1] / chance[each]
                if literals[each >> 1]:
                    by_wire[each] += weight * share
                else:
                    pending.append((each, max(weight * share, _NEGLIGIBLE**2)))
    circuit.budget.spend(steps + 8 * len(by_wire))
    weights: dict[int, dict[int, float]] = defaultdict(dict)
    for wire, weight in by_wire.items():
        if test := circuit.test(wire, region):
            weights[test[0]][test[1]] = weight
    return weights


def _worth(weights: dict[int, float], one: int, other: int) -> tuple[float, float]:
    """The weight of the literals that a test settles; then, how evenly on its two sides."""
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
    """Half of the literals together, which keeps a long list of cases from being peeled singly."""
    side = 0
    for literal in sorted(weights)[: len(weights) // 2]:
        side |= literal
    return side
