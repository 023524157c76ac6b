"""Satisfiability of a circuit's nodes.

Gates become clauses (Tseitin's encoding) only once a question needs them. Cells use the order
encoding: a variable says "at or past this cell", for just the cells at which some test changes.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from logictree.logic.engine.circuit import NEVER, Circuit
from logictree.logic.engine.deadline import Deadline
from logictree.logic.engine.space import Box, runs

# The clock and Ctrl-C get their turn after this many conflicts.
_CONFLICTS_PER_TURN = 5000
# Every loaded gate slows every answer, so those of old questions are dropped now and then.
_QUESTIONS_PER_LOAD = 200
_FEW_GATES = 500
# Clearing a suspect takes a proof, and no one reads a long list of them.
_FEW_SUSPECTS = 10


class Solver:
    def __init__(self, circuit: Circuit, deadline: Deadline) -> None:
        self.circuit, self.space, self.deadline = circuit, circuit.space, deadline
        self._forget()

    def _forget(self) -> None:
        self._sat: Any = None
        self._variables: dict[int, int] = {}
        self._steps: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._count = self._questions = 0

    def possible(self, nodes: Sequence[int]) -> bool:
        """Whether all the nodes hold on some row."""
        self.deadline.check()
        if NEVER in nodes:
            return False
        self._load(nodes)
        assumptions = [self._literal(node) for node in nodes]
        while True:
            self._sat.conf_budget(_CONFLICTS_PER_TURN)
            answer: bool | None = self._sat.solve_limited(assumptions, expect_interrupt=True)
            if answer is not None:
                return answer
            self.deadline.check()

    def find(self, nodes: Sequence[int]) -> Box | None:
        """A box throughout which all the nodes hold, or None if no row satisfies them."""
        if not self.possible(nodes):
            return None
        model, box = self._sat.get_model(), {}
        for name, steps in self._steps.items():
            passed = bisect_left(steps, True, key=lambda step: model[step[1] - 1] < 0)
            first = steps[passed - 1][0] if passed else 0
            stop = steps[passed][0] if passed < len(steps) else self.space[name].full.bit_length()
            box[name] = (1 << stop) - (1 << first)
        return box

    def find_plain(self, nodes: Sequence[int]) -> Box | None:
        """`find`, with no more values missing than the nodes need."""
        if not self.possible(nodes):
            return None
        nodes = list(nodes)
        for name, axis in self.space.items():
            if axis.domain.missing and self.possible(
                [*nodes, present := self.circuit.test(name, axis.present)]
            ):
                nodes.append(present)
        return self.find(nodes)

    def to_blame(self, given: Sequence[int], suspects: Sequence[int]) -> list[int]:
        """Some of the suspects that rule out the given nodes; none if even all of them don't.

        The given nodes must be possible by themselves.
        """
        if NEVER in suspects:
            return [NEVER]
        if self.possible([*given, *suspects]):
            return []
        core = set(self._sat.get_core() or ())
        blamed = [node for node in suspects if self._literal(node) in core]
        for node in blamed[::-1] if len(blamed) <= _FEW_SUSPECTS else ():
            if not self.possible([*given, *(rest := [each for each in blamed if each != node])]):
                blamed = rest
        return blamed

    def _literal(self, node: int) -> int:
        return self._variables[node] if node > 0 else -self._variables[-node]

    def _load(self, nodes: Sequence[int]) -> None:
        self._questions += 1
        if self._questions > _QUESTIONS_PER_LOAD and self._count > _FEW_GATES:
            self._forget()
        if self._sat is None:
            from pysat.solvers import Glucose4

            self._sat = Glucose4()
        for node in self.circuit.cone(nodes, skip=self._variables.__contains__):
            kind, inputs, name, mask = self.circuit.gates[node]
            self._count += 1
            self._variables[node] = output = self._count
            if kind == "test":
                clauses = self._test_clauses(output, name, mask)
            else:
                clauses = _gate_clauses(kind, output, [self._literal(each) for each in inputs])
            for clause in clauses:
                self._sat.add_clause(clause)

    def _test_clauses(self, output: int, name: str, mask: int) -> list[list[int]]:
        full, clauses = self.space[name].full, []
        for verdict, cells in ((output, mask), (-output, mask ^ full)):
            for first, stop in runs(cells):
                before = [-self._step(name, first)] if first else []
                after = [self._step(name, stop)] if stop < full.bit_length() else []
                clauses.append([verdict, *before, *after])
        return clauses

    def _step(self, name: str, cell: int) -> int:
        """The variable for "at or past this cell", chained to its neighbours."""
        steps = self._steps[name]
        place = bisect_left(steps, (cell, 0))
        if place == len(steps) or steps[place][0] != cell:
            self._count += 1
            if place:
                self._sat.add_clause([-self._count, steps[place - 1][1]])
            if place < len(steps):
                self._sat.add_clause([-steps[place][1], self._count])
            steps.insert(place, (cell, self._count))
        return steps[place][1]


def _gate_clauses(kind: str, output: int, inputs: list[int]) -> list[list[int]]:
    if kind == "and":
        return [[output, *(-each for each in inputs)], *([-output, each] for each in inputs)]
    a, b = inputs
    return [[-output, a, b], [-output, -a, -b], [output, -a, b], [output, a, -b]]
