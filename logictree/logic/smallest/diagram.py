"""Decisions as a reduced, ordered decision diagram (Bryant, 1986), with many-valued nodes.

Equal decisions are the same number, so the search solves each once, however it is reached.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from logictree.logic.cubes import Space
from logictree.logic.searching import CACHE_BYTES, Clock
from logictree.logic.smallest.plans import Plan
from logictree.logic.steps import Steps

Decision: TypeAlias = int
_Branches: TypeAlias = tuple[tuple[int, Decision], ...]

# A node, with its share of the search's answers; and the same for one remembered result.
_BYTES_A_NODE, _BYTES_A_RESULT = 900, 200


class Diagram:
    """A node's literals part the cells that its attribute can still take."""

    def __init__(self, space: Space, clock: Clock) -> None:
        self._space, self._clock = space, clock
        self._place: list[int] = []
        self._branches: list[_Branches] = []
        self.tested: list[int] = []
        """For each decision, a bit for the place of each attribute that it depends on."""
        self.outcomes: list[int] = []
        """For each decision, a bit for each outcome that it can give."""
        self.constants: dict[Decision, float] = {}
        self._made: dict[object, Decision] = {}
        self._results: dict[tuple[object, ...], Decision] = {}
        self._cells: dict[tuple[Decision, int], tuple[int, ...]] = {}
        self._bytes = 0

    def of_plan(self, plan: Plan) -> Steps[Decision]:
        if not plan.children:
            if plan.outcome not in self._made:
                leaf = self._add(plan.outcome, len(self._space.fields), ())
                self.outcomes[leaf] = 1 << len(self.constants)
                self.constants[leaf] = plan.outcome
            return self._made[plan.outcome]
        children = []
        for child in plan.children:
            children.append((yield self.of_plan(child)))
        # Cells that cannot reach the test may take any branch.
        first = self._space.fields[plan.place] - sum(plan.literals[1:])
        joined: Decision = yield self._joined(
            plan.place, (first, *plan.literals[1:]), tuple(children)
        )
        return joined

    def _joined(
        self, place: int, literals: tuple[int, ...], parts: tuple[Decision, ...]
    ) -> Steps[Decision]:
        """The decision that follows each part where its literal holds."""
        if (key := (literals, parts)) in self._results:
            return self._results[key]
        top = min(place, *(self._place[part] for part in parts))
        ways = [self._ways(part, top) for part in parts]
        if top == place:
            branches = [
                (cells & literal, child)
                for literal, each in zip(literals, ways, strict=True)
                for cells, child in each
            ]
        else:
            branches = []
            for cell in self._refined([cells for cells, _ in each] for each in ways):
                below = tuple(next(to for cells, to in each if cells & cell) for each in ways)
                branches.append((cell, (yield self._joined(place, literals, below))))
        return self._remembered(key, self._node(top, branches))

    def _ways(self, decision: Decision, place: int) -> _Branches:
        if self._place[decision] == place:
            return self._branches[decision]
        return ((self._space.fields[place], decision),)

    def given(self, decision: Decision, place: int, literal: int) -> Steps[Decision]:
        """What is left of a decision once an attribute is known to pass a literal."""
        if not self.tested[decision] >> place & 1:
            return decision
        if (key := (decision, literal)) in self._results:
            return self._results[key]
        if self._place[decision] == place:
            branches = [(cells & literal, child) for cells, child in self._branches[decision]]
        else:
            branches = []
            for cells, child in self._branches[decision]:
                if self.tested[child] >> place & 1:
                    child = yield self.given(child, place, literal)
                branches.append((cells, child))
        return self._remembered(key, self._node(self._place[decision], branches))

    def cells(self, decision: Decision, place: int) -> Steps[tuple[int, ...]]:
        """The groups of an attribute's cells that a decision tells apart, lowest first."""
        if self._place[decision] == place:
            return tuple(cells for cells, _ in self._branches[decision])
        if (decision, place) not in self._cells:
            partitions = set()
            for _, child in self._branches[decision]:
                if self.tested[child] >> place & 1:
                    partitions.add((yield self.cells(child, place)))
            groups = sorted(self._refined(partitions), key=_lowest_cell)
            self._cells[decision, place] = tuple(groups)
        return self._cells[decision, place]

    def _refined(self, partitions: Iterable[Sequence[int]]) -> list[int]:
        """The coarsest partition that parts any two cells that one of these does."""
        groups = [-1]
        for partition in partitions:
            self._clock.check()
            groups = [both for group in groups for part in partition if (both := group & part)]
        return groups

    def _node(self, place: int, branches: Iterable[tuple[int, Decision]]) -> Decision:
        merged: dict[Decision, int] = {}
        for cells, child in branches:
            if cells:
                merged[child] = merged.get(child, 0) | cells
        if len(merged) == 1:
            return next(iter(merged))
        pairs = ((cells, child) for child, cells in merged.items())
        key = tuple(sorted(pairs, key=lambda branch: _lowest_cell(branch[0])))
        return self._made[key] if key in self._made else self._add(key, place, key)

    def _add(self, key: object, place: int, branches: _Branches) -> Decision:
        self._bytes += _BYTES_A_NODE + len(branches) * (
            100 + self._space.everything.bit_length() // 7
        )
        if self._bytes > CACHE_BYTES:
            self._clock.stop("memory")
        tested, outcomes = bool(branches) << place, 0
        for _, child in branches:
            tested, outcomes = tested | self.tested[child], outcomes | self.outcomes[child]
        self._made[key] = decision = len(self._place)
        self._place.append(place)
        self._branches.append(branches)
        self.tested.append(tested)
        self.outcomes.append(outcomes)
        return decision

    def _remembered(self, key: tuple[object, ...], result: Decision) -> Decision:
        self._clock.check()
        if (len(self._results) + len(self._cells)) * _BYTES_A_RESULT > CACHE_BYTES // 4:
            self._results.clear()
            self._cells.clear()
        self._results[key] = result
        return result


def _lowest_cell(literal: int) -> int:
    return literal & -literal
