"""Satisfiability of a circuit's nodes.

Gates become clauses (Tseitin's encoding) only once a query needs them. Cells use the order
encoding: a variable says "at or past this cell", for just the cells at which some test changes.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from logictree.logic.core.circuit import NEVER, Circuit
from logictree.logic.core.links import UndecidedError
from logictree.logic.core.space import runs
from logictree.model.values import name_text
from logictree.runtime.budget import Budget
from logictree.runtime.errors import LimitError

MAX_THRESHOLDS = 50_000

# The clock and Ctrl-C get their turn after this many conflicts or propagations.
_CONFLICTS_PER_TURN, _PROPAGATIONS_PER_TURN = 5000, 2_000_000
_GATES_PER_TURN = 1024
# Glucose ends a turn only when it restarts, which with more gates can take minutes.
_MANY_GATES = 15_000
# Every loaded gate slows every answer, so those of old queries are dropped now and then.
_QUERIES_PER_LOAD = 200
_FEW_GATES = 500
# Dropping a node from an unsatisfiable core takes a proof, and no one reads a long list.
_FEW_SUSPECTS = 10
_FEW_DOUBTS = 4


class Solver:
    """Finds rows on which nodes of a circuit hold, or proves that there are none."""

    def __init__(self, circuit: Circuit, budget: Budget) -> None:
        self.circuit, self.space, self.budget = circuit, circuit.space, budget
        for attribute, cells in zip(self.space.attributes, self.space.sizes, strict=True):
            thresholds = cells - 1 - attribute.nullable
            if attribute.is_ordered and thresholds > MAX_THRESHOLDS:
                raise LimitError(
                    f"{name_text(attribute.name)} is tested against {thresholds:,} "
                    f"thresholds; the limit for a proof is {MAX_THRESHOLDS:,}."
                )
        self._real_cube = 0
        """The last answer in which the links found a row."""
        self._forget()

    def _forget(self) -> None:
        self._sat: Any = None
        self._variables: dict[int, int] = {}
        self._steps: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        self._count = self._queries = 0

    @property
    def loaded(self) -> int:
        """How many gates the solver has."""
        return len(self._variables)

    def possible(self, nodes: Sequence[int]) -> bool:
        """Whether the nodes are satisfiable together. Raises UndecidedError if z3 cannot tell.

        An answer that the links rule out becomes a clause, and the search goes on. One that they
        cannot decide is set aside, since another may be a real row.
        """
        self._queries += 1
        if self._queries > _QUERIES_PER_LOAD and self._count > _FEW_GATES:
            self._forget()
        links, doubts = self.space.links, list[UndecidedError]()
        asked = list(nodes)
        while self._is_satisfiable(asked):
            if links is None:
                return True
            try:
                self._real_cube = self._needed_cube(asked)
                if (obstacle := links.obstacle(self._real_cube)) is None:
                    return True
                self._load(tests := self.circuit.tests(obstacle))
                self._sat.add_clause([-self._literal(node) for node in tests])
            except UndecidedError as doubt:
                doubts.append(doubt)
                asked.append(-self.circuit.cube(doubt.cube))
                if len(doubts) > _FEW_DOUBTS:
                    break
        if doubts:
            raise doubts[0]
        return False

    def _is_satisfiable(self, nodes: Sequence[int]) -> bool:
        """Whether the nodes can hold together, by the clauses so far and without asking z3."""
        self.budget.check()
        if NEVER in nodes:
            return False
        self._load(nodes)
        assumptions = [self._literal(node) for node in nodes]
        while True:
            self._sat.conf_budget(_CONFLICTS_PER_TURN)
            self._sat.prop_budget(_PROPAGATIONS_PER_TURN)
            answer: bool | None = self._sat.solve_limited(assumptions, expect_interrupt=True)
            if answer is not None:
                return answer
            self.budget.check()

    def find(self, nodes: Sequence[int]) -> int | None:
        """A cube throughout which all the nodes hold, or None if no row satisfies them."""
        if not self.possible(nodes):
            return None
        if self.space.links:
            return self._real_cube
        model, cube = self._sat.get_model(), self.space.everything
        for place, steps in self._steps.items():
            field = self.space.fields[place]
            passed = bisect_left(steps, True, key=lambda step: model[step[1] - 1] < 0)
            first = steps[passed - 1][0] if passed else self.space.starts[place]
            stop = steps[passed][0] if passed < len(steps) else field.bit_length()
            cube ^= field ^ (1 << stop) - (1 << first)
        return cube

    def _needed_cube(self, nodes: Sequence[int]) -> int:
        """The cube of just those tests in the last answer that it takes to make the nodes hold.

        The answer gives every attribute a cell, and most such choices are needlessly impossible.
        """
        space, gates, model = self.space, self.circuit.gates, self._sat.get_model()
        cube, seen = space.everything, set[int]()

        def as_it_is(node: int) -> int:
            return abs(node) if model[self._variables[abs(node)] - 1] > 0 else -abs(node)

        def is_free(node: int) -> bool:
            test = self.circuit.literal(node)
            return node in seen or bool(test and cube & space.fields[test[0]] & ~test[1] == 0)

        pending, choices = list(nodes), list[int]()
        while pending or choices:
            if not pending:  # A false conjunction needs one false input, best one already there.
                false = [-each for each in gates[choices.pop()].inputs if as_it_is(each) != each]
                pending.append(next(filter(is_free, false), false[0]))
            if (node := pending.pop()) not in seen:
                seen.add(node)
                kind, inputs, place, literal, _ = gates[abs(node)]
                if kind == "test":
                    cube = space.narrowed(
                        cube, place, literal if node > 0 else space.fields[place] ^ literal
                    )
                elif kind == "and" and node < 0:
                    choices.append(-node)
                else:
                    pending += map(as_it_is, inputs)
        return cube

    def find_plain(self, nodes: Sequence[int]) -> int | None:
        """A cube as `find` gives it, with no more values missing than the nodes need."""
        if not self.possible(nodes):
            return None
        nodes = list(nodes)
        for place, missing in enumerate(self.space.missing):
            if missing and self.possible([*nodes, present := -self.circuit.test(place, missing)]):
                nodes.append(present)
        return self.find(nodes)

    def to_blame(self, given: Sequence[int], suspects: Sequence[int]) -> list[int]:
        """A few suspects that cannot hold together with the given nodes; none if all can.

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
        """Give the solver the clauses of each gate under the nodes that it lacks."""
        fresh = self.circuit.cone(nodes, skip=self._variables.__contains__)
        if self.loaded <= _MANY_GATES < self.loaded + len(fresh):
            self._forget()
            fresh = self.circuit.cone(nodes)
        if self._sat is None:
            from pysat.solvers import Glucose4, Minisat22

            self._sat = Minisat22() if len(fresh) > _MANY_GATES else Glucose4()
        for node in fresh:
            if not self._count % _GATES_PER_TURN:
                self.budget.check()
            gate = self.circuit.gates[node]
            self._variables[node] = output = self._new_variable()
            inputs = [self._literal(each) for each in gate.inputs]
            if gate.kind == "test":
                clauses = self._test_clauses(output, gate.place, gate.literal)
            elif gate.kind == "and":
                clauses = [[output, *(-each for each in inputs)], *([-output, a] for a in inputs)]
            elif gate.kind == "score":
                term, if_true, if_false = inputs
                clauses = [[output, -if_false], [output, -term, -if_true]]
                clauses += [[-output, if_true], [-output, term, if_false]]
            else:
                clauses = self._xor_clauses(output, inputs)
            for clause in clauses:
                self._sat.add_clause(clause)

    def _new_variable(self) -> int:
        self._count += 1
        return self._count

    def _xor_clauses(self, output: int, inputs: list[int]) -> list[list[int]]:
        a, clauses = inputs[0], []
        for b in inputs[1:]:
            odd = output if b == inputs[-1] else self._new_variable()
            clauses += [[-odd, a, b], [-odd, -a, -b], [odd, -a, b], [odd, a, -b]]
            a = odd
        return clauses

    def _test_clauses(self, output: int, place: int, literal: int) -> list[list[int]]:
        field, clauses = self.space.fields[place], []
        for verdict, cells in ((output, literal), (-output, field ^ literal)):
            for first, stop in runs(cells):
                before = [-self._step(place, first)] if first > self.space.starts[place] else []
                after = [self._step(place, stop)] if stop < field.bit_length() else []
                clauses.append([verdict, *before, *after])
        return clauses

    def _step(self, place: int, cell: int) -> int:
        """The variable for "at or past this cell", chained to its neighbours."""
        steps = self._steps[place]
        at = bisect_left(steps, (cell, 0))
        if at == len(steps) or steps[at][0] != cell:
            step = self._new_variable()
            if at:
                self._sat.add_clause([-step, steps[at - 1][1]])
            if at < len(steps):
                self._sat.add_clause([-steps[at][1], step])
            steps.insert(at, (cell, step))
        return steps[at][1]
