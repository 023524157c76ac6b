"""A DNF straight from a circuit, by multiplying out. No tree is needed."""

from logictree.logic.core.budget import Budget
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.trampoline import Recursion, run
from logictree.logic.minimise.primes import maximal


def multiplied_out(circuit: Circuit, root: int, budget: Budget) -> list[int]:
    """Cubes that cover the rows on which a node holds."""
    space, known = circuit.space, dict[int, list[int]]()

    def product(first: list[int], second: list[int]) -> list[int]:
        budget.spend(2 * len(first) * (1 + len(second)))
        cubes = []
        for one in first:
            overlaps = [one & other for other in space.meeting(one, second)]
            cubes += [one] if one in overlaps else overlaps
        return maximal(space, cubes, budget) if len(cubes) > len(first) else cubes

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
        known[node] = found
        return found

    return run(cover(root))
