"""Formulas as shared gates, which simplify as attributes are narrowed down.

A *wire* is twice a gate's number, plus one if it is negated. Equal formulas are equal wires.
"""

from collections.abc import Iterable

from logictree.logic.budget import Budget
from logictree.logic.cubes import Space
from logictree.model.condition import Condition
from logictree.model.formula import Connective, Formula, fold

TRUE, FALSE = 0, 1
# Keeps a long conjunction's chance from rounding to nothing.
_RAREST = 1e-12


class Circuit:
    """Gates are literals, conjunctions and exclusive ors, held in lists by number."""

    def __init__(self, space: Space, budget: Budget) -> None:
        self.space = space
        self.budget = budget
        self.literal: list[tuple[int, int] | None] = [None]
        self.inputs: list[tuple[int, ...]] = [()]
        self.is_xor = [False]
        self.tested = [0]
        """The fields of the attributes that each gate depends on."""
        self.chance = [1.0, 0.0]
        """How often each wire is true if every literal is the toss of a coin."""
        self._wires: dict[tuple[str, tuple[int, ...]], int] = {}
        self._narrowed: dict[int, dict[int, int]] = {}

    def wire(self, formula: Formula) -> int:
        return fold(formula, self._condition, self._compound)

    def _condition(self, test: Condition) -> int:
        place, literal = self.space.literal(test)
        return self._literal(place, literal, self.space.fields[place])

    def _compound(self, connective: Connective, wires: list[int]) -> int:
        match connective:
            case "not":
                return wires[0] ^ 1
            case "and":
                return self._all(wires)
            case "or":
                return self._all(wire ^ 1 for wire in wires) ^ 1
            case "implies":
                return self._all([wires[0], wires[1] ^ 1]) ^ 1
        return self._odd(wires) ^ (connective == "iff")

    def _literal(self, place: int, literal: int, possible: int) -> int:
        literal &= possible
        if literal in (0, possible):
            return TRUE if literal else FALSE
        # Of a literal and its opposite only one is a gate, so that they are seen to clash.
        opposite = possible ^ literal
        key = "literal", (min(literal, opposite), possible)
        if key not in self._wires:
            self._wires[key] = self._gate((), self.space.fields[place], 0.5)
            self.literal[-1] = place, min(literal, opposite)
        return self._wires[key] ^ (opposite < literal)

    def _all(self, wires: Iterable[int]) -> int:
        kept: dict[int, None] = {}
        for wire in wires:
            if wire == FALSE or wire ^ 1 in kept:
                return FALSE
            if wire & 1 or self.literal[wire >> 1] or self.is_xor[wire >> 1]:
                kept[wire] = None
            else:
                kept.update(dict.fromkeys(self.inputs[wire >> 1]))
        return self._joined("and", tuple(kept))

    def _odd(self, wires: Iterable[int]) -> int:
        kept: dict[int, bool] = {}
        negated = 0
        for wire in wires:
            negated ^= wire & 1
            if wire >> 1 and not kept.pop(wire & ~1, False):
                kept[wire & ~1] = True
            negated ^= wire >> 1 == 0
        return (self._joined("xor", tuple(kept)) if kept else FALSE) ^ negated

    def _joined(self, kind: str, inputs: tuple[int, ...]) -> int:
        if len(inputs) < 2:
            return inputs[0] if inputs else TRUE
        key = kind, inputs
        if key not in self._wires:
            tested, chance = 0, 1.0
            for wire in inputs:
                tested |= self.tested[wire >> 1]
                chance *= self.chance[wire]
            chance = 0.5 if kind == "xor" else max(chance, _RAREST)
            self._wires[key] = self._gate(inputs, tested, chance)
            self.is_xor[-1] = kind == "xor"
        return self._wires[key]

    def _gate(self, inputs: tuple[int, ...], tested: int, chance: float) -> int:
        self.literal.append(None)
        self.inputs.append(inputs)
        self.is_xor.append(False)
        self.tested.append(tested)
        self.chance += [chance, max(1 - chance, _RAREST)]
        return len(self.chance) - 2

    def test(self, wire: int, region: int) -> tuple[int, int] | None:
        """The place and the literal of a wire that is one test within a region."""
        literal = self.literal[wire >> 1]
        if literal and wire & 1:
            return literal[0], region & self.space.fields[literal[0]] ^ literal[1]
        return literal

    def alternatives(self, wire: int) -> list[int]:
        """The wires that a disjunction joins; for anything else, the wire itself."""
        gate = wire >> 1
        if wire & 1 and not (self.literal[gate] or self.is_xor[gate]):
            return [each ^ 1 for each in self.inputs[gate]]
        return [wire]

    def given(self, wire: int, possible: int) -> int:
        """What is left of a formula once one attribute is known to pass `possible`."""
        tested = self.tested
        if not tested[wire >> 1] & possible:
            return wire
        known = self._narrowed.setdefault(possible, {})
        pending = [wire >> 1]
        while pending:
            gate = pending.pop()
            if gate in known:
                continue
            if literal := self.literal[gate]:
                known[gate] = self._literal(*literal, possible)
                continue
            inputs = self.inputs[gate]
            waiting = [w >> 1 for w in inputs if tested[w >> 1] & possible and w >> 1 not in known]
            if waiting:
                pending += [gate, *waiting]
                continue
            self.budget.spend(10 + 2 * len(inputs))
            left = [known[w >> 1] ^ (w & 1) if w >> 1 in known else w for w in inputs]
            known[gate] = self._odd(left) if self.is_xor[gate] else self._all(left)
        return known[wire >> 1] ^ (wire & 1)
