"""A DNF straight from a circuit, by multiplying out. No tree is needed."""

import math
import operator

from logictree.logic.core.circuit import Circuit
from logictree.logic.minimise.primes import maximal
from logictree.runtime.budget import Budget
from logictree.runtime.trampoline import Recursion, run

_COUNTLESS = 1e30


def multiplied_out(circuit: Circuit, root: int, budget: Budget) -> list[int]:
    """The cubes of a DNF for a node of a circuit."""
    space, known = circuit.space, dict[int, list[int]]()

    def product(first: list[int], second: list[int]) -> list[int]:
        if first == [space.everything]:
            return second
        # A cube of both sides holds all its own products, as where both use one named formula.
        both = set(first) & set(second)
        cubes, most = [cube for cube in first if cube in both], len(first)
        first, second = ([cube for cube in side if cube not in both] for side in (first, second))
        budget.spend(len(both) + 2 * len(first) * (1 + len(second)))
        for one in first:
            overlaps = [one & other for other in space.meeting(one, second)]
            cubes += [one] if one in overlaps else overlaps
        return maximal(space, cubes, budget) if len(cubes) > most else cubes

    def cover(node: int) -> Recursion[list[int]]:
        if test := circuit.literal(node):
            return [space.narrowed(space.everything, *test)]
        if node in known:
            return known[node]
        kind, inputs = circuit.gates[abs(node)][:2]
        if kind == "score":
            term, with_term, anyway = inputs if node > 0 else (-inputs[0], -inputs[2], -inputs[1])
            known[node] = product((yield cover(term)), (yield cover(with_term))) + (
                yield cover(anyway)
            )
            return known[node]
        if kind == "xor":
            even, odd = [space.everything], list[int]()
            for each in inputs:
                true, false = (yield cover(each)), (yield cover(-each))
                even, odd = (
                    product(even, false) + product(odd, true),
                    product(even, true) + product(odd, false),
                )
            known[abs(node)], known[-abs(node)] = odd, even
            return known[node]
        found = [space.everything] if node > 0 else []
        for each in inputs:
            part = yield cover(each if node > 0 else -each)
            budget.spend(5 + len(part))
            if node < 0:
                found += part
            elif not (found := product(found, part)):
                break
        known[node] = found = list(dict.fromkeys(found))
        return found

    return run(cover(root))


def count_of_terms(circuit: Circuit, root: int) -> float:
    """How many terms multiplying out would give, if none were empty or held in another."""
    counts: dict[int, float] = {}
    for node in circuit.cone([root]):
        kind, inputs = circuit.gates[node][:2]
        true, false = [counts[each] for each in inputs], [counts[-each] for each in inputs]
        if kind == "test":
            found = 1.0, 1.0
        elif kind == "and":
            found = math.prod(true), sum(false)
        elif kind == "score":
            found = true[0] * true[1] + true[2], false[0] * false[2] + false[1]
        else:
            found = (math.prod(map(operator.add, true, false)) / 2,) * 2
        counts[node], counts[-node] = (min(each, _COUNTLESS) for each in found)
    return counts[root]
