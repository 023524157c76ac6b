"""Why an ensemble gives a row its outcome, and the fewest changes that would give another."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import partial, reduce
from operator import or_

import numpy as np

from logictree.audit.ensembles.goals import Goal, differing, giving
from logictree.audit.ensembles.search import Near, Search, first_row, neighbours
from logictree.audit.ensembles.sums import Cells, Sums, grid_of, predicted, side_of
from logictree.audit.explain.explanation import Explanation, sought_text
from logictree.audit.explain.nearest import nearest_plain_value, preferred_points
from logictree.logic.core.hitting_sets import smallest_subset
from logictree.model.condition import Condition, RangeCondition, compare, one_of
from logictree.model.ensemble import Doubles, Ensemble
from logictree.model.tree import Region
from logictree.model.values import Category, Outcome, Row, Value, name_text, some_of
from logictree.runtime.budget import STEP_SHARE, Budget, OutOfBudgetError
from logictree.runtime.errors import DataError

_LEAVES_A_SECOND = 1_500
"""How many leaves the search for a smallest reason may look at, for each second of the limit."""


def explain_ensemble(
    model: Ensemble,
    row: Row,
    to: Outcome | None,
    keep: Collection[str],
    commonest: Mapping[str, Sequence[Category]],
    budget: Budget,
) -> Explanation:
    """Explain a row of values from the model's domains. Attributes that it lacks are unknown."""
    search = _Explainer(model, row, budget)
    possible = search.possible()
    settled = len(possible) == 1
    found, sought = None, ""
    if to is not None or settled:
        outcomes = one_of(model.schema.target, possible if to is None else [to])
        goals = giving(model, ~outcomes if to is None else outcomes)
        found = search.counterfactual(goals, keep, commonest)
        sought = sought_text(to, keep)
    reason = search.reason() if settled else {}
    absent = [name for name in model.tested if name not in row]
    return Explanation(
        row=row,
        possible=list(possible),
        undecided=[] if settled else absent,
        reason=reason,
        counterfactual=found,
        counterfactual_outcome=None if found is None else predicted(model, found),
        proven=search.proven,
        _sought=sought,
        _assumed=absent,
    )


def ensemble_reason(model: Ensemble, row: Row, budget: Budget) -> Region:
    """Just the reason for a row that has a value for each attribute that the model tests."""
    return _Explainer(model, row, budget).reason()


class _Explainer:
    """The searches that explain one row. A set of its attributes is a bit mask of their places."""

    def __init__(self, model: Ensemble, row: Row, budget: Budget) -> None:
        self.model, self.row, self.budget, self.proven = model, row, budget, True
        self.grid = grid = grid_of(model)
        side = side_of(model, grid, budget)
        self.given = {
            grid.place[name]: grid.cell(grid.place[name], row[name])
            for name in model.tested
            if name in row
        }
        self.cube = self._keeping(-1)
        self.home = np.array([cells[0] for cells in grid.choices(self.cube)], dtype=np.intp)
        """The row itself, with some cell for each attribute that it lacks."""
        self.outcome = predicted(model, grid.example(grid.cube_at(self.home)))
        self.sums, self.rival_sums = Sums(grid, budget, side), Sums(grid, budget, side)
        if model.schema.is_regression:
            # Beside the row's own leaves, a tree that keeps its leaf plainly changes nothing.
            own = side._replace(fixed=dict(enumerate(self.home.tolist())))
            self.rival_sums, self.rivals = Sums(grid, budget, side, own), differing(model, model)
        else:
            self.rivals = giving(model, ~one_of(model.schema.target, [self.outcome]))
        self._forcing: list[int] = []
        self._rival_rows: list[int] = []

    def _keeping(self, places: int) -> int:
        """The rows that have the row's cells in some places."""
        cube = self.grid.everything
        for place, cell in self.given.items():
            if places >> place & 1:
                cube = self.grid.replaced(cube, place, cell)
        return cube

    def _forces(self, cube: int, effort: Budget | None = None) -> bool:
        """Whether every row of a cube gets the row's outcome."""
        if any(not cube & ~known for known in self._forcing):
            return True
        if self.grid.meeting(cube, self._rival_rows):
            return False
        if effort is not None:
            effort.spend(self.model.leaf_count)
        self.rival_sums.budget = effort or self.budget
        if (found := first_row([(self.rival_sums, cube, self.rivals)], self.home)) is None:
            self._forcing.append(cube)
            return True
        self._rival_rows.append(
            self.grid.cube_at(self._with_fewer_changes(self.rival_sums, found, self.rivals))
        )
        return False

    def _with_fewer_changes(self, sums: Sums, cells: Cells, goals: list[Goal]) -> Cells:
        """A row that meets a goal, with each change that it does not need taken back."""
        while changed := self._changed(cells):
            rows = np.repeat(cells[None], len(changed), axis=0)
            rows[range(len(changed)), changed] = self.home[changed]
            if not len(meeting := _meeting(sums, rows, goals)):
                break
            cells = meeting[0]
        return cells

    def _changed(self, cells: Cells) -> list[int]:
        """The places in which some cells differ from the row's own."""
        return [place for place in self.given if cells[place] != self.home[place]]

    def possible(self) -> list[Outcome]:
        """The outcomes that the attributes not given leave open."""
        if self._forces(self.cube):
            return [self.outcome]
        if self.model.schema.is_regression:
            absent = [name_text(name) for name in self.model.tested if name not in self.row]
            raise DataError(
                f"The number depends on {some_of(absent)}, which the row does not give."
            )
        target = self.model.schema.target
        return [each for each in target.values if self._may_give(one_of(target, [each]))]

    def _may_give(self, outcomes: Condition) -> bool:
        return first_row([(self.sums, self.cube, giving(self.model, outcomes))]) is not None

    def reason(self) -> Region:
        """Conditions on few attributes that force the outcome, open at either end if they can."""
        grid, places = self.grid, sum(1 << place for place in self.given)

        def suffices(some: int, effort: Budget | None = None) -> bool:
            return self._forces(self._keeping(some), effort)

        # With no time, this finds a reason with no needless part, and remembers what it asked.
        smallest_subset(places, suffices, Budget(0))
        steps = _LEAVES_A_SECOND * self.budget.seconds
        effort = Budget(self.budget.seconds_left * STEP_SHARE, steps=steps)
        chosen, proven = smallest_subset(places, partial(suffices, effort=effort), effort)
        self.proven &= proven
        cube, share = self._keeping(chosen), self.budget.share(STEP_SHARE)
        with suppress(OutOfBudgetError):
            for place, cell in self.given.items():
                values = grid.fields[place] ^ grid.missing[place]
                if chosen >> place & 1 and grid.attributes[place].is_ordered and cell & values:
                    for side in (values & cell - 1, values & -cell):
                        if self._forces(cube | side, share):
                            cube |= side
        tests = {test.attribute.name: test for test in grid.conditions(cube)}
        return {name: _rounded_inward(test, self.row[name]) for name, test in tests.items()}

    def counterfactual(
        self, goals: list[Goal], keep: Collection[str], commonest: Mapping[str, Sequence[Category]]
    ) -> Row | None:
        """The row that meets a goal with the fewest changes, each as slight as it can be."""
        grid, costs = self.grid, self._costs(commonest)
        cube = self._keeping(sum(1 << grid.place[name] for name in set(keep)))

        def cheapest(rows: Cells) -> Cells:
            found: Cells = rows[costs[rows].sum(axis=1).argmin()]
            return found

        if len(rows := _meeting(self.sums, neighbours(self.home, grid.choices(cube)), goals)):
            cells = cheapest(rows)
        elif (found := first_row([(self.sums, cube, goals)], self.home)) is not None:
            cells = self._with_fewer_changes(self.sums, found, goals)
        else:
            return None
        cells = self._fewest(cells, cube, goals)
        for place in self._changed(cells):
            choices = grid.choices(cube & grid.fields[place])
            cells = cheapest(_meeting(self.sums, neighbours(cells, choices), goals))
        return self._row_at(cells)

    def _costs(self, commonest: Mapping[str, Sequence[Category]]) -> Doubles:
        """For each cell, how unwelcome a change to it is: the far, the rare, and most a blank."""
        grid = self.grid
        costs = np.zeros(grid.everything.bit_length())
        for place in self.given:
            attribute, start, size = grid.attributes[place], grid.starts[place], grid.sizes[place]
            ranks = np.abs(np.arange(size) + start - self.home[place])
            if not attribute.is_ordered:
                own = self.row[attribute.name]
                points = preferred_points(attribute, own, commonest.get(attribute.name, ()))
                ranks[points] = range(len(points))
            costs[start : start + size] = 1 + ranks / size
            if grid.missing[place]:
                costs[start + size - 1] = 3
            costs[self.home[place]] = 0
        return costs

    def _fewest(self, cells: Cells, cube: int, goals: list[Goal]) -> Cells:
        """A row that meets a goal with as few changes as the time allows to be found."""
        sums = Sums(self.grid, self.budget.share(STEP_SHARE), *self.sums.sides)
        search = Search(sums, cube)
        # With every attribute given, the rows with one change have all been tried.
        least = 2 if len(self.given) == len(self.model.tested) else 0
        with suppress(OutOfBudgetError):
            for goal in goals:
                while (changes := len(self._changed(cells))) > least:
                    home = {place: int(self.home[place]) for place in self.given}
                    if (fewer := search.solve(goal, Near(home, changes - 1))) is None:
                        break
                    cells = self._with_fewer_changes(self.sums, fewer, goals)
            return cells
        self.proven = False
        return cells

    def _row_at(self, cells: Cells) -> Row:
        """The row, with each value that is not in these cells moved to the nearest that is."""
        grid, row = self.grid, dict(self.row)
        for name in self.model.tested:
            place = grid.place[name]
            if (cell := 1 << int(cells[place])) == self.given.get(place):
                continue
            passing, own = grid.condition(place, cell), row.get(name)
            if own is not None and isinstance(passing, RangeCondition) and passing.has_values:
                row[name] = nearest_plain_value(passing, passing.attribute.point_of(own) or 0.0)
            else:
                row[name] = grid.value(place, cell)
        return row


def _rounded_inward(test: Condition, own: Value | None) -> Condition:
    """A range narrowed to ends with as few decimals as a value within it, which still passes.

    So `x <= 7.500000000000001` becomes `x <= 7` for a row that has 6.
    """
    if not (isinstance(test, RangeCondition) and isinstance(own, float)):
        return test
    unit = Fraction(10) ** min(int(Decimal(repr(own)).normalize().as_tuple().exponent), 0)
    first, last = test.ends(test.spans[0])
    for cut, sign, end, toward in zip(
        test.spans[0], (">=", "<="), (first, last), (math.ceil, math.floor), strict=True
    ):
        if math.isfinite(cut):
            test &= compare(test.attribute, sign, float(toward(Fraction(repr(end)) / unit) * unit))
    return test


def _meeting(sums: Sums, rows: Cells, goals: list[Goal]) -> Cells:
    """Those of some rows that meet a goal."""
    totals = sums.totals(rows)
    return rows[reduce(or_, (goal.holds(totals) for goal in goals), np.zeros(len(rows), np.bool_))]
