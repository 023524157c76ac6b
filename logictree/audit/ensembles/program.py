"""The choice of one row, and of the terms that it reaches, as an integer program for HiGHS.

The encoding follows Kantchelian, Tygar and Joseph, "Evasion and Hardening of Tree Ensemble
Classifiers" (2016): a binary variable for each cut of an attribute, and a real one for each leaf.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import highspy
import numpy as np

from logictree.audit.ensembles.sums import Cells, Grid
from logictree.model.condition import set_bits
from logictree.model.ensemble import Doubles
from logictree.runtime.budget import Budget
from logictree.runtime.errors import LimitError

_SLACK = 2e-6
"""How far an inequality is loosened, in units of its largest weight. It is above the solver's
tolerances, so that no row is lost to them, and the caller checks each row exactly."""
_MOST_LITERALS_NESTED = 64
_HEURISTICS = ("rins", "rens", "root_reduced_cost", "feasibility_jump")
_OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "mip_max_improving_sols": 1,
    # Hill climbing has failed already, so there is most likely no row. Plain branching shows that
    # several times sooner than the defaults, which spend their time on heuristics and on cuts.
    **{f"mip_heuristic_run_{name}": False for name in _HEURISTICS},
    "mip_heuristic_effort": 0.0,
    "presolve": "off",
    "mip_pscost_minreliable": 0,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_lp_age_limit": 0,
    "mip_pool_soft_limit": 1,
}


class Program:
    """Variable `i` is 1 where the row lies in term `i`. The variables of the cuts follow."""

    def __init__(
        self, grid: Grid, cube: int, groups: Sequence[Sequence[int]], home: Mapping[int, int]
    ) -> None:
        """The terms in `groups` must meet the `cube`. The cells of `home` are kept apart."""
        self._grid, self._cube, self._home = grid, cube, home
        self._terms = self._variables = sum(map(len, groups))
        self._rows: list[tuple[list[int], list[float], float, float]] = []
        self._costs = np.zeros(self._terms)
        asking: list[tuple[int, dict[int, list[int]]]] = []
        first = 0
        for cubes in groups:
            terms = list(range(first, first := first + len(cubes)))
            self._rows.append((terms, [1.0] * len(terms), 1, 1))
            asking += self._terms_by_literal(terms, cubes).items()
        edges = cube ^ cube << 1
        for literal in (literal for _, by_literal in asking for literal in by_literal):
            edges |= literal ^ literal << 1
        for bit in home.values():
            edges |= 0b11 << bit
        self._pieces = [
            self._add_pieces(place, edges & cube & field) for place, field in enumerate(grid.fields)
        ]
        for place, by_literal in asking:
            self._tie_to_cells(place, by_literal)

    def _terms_by_literal(
        self, terms: list[int], cubes: Sequence[int]
    ) -> dict[int, dict[int, list[int]]]:
        """For each place that a group tests, its terms by their literal there."""
        found: defaultdict[int, dict[int, list[int]]] = defaultdict(dict)
        for term, cube in zip(terms, cubes, strict=True):
            for place in self._grid.places(self._cube & ~cube):
                literal = cube & self._cube & self._grid.fields[place]
                found[place].setdefault(literal, []).append(term)
        return found

    def _add_pieces(self, place: int, starts: int) -> tuple[list[int], int]:
        """The first cell of each piece of a field that no literal cuts, and its first variable.

        Each piece but the last has a variable. It is 1 if the row's cell is in that piece or, for
        an ordered attribute, in an earlier one.
        """
        cells, first = list(set_bits(starts)), self._variables
        self._variables += len(cells) - 1
        if not self._grid.attributes[place].is_ordered:
            self.require_count(range(first, self._variables), 0, 1)
            return cells, first
        for cut in range(first + 1, self._variables):
            self._rows.append(([cut - 1, cut], [1.0, -1.0], -math.inf, 0))
        return cells, first

    def _outside(self, place: int, literal: int) -> tuple[list[int], list[float], int]:
        """Variables, weights and a constant whose sum is -1 where a literal holds, and else 0."""
        cells, first = self._pieces[place]
        passes = [literal >> cell & 1 for cell in cells]
        is_ordered = self._grid.attributes[place].is_ordered
        weights = {
            first + at: float(passes[at + 1 if is_ordered else -1] - passes[at])
            for at in range(len(cells) - 1)
        }
        used = [variable for variable, weight in weights.items() if weight]
        return used, [weights[variable] for variable in used], -passes[-1]

    def _tie_to_cells(self, place: int, by_literal: dict[int, list[int]]) -> None:
        """Require the terms of a group that lie within a literal to be 0 unless it holds."""
        for literal, terms in by_literal.items():
            if len(by_literal) <= _MOST_LITERALS_NESTED:
                terms = [t for own, some in by_literal.items() if not own & ~literal for t in some]
            cuts, weights, constant = self._outside(place, literal)
            self._rows.append((terms + cuts, [1.0] * len(terms) + weights, -math.inf, -constant))

    def require_total(self, weights: Doubles, least: float) -> None:
        """Require a weighted sum of the terms to reach `least`, or very nearly."""
        if largest := float(np.abs(weights).max(initial=0)):
            # The solver drops weights below 1e-9, which may cost each group that much.
            bound = least / largest - _SLACK - 1e-9 * len(self._rows)
            terms = np.flatnonzero(np.abs(weights) > 1e-9 * largest)
            self._rows.append(
                (terms.tolist(), (weights[terms] / largest).tolist(), bound, math.inf)
            )
            self._costs -= weights / largest

    def require_count(self, terms: Iterable[int], least: float, most: float) -> None:
        """Require the row to lie in from `least` to `most` of some terms."""
        terms = list(terms)
        self._rows.append((terms, [1.0] * len(terms), least, most))

    def require_changes(self, most: int) -> None:
        """Allow the row to leave `home` in at most so many places."""
        kept = [
            self._outside(place, 1 << bit)
            for place, bit in self._home.items()
            if self._cube >> bit & 1
        ]
        cuts = [cut for own, _, _ in kept for cut in own]
        weights = [weight for _, own, _ in kept for weight in own]
        constant = sum(own for _, _, own in kept)
        self._rows.append((cuts, weights, -math.inf, most - len(self._home) - constant))

    def solve(self, budget: Budget) -> tuple[Cells, list[int]] | None:
        """Some row that meets all that is required, with its terms; None if there is none."""
        values = self._values(budget)
        if values is None:
            return None
        row = [
            cells[int(np.argmax(np.append(values[first : first + len(cells) - 1], 1) > 0.5))]
            for cells, first in self._pieces
        ]
        return np.array(row, dtype=np.intp), np.flatnonzero(values[: self._terms] > 0.5).tolist()

    def _values(self, budget: Budget) -> Doubles | None:
        """The variables' values in a solution from HiGHS, or None if there is no solution."""
        # The solver calls a program with no variables neither feasible nor infeasible.
        solver, count = highspy.Highs(), max(self._variables, 1)
        for name, value in _OPTIONS.items():
            solver.setOptionValue(name, value)
        solver.addVars(count, np.zeros(count), np.ones(count))
        solver.changeColsCost(self._terms, np.arange(self._terms, dtype=np.int32), self._costs)
        cuts = np.arange(self._terms, count, dtype=np.int32)
        solver.changeColsIntegrality(len(cuts), cuts, np.ones(len(cuts), dtype=np.uint8))
        indices, weights, least, most = zip(([], [], 0, 0), *self._rows, strict=True)
        starts = np.cumsum([0, *map(len, indices)], dtype=np.int32)
        solver.addRows(
            len(indices),
            np.array(least, dtype=np.float64),
            np.array(most, dtype=np.float64),
            int(starts[-1]),
            starts[:-1],
            np.array([index for row in indices for index in row], dtype=np.int32),
            np.array([weight for row in weights for weight in row], dtype=np.float64),
        )
        solver.setOptionValue("time_limit", budget.seconds_left + 1)
        solver.HandleUserInterrupt = True
        with ThreadPoolExecutor(max_workers=1) as worker:
            try:
                budget.wait_for(worker.submit(solver.run))
            finally:
                solver.cancelSolve()
        if solver.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
            return None
        if solver.getInfo().primal_solution_status != highspy.kSolutionStatusFeasible:
            budget.check()
            status = solver.modelStatusToString(solver.getModelStatus())
            raise LimitError(f"The solver stopped with no verdict: {status}.")
        return np.array(solver.getSolution().col_value)
