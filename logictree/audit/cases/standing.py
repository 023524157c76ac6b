"""How each rule stands among the others: whether it is reached, alone, or decisive.

As a formula, each of these mentions nearly every rule, so giving it to the solver for each rule
would cost the square of their number. On one row, though, the rules that match are a quick look-up,
and any of them that is in the way is a short clause to add.
"""

from array import array
from collections.abc import Callable
from functools import cache, cached_property, partial
from itertools import accumulate

import numpy as np

from logictree.audit.cases.found_rows import FoundRows
from logictree.audit.cases.search import Demand
from logictree.logic.core.circuit import ALWAYS, NEVER, Circuit
from logictree.logic.core.index import CubeIndex
from logictree.logic.core.space import highest, lowest
from logictree.logic.core.tiers import REFUSED, Precedence, Tiers, with_tier_above
from logictree.model.condition import set_bits

_FEW_RIVALS = 16


class Standing:
    """The demands on a row that concern a whole list of rules. A set of rules is a bit mask."""

    def __init__(self, circuit: Circuit, tiers: Tiers, found: FoundRows) -> None:
        self._circuit, self._tiers, self._found = circuit, tiers, found
        self._first_matches = array("q")
        """For each row found, the first rule that matches it."""
        self._nodes = [node for node, _, _ in tiers.rules]
        self._answers = [answer for _, _, answer in tiers.rules]
        self._order = Precedence([tier for _, tier, _ in tiers.rules], self._answers)
        cubes, self._inexact = [], 0
        for at, node in enumerate(self._nodes):
            cube, is_exact = self._cube_around(node)
            cubes.append(cube)
            self._inexact |= (not is_exact) << at
        self._index = CubeIndex(circuit.space, cubes)
        self._matching: Callable[[int], int] = cache(self._find_matching)
        self._fallbacks: dict[int, list[int]] = {}

    def _cube_around(self, node: int) -> tuple[int, bool]:
        """The cube of the single tests that a node asks for, and whether it asks for no more."""
        space, gate = self._circuit.space, self._circuit.gates[abs(node)]
        cube, is_exact = space.everything, True
        for part in gate.inputs if node > 0 and gate.kind == "and" else [node]:
            if (test := self._circuit.literal(part)) and cube & test[1]:
                cube = space.narrowed(cube, *test)
            else:
                is_exact = False
        return cube, is_exact

    def _find_matching(self, row: int) -> int:
        near = self._index.meeting(row)
        unsure = list(set_bits(near & self._inexact))
        held = self._circuit.hold_at([self._nodes[at] for at in unsure], row)
        return near ^ sum(1 << at for at, holds in zip(unsure, held, strict=True) if not holds)

    def _first_tier(self, matching: int) -> tuple[int, int]:
        """The matching rules of the first tier that has any, and their answer or REFUSED."""
        if not matching:
            return 0, self._tiers.otherwise
        first = next(set_bits(matching))
        answer = REFUSED if matching & self._order.conflicting(first) else self._answers[first]
        return matching & self._order.same_tier(first), answer

    def _none_of(self, rules: int) -> int:
        return self._circuit.all_of(-self._nodes[at] for at in set_bits(rules))

    def _unmatched(self, rules: int, row: int) -> int | None:
        """The objection to a row that one of some rules matches."""
        found = self._matching(row) & rules
        return self._none_of(lowest(found) | highest(found)) if found else None

    def _passing_first(self, count: int) -> int:
        """The rows found so far that none of so many first rules matches."""
        for row in self._found.corners[len(self._first_matches) :]:
            self._first_matches.append(next(set_bits(self._matching(row)), len(self._nodes)))
        flags = np.packbits(np.asarray(self._first_matches) >= count, bitorder="little")
        return int.from_bytes(flags.tobytes(), "little")

    def is_plainly_sound(self) -> bool:
        """Whether there is an `else`, and no two rules that could conflict even overlap."""
        return self._tiers.otherwise != REFUSED and not any(
            rivals & self._index.meeting(cube)
            for at, cube in enumerate(self._index.cubes)
            if (rivals := self._order.conflicting(at))
        )

    def answered(self, node: int) -> Demand:
        """The demand that a row is in no gap and no conflict. `node` is that as a formula."""

        def objection(row: int) -> int | None:
            return ALWAYS if self._first_tier(self._matching(row))[1] == REFUSED else None

        return Demand(objection, lambda: node)

    def reached(self, at: int) -> Demand:
        """The demand that no earlier tier decides. The `else` comes after the last rule."""
        earlier = self._order.overriding(at) if at < len(self._nodes) else self._order.everything
        count = earlier.bit_length()
        sieve = partial(self._passing_first, count)
        return Demand(partial(self._unmatched, earlier), lambda: self._before[count], sieve)

    def alone(self, at: int) -> Demand:
        """The demand that no other rule of its tier matches."""
        others = self._order.same_tier(at) ^ 1 << at
        return Demand(partial(self._unmatched, others), partial(self._none_of, others))

    def decisive(self, at: int) -> Demand:
        """The demand that the outcome depends on whether a rule matches."""
        answer, order, circuit = self._answers[at], self._order, self._circuit
        beside, later = (
            self._order.same_tier(at) ^ 1 << at,
            order.everything ^ order.not_overridden_by(at),
        )
        allies = beside & order.by_answer[answer]

        def objection(row: int) -> int | None:
            matching = self._matching(row)
            if (clause := self._unmatched(order.overriding(at) | allies, row)) is not None:
                return clause
            below, given = self._first_tier(matching & later)
            if matching & beside or given != answer:
                return None
            # A later rule or the `else` gives the same, unless a rival comes no later than it.
            rivals = (beside | later) & order.rivals(answer)
            if below:
                rivals &= order.not_overridden_by(below.bit_length() - 1)
            if rivals.bit_count() > _FEW_RIVALS:
                return ALWAYS
            return circuit.any_of(
                [self._none_of(below) if below else NEVER, -self._none_of(rivals)]
            )

        def node() -> int:
            is_needless = circuit.all_of([self._none_of(beside), self._fallback(at)])
            return circuit.all_of([self.reached(at).node(), self._none_of(allies), -is_needless])

        return Demand(objection, cache(node), self.reached(at).sieve)

    @cached_property
    def _before(self) -> list[int]:
        """For each count, the node for "none of so many first rules matches"."""
        return [
            *accumulate(self._nodes, lambda a, b: self._circuit.all_of([a, -b]), initial=ALWAYS)
        ]

    def _fallback(self, at: int) -> int:
        """The node for "the tiers below this rule's give its answer"."""
        if (answer := self._answers[at]) not in self._fallbacks:
            node, nodes = ALWAYS if answer == self._tiers.otherwise else NEVER, []
            for tier in reversed(list(self._tiers.each_tier())):
                nodes += [node for _ in tier]
                node = with_tier_above(self._circuit, tier, answer, node)
            self._fallbacks[answer] = nodes[::-1]
        return self._fallbacks[answer][at]
