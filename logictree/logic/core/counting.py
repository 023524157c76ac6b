"""The exact share of a finite domain on which a node holds.

This is model counting by branching, with independent parts counted apart and every count
remembered (Sang and others, "Combining component caching and clause learning", 2004).
"""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import reduce
from operator import or_

from logictree.logic.core.circuit import ALWAYS, Circuit
from logictree.logic.core.links import Group
from logictree.runtime.budget import Budget
from logictree.runtime.trampoline import Recursion, run


def share_of(circuit: Circuit, node: int, budget: Budget) -> Fraction:
    """The share of all rows of a finite space on which a node holds."""
    return run(_Counter(circuit, budget).share(node))


class _Counter:
    def __init__(self, circuit: Circuit, budget: Budget) -> None:
        self._circuit, self._gates, self._budget = circuit, circuit.gates, budget
        self._shares = {ALWAYS: Fraction(1)}
        self._counts: dict[Group, Counter[int]] = {}

    def share(self, node: int) -> Recursion[Fraction]:
        if abs(node) not in self._shares:
            self._budget.check()
            self._shares[abs(node)] = yield from self._count(abs(node))
        return self._shares[node] if node > 0 else 1 - self._shares[-node]

    def _count(self, node: int) -> Recursion[Fraction]:
        circuit, (kind, inputs, place, literal, _) = self._circuit, self._gates[node]
        for linked in circuit.space.links.groups if circuit.space.links else ():
            if circuit.supports()[node] & linked.fields:
                return (yield from self._count_linked(node, linked))
        if kind == "test":
            return self._literal_share(place, literal)
        parts = self._conjuncts(node) if kind == "and" else list(inputs)
        if kind != "score" and len(groups := self._independent(parts)) > 1:
            found, join = Fraction(kind == "and"), circuit.all_of if kind == "and" else circuit.xor
            for group in groups:
                share = yield self.share(join(sorted(group)))
                found = found * share if kind == "and" else found + share - 2 * found * share
                if kind == "and" and not found:
                    break
            return found
        place, total = self._branching_place(node, parts if kind == "and" else []), Fraction()
        for cells in self._alike_cells(node, place):
            if share := (yield self.share(*circuit.cofactors([node], cells, self._budget))):
                total += share * self._literal_share(place, cells)
        return total

    def _count_linked(self, node: int, group: Group) -> Recursion[Fraction]:
        """Branch on a whole group at once, since its cells are not independent."""
        if group not in self._counts:
            self._counts[group] = group.counts(self._budget)
        counts, fields, total = self._counts[group], self._circuit.space.fields, Fraction()
        for corner, rows in counts.items():
            left = [node]
            for place in group.places:
                left = self._circuit.cofactors(left, corner & fields[place], self._budget)
            total += rows * (yield self.share(left[0]))
        return total / counts.total()

    def _literal_share(self, place: int, literal: int) -> Fraction:
        space = self._circuit.space
        return Fraction(space.size(place, literal), space.values_before(place)[-1])

    def _conjuncts(self, node: int) -> list[int]:
        found, pending = dict[int, None](), [node]
        opened: set[int] = set()
        while pending:
            node = pending.pop()
            if node < 0 or self._gates[node].kind != "and":
                found[node] = None
            elif node not in opened:
                opened.add(node)
                pending += self._gates[node].inputs
        return list(found)

    def _independent(self, parts: list[int]) -> list[list[int]]:
        """The parts in groups that share no attribute, the smallest first."""
        supports, spans = self._circuit.supports(), list[int]()
        for part in parts:
            fields = supports[abs(part)]
            if not (spans and fields & spans[-1] == fields):
                joined = reduce(or_, [span for span in spans if span & fields], fields)
                spans = [*(span for span in spans if not span & fields), joined]
        if len(spans) == 1:
            return [parts]
        groups = [[part for part in parts if supports[abs(part)] & span] for span in spans]
        return sorted(groups, key=len)

    def _branching_place(self, node: int, conjuncts: list[int]) -> int:
        """An attribute that a conjunct tests alone, or else the heaviest in short gates."""
        for part in conjuncts:
            if self._gates[abs(part)].kind == "test":
                return self._gates[abs(part)].place
        weights, scores = defaultdict(float, {node: 1.0}), defaultdict[int, float](float)
        for gate in reversed(self._circuit.cone([node])):
            kind, inputs, place, _, _ = self._gates[gate]
            if kind == "test":
                scores[place] += weights[gate]
            for each in inputs:
                weights[abs(each)] += weights[gate] / len(inputs) ** 2
        return max(scores, key=scores.__getitem__)

    def _alike_cells(self, root: int, place: int) -> list[int]:
        """The groups of an attribute's cells that no test under the root tells apart."""
        supports, field = self._circuit.supports(), self._circuit.space.fields[place]
        groups = [field]
        for node in self._circuit.cone([root], skip=lambda node: not supports[node] & field):
            if test := self._gates[node].literal:
                groups = [
                    part for cells in groups for part in (cells & test, cells & ~test) if part
                ]
        return groups
