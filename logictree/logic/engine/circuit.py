"""Formulas over cells as a graph of shared gates.

A node is a number, and its negation is the negative. Equal gates are one node, and a gate's number
is higher than those of its inputs.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import and_, xor
from typing import NamedTuple

from logictree.logic.engine.space import Box, Space
from logictree.model.condition import Condition
from logictree.model.formula import Connective, Formula, fold

ALWAYS, NEVER = 1, -1


class Gate(NamedTuple):
    """The `and` or the `xor` of some inputs, or a `test` that an axis lies in a mask."""

    kind: str
    inputs: tuple[int, ...] = ()
    name: str = ""
    mask: int = 0


class Circuit:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.gates = [Gate("unused"), Gate("and")]
        self._nodes = {Gate("and"): ALWAYS}
        self._tests: dict[tuple[str, int], int] = {}

    def _node(self, gate: Gate) -> int:
        node = self._nodes.setdefault(gate, len(self.gates))
        if node == len(self.gates):
            self.gates.append(gate)
        return node

    def test(self, name: str, mask: int) -> int:
        node = self._tests.get((name, mask))
        if node is None:
            if mask & 1:
                node = -self.test(name, mask ^ self.space[name].full)
            else:
                node = self._node(Gate("test", (), name, mask)) if mask else NEVER
            self._tests[name, mask] = node
        return node

    def tests(self, box: Box) -> list[int]:
        return [self.test(name, mask) for name, mask in box.items()]

    def box(self, box: Box) -> int:
        return self.all_of(self.tests(box))

    def all_of(self, nodes: Iterable[int]) -> int:
        inputs = set(nodes)
        inputs.discard(ALWAYS)
        if NEVER in inputs or (len(inputs) == 2 and sum(inputs) == 0):
            return NEVER
        return inputs.pop() if len(inputs) == 1 else self._node(Gate("and", tuple(sorted(inputs))))

    def any_of(self, nodes: Iterable[int]) -> int:
        return -self.all_of(-node for node in nodes)

    def xor(self, one: int, other: int) -> int:
        sign = 1 if (one > 0) == (other > 0) else -1
        low, high = sorted((abs(one), abs(other)))
        if low == high:
            return sign * NEVER
        return sign * (-high if low == ALWAYS else self._node(Gate("xor", (low, high))))

    def formula(self, formula: Formula) -> int:
        return fold(formula, self._condition, self._compound)

    def _condition(self, condition: Condition) -> int:
        name = condition.attribute.name
        return self.test(name, self.space[name].mask(condition))

    def _compound(self, connective: Connective, parts: list[int]) -> int:
        match connective:
            case "not":
                return -parts[0]
            case "and":
                return self.all_of(parts)
            case "or":
                return self.any_of(parts)
            case "implies":
                return self.any_of([-parts[0], parts[1]])
            case "xor":
                return reduce(self.xor, parts, NEVER)
            case "iff":
                return -self.xor(*parts)

    def cone(self, roots: Iterable[int], skip: Callable[[int], object] | None = None) -> list[int]:
        """The gates that the roots depend on, inputs first, without entering those skipped."""
        found: set[int] = set()
        pending = list(roots)
        while pending:
            node = abs(pending.pop())
            if node not in found and not (skip and skip(node)):
                found.add(node)
                pending.extend(self.gates[node].inputs)
        return sorted(found)

    def evaluate(self, roots: list[int], passing: Callable[[str, int], int]) -> list[int]:
        """For each root, the bit set of the rows on which it holds, given that of each test.

        Bits past the last row mean nothing, and may be set.
        """
        rows: dict[int, int] = {}

        def value(node: int) -> int:
            return rows[node] if node > 0 else ~rows[-node]

        for node in self.cone(roots):
            kind, inputs, name, mask = self.gates[node]
            if kind == "test":
                rows[node] = passing(name, mask)
            elif kind == "and":
                rows[node] = reduce(and_, map(value, inputs), -1)
            else:
                rows[node] = reduce(xor, map(value, inputs))
        return [value(root) for root in roots]
