"""Formulas over cells as a graph of shared gates.

A node is a gate's number, and its negation is the negative. Equal gates are one node, and a gate's
number is higher than those of its inputs.
"""

import math
from collections.abc import Callable, Iterable
from functools import reduce
from operator import and_, xor
from typing import Any, NamedTuple

from logictree.logic.core.partial_sums import at_least
from logictree.logic.core.space import Space, lowest
from logictree.model.condition import Condition
from logictree.model.formula import SCORES, Compound, Formula, fold_nodes, whole_numbers
from logictree.runtime.budget import Budget

ALWAYS, NEVER = 1, -1
# Copying every inner conjunction would make a deep nest cost the square of its depth.
_WIDEST_COPIED = 32


class Gate(NamedTuple):
    """The `and` or the `xor` of some inputs, or a `test` that an attribute passes a literal.

    A `score` gate has three inputs: a term of a score, whether the later terms give enough points
    if it is true, and whether they do if it is false. The third implies the second.
    """

    kind: str
    inputs: tuple[int, ...] = ()
    place: int = -1
    literal: int = 0
    opposite: int = 0
    """The other cells that the attribute can take."""


class Circuit:
    """Builds and holds the gates for formulas over one space."""

    def __init__(self, space: Space, *, in_order: bool = False) -> None:
        """A score's terms are tested most points first, or with `in_order` as in the space."""
        self.space, self._in_order = space, in_order
        self.gates = [Gate("unused"), Gate("and")]
        self._nodes: dict[tuple[Any, ...], int] = {("and", ()): ALWAYS}
        self._tests: dict[tuple[int, int], int] = {}
        self._cubes: dict[int, int] = {}
        self._named: dict[Compound, Any] = {}
        self._supports: list[int] = []
        self._cofactors: dict[int, dict[int, int]] = {}

    def _node(self, *fields: Any) -> int:
        if (node := self._nodes.get(fields)) is None:
            self._nodes[fields] = node = len(self.gates)
            self.gates.append(Gate(*fields))
        return node

    def test(self, place: int, literal: int) -> int:
        """The node for "the attribute at this place passes this literal"."""
        node = self._tests.get((place, literal))
        if node is None:
            node = self._tests[place, literal] = self._test(
                place, literal, self.space.fields[place]
            )
        return node

    def _test(self, place: int, literal: int, possible: int) -> int:
        literal &= possible
        # Of a literal and its opposite only one is a gate, so that they are seen to clash.
        if literal & lowest(possible):
            return -self._test(place, possible ^ literal, possible)
        return self._node("test", (), place, literal, possible ^ literal) if literal else NEVER

    def tests(self, cube: int) -> list[int]:
        """The node for each condition of a cube."""
        return [self.test(*literal) for literal in reversed(self.space.literals(cube))]

    def cube(self, cube: int) -> int:
        if cube not in self._cubes:
            self._cubes[cube] = self.all_of(self.tests(cube))
        return self._cubes[cube]

    def all_of(self, nodes: Iterable[int]) -> int:
        kept = dict.fromkeys(nodes)
        kept.pop(ALWAYS, None)
        if NEVER in kept or (len(kept) == 2 and sum(kept) == 0):
            return NEVER
        return kept.popitem()[0] if len(kept) == 1 else self._node("and", tuple(kept))

    def any_of(self, nodes: Iterable[int]) -> int:
        return -self.all_of([-node for node in nodes])

    def _flat_all_of(self, nodes: Iterable[int], widest: float = math.inf) -> int:
        """The AND of the nodes, with any inner AND of at most `widest` inputs merged into it."""
        kept: dict[int, None] = {}
        for node in nodes:
            if node == NEVER or -node in kept:
                return NEVER
            if node > 0 and (gate := self.gates[node]).kind == "and" and len(gate.inputs) <= widest:
                kept.update(dict.fromkeys(gate.inputs))
            else:
                kept[node] = None
        return kept.popitem()[0] if len(kept) == 1 else self._node("and", tuple(kept))

    def xor(self, nodes: Iterable[int]) -> int:
        kept: dict[int, bool] = {}
        sign = 1
        for node in nodes:
            if node == ALWAYS or node < NEVER:
                sign = -sign
            if abs(node) != ALWAYS and not kept.pop(abs(node), False):
                kept[abs(node)] = True
        odd = self._node("xor", tuple(kept)) if len(kept) > 1 else next(iter(kept), NEVER)
        return sign * odd

    def _score(self, term: int, if_true: int, if_false: int) -> int:
        if term == ALWAYS or if_true == if_false:
            return if_true
        if term == NEVER:
            return if_false
        if (if_true, if_false) == (ALWAYS, NEVER):
            return term
        return self._node("score", (term, if_true, if_false))

    def _at_least(self, terms: list[int], points: list[int], bound: int) -> int:
        # Losing points for a term is gaining them for its negation, against a higher bound.
        gains = [
            (term, each) if each > 0 else (-term, -each)
            for term, each in zip(terms, points, strict=True)
        ]
        supports = self.supports()
        gains.sort(key=lambda gain: (0 if self._in_order else -gain[1], supports[abs(gain[0])]))
        return at_least(gains, bound - sum(min(each, 0) for each in points), ALWAYS, self._score)

    def formula(self, formula: Formula) -> int:
        """The node of a formula. A named formula is compiled once, however often it is used."""
        node: int = fold_nodes(formula, self._condition, self._compound, known=self._named)
        return node

    def parts(self, formulas: Iterable[Formula]) -> dict[Compound, int]:
        """The node of each part of some formulas that is true or false, all in one pass."""
        nodes: dict[Compound, int] = {}
        named: dict[Compound, Any] = {}

        def recorded(compound: Compound, parts: list[Any]) -> Any:
            node = self._compound(compound, parts)
            if compound.connective not in SCORES:
                nodes[compound] = node
            return node

        for formula in formulas:
            fold_nodes(formula, self._condition, recorded, known=named)
        return nodes

    def _condition(self, test: Condition) -> Any:
        return self.test(*self.space.literal(test))

    def _compound(self, compound: Compound, parts: list[Any]) -> Any:
        """A node or, for a score, the nodes of its terms."""
        match connective := compound.connective:
            case "let":
                return parts[0]
            case "not":
                return -parts[0]
            case "and":
                return self._flat_all_of(parts, _WIDEST_COPIED)
            case "or":
                return -self._flat_all_of((-part for part in parts), _WIDEST_COPIED)
            case "implies":
                return -self._flat_all_of([parts[0], -parts[1]], _WIDEST_COPIED)
            case "xor":
                return self.xor(parts)
            case "iff":
                return -self.xor(parts)
        if connective in SCORES:
            return parts
        points, bound, _ = whole_numbers(compound)
        node = self._at_least(parts[0], points, bound + (connective in (">", "<=")))
        if connective in ("=", "!="):
            node = self.all_of([node, -self._at_least(parts[0], points, bound + 1)])
        return -node if connective in ("<", "<=", "!=") else node

    def literal(self, node: int) -> tuple[int, int] | None:
        """The place and the literal of a node that is a single test."""
        kind, _, place, literal, opposite = self.gates[abs(node)]
        return (place, literal if node > 0 else opposite) if kind == "test" else None

    def disjuncts(self, node: int) -> list[int]:
        """The nodes that a disjunction joins; for anything else, the node itself."""
        if node < 0 and self.gates[-node].kind == "and":
            return [-each for each in self.gates[-node].inputs]
        return [node]

    def supports(self) -> list[int]:
        """For each gate so far, the fields of the attributes that it depends on."""
        supports = self._supports
        for kind, inputs, place, _, _ in self.gates[len(supports) :]:
            fields = self.space.fields[place] if kind == "test" else 0
            for each in inputs:
                fields |= supports[abs(each)]
            supports.append(fields)
        return supports

    def cofactors(self, roots: list[int], possible: int, budget: Budget) -> list[int]:
        """The node for each root once one attribute is known to be in the cells `possible`."""
        supports, known = self.supports(), self._cofactors.setdefault(possible, {})
        pending = [abs(root) for root in reversed(roots) if supports[abs(root)] & possible]
        while pending:
            if (node := pending.pop()) in known:
                continue
            kind, inputs, place, literal, _ = self.gates[abs(node)]
            if kind == "test":
                left = self._test(place, literal, possible)
            elif node > 0:  # It comes up again, negated, once its inputs are known.
                pending.append(-node)
                pending += [gate for gate in map(abs, inputs) if supports[gate] & possible]
                continue
            else:
                budget.spend(10 + 2 * len(inputs))
                node, parts = -node, map(known.get, inputs, inputs)
                if kind == "score":
                    left = self._score(*parts)
                else:
                    left = self._flat_all_of(parts) if kind == "and" else self.xor(parts)
            known[node], known[-node] = left, -left
        return list(map(known.get, roots, roots))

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

    def evaluate(self, roots: list[int], passing: Callable[[int, int], int]) -> list[int]:
        """For each root, the bit set of the rows on which it holds, given that of each literal.

        Bits past the last row mean nothing, and may be set.
        """
        rows: dict[int, int] = {}

        def value(node: int) -> int:
            return rows[node] if node > 0 else ~rows[-node]

        for node in self.cone(roots):
            kind, inputs, place, literal, _ = self.gates[node]
            if kind == "test":
                rows[node] = passing(place, literal)
            elif kind == "and":
                rows[node] = reduce(and_, map(value, inputs), -1)
            elif kind == "score":
                term, if_true, if_false = map(value, inputs)
                rows[node] = term & if_true | if_false
            else:
                rows[node] = reduce(xor, map(value, inputs))
        return [value(root) for root in roots]

    def hold_at(self, nodes: list[int], corner: int) -> list[bool]:
        """Whether each node holds in a cube that has one cell in every field."""
        held = self.evaluate(nodes, lambda _, literal: bool(corner & literal))
        return [bool(rows & 1) for rows in held]
