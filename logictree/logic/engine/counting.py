"""The exact share of a finite domain on which a node holds.

This is model counting by branching, with independent parts counted apart and every count
remembered (Sang and others, "Combining component caching and clause learning", 2004).
"""

from collections import defaultdict
from collections.abc import Generator
from fractions import Fraction
from functools import reduce
from operator import or_

from logictree.logic.engine.circuit import ALWAYS, NEVER, Circuit
from logictree.logic.engine.deadline import Deadline


class Counter:
    def __init__(self, circuit: Circuit, deadline: Deadline) -> None:
        self._circuit, self._gates, self._deadline = circuit, circuit.gates, deadline
        self._bits = {name: 1 << place for place, name in enumerate(circuit.space)}
        self._shares = {ALWAYS: Fraction(1)}
        self._axes: list[int] = []
        """For each gate, the axes on which it depends."""

    def share(self, root: int) -> Fraction:
        # Each generator yields the nodes whose shares it needs, which spares Python's stack.
        shares, waiting = self._shares, list[tuple[int, Generator[int, None, Fraction]]]()
        needed = abs(root)
        while waiting or needed not in shares:
            if needed not in shares:
                self._deadline.check()
                waiting.append((needed, self._count(needed)))
            node, work = waiting[-1]
            try:
                needed = abs(next(work))
            except StopIteration as done:
                shares[node], needed = done.value, node
                waiting.pop()
        return self._known(root)

    def _known(self, node: int) -> Fraction:
        return self._shares[node] if node > 0 else 1 - self._shares[-node]

    def _count(self, node: int) -> Generator[int, None, Fraction]:
        self._catch_up()
        kind, inputs, name, mask = self._gates[node]
        if kind == "test":
            return self._circuit.space[name].share(mask)
        parts = self._conjuncts(node) if kind == "and" else list(inputs)
        if len(groups := self._independent(parts)) > 1:
            found = Fraction(kind == "and")
            for group in groups:
                yield (part := self._circuit.all_of(group))
                share = self._known(part)
                found = found * share if kind == "and" else found + share - 2 * found * share
                if kind == "and" and not found:
                    break
            return found
        name, total = self._branching_axis(node, parts if kind == "and" else []), Fraction()
        for cells, rest in self._branches(node, name):
            yield rest
            if share := self._known(rest):
                total += share * self._circuit.space[name].share(cells)
        return total

    def _catch_up(self) -> None:
        axes = self._axes
        for _, inputs, name, _ in self._gates[len(axes) :]:
            own = 0 if inputs else self._bits.get(name, 0)
            axes.append(reduce(or_, [axes[abs(each)] for each in inputs], own))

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
        """The parts in groups that share no axis, the smallest first."""
        spans: list[int] = []
        for part in parts:
            axes = self._axes[abs(part)]
            if not (spans and axes & spans[-1] == axes):
                joined = reduce(or_, [span for span in spans if span & axes], axes)
                spans = [*(span for span in spans if not span & axes), joined]
        if len(spans) == 1:
            return [parts]
        groups = [[part for part in parts if self._axes[abs(part)] & span] for span in spans]
        return sorted(groups, key=len)

    def _branching_axis(self, node: int, conjuncts: list[int]) -> str:
        """One that a conjunct tests alone, or else the one that weighs most in short gates."""
        for part in conjuncts:
            if self._gates[abs(part)].kind == "test":
                return self._gates[abs(part)].name
        weights, scores = defaultdict(float, {node: 1.0}), defaultdict[str, float](float)
        for gate in reversed(self._circuit.cone([node])):
            kind, inputs, name, _ = self._gates[gate]
            if kind == "test":
                scores[name] += weights[gate]
            for each in inputs:
                weights[abs(each)] += weights[gate] / len(inputs) ** 2
        return max(scores, key=scores.__getitem__)

    def _branches(self, root: int, name: str) -> Generator[tuple[int, int], None, None]:
        """Each set of an axis's cells that the tests treat alike, and what is left of the root."""
        circuit, bit, axes = self._circuit, self._bits[name], self._axes
        cone = circuit.cone([root], skip=lambda node: not axes[node] & bit)
        classes = [circuit.space[name].full]
        for mask in [self._gates[node].mask for node in cone if self._gates[node].kind == "test"]:
            classes = [part for cells in classes for part in (cells & mask, cells & ~mask) if part]
        for cells in classes:
            self._deadline.check()
            left: dict[int, int] = {}
            for node in cone:
                kind, inputs, _, mask = self._gates[node]
                if kind == "test":
                    rest = ALWAYS if mask & cells else NEVER
                else:
                    parts = list(map(left.get, inputs, inputs))
                    rest = circuit.all_of(parts) if kind == "and" else circuit.xor(*parts)
                left[node], left[-node] = rest, -rest
            yield cells, left[root]
