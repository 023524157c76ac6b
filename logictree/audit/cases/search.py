"""Gathering rows until every goal that some row can meet is met."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence

import numpy as np

from logictree.logic.core.circuit import NEVER, Circuit
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space, highest, lowest
from logictree.logic.core.tiers import REFUSED, Outputs
from logictree.model.condition import Condition, anything, set_bits, within
from logictree.model.points import Points
from logictree.model.schema import Schema
from logictree.runtime.budget import Budget


class Search:
    """A goal is a list of nodes that must all hold, with the cheapest to evaluate first.

    An ordered attribute has a cell for each of its landmarks, so a row is one cell in each field.
    """

    def __init__(
        self, schema: Schema, landmarks: Mapping[str, Mapping[float, bool]], budget: Budget
    ) -> None:
        cuts = [
            within(schema[name], [(-math.inf, point)])
            for name, points in landmarks.items()
            for point in list(points)[:-1]
        ]
        self.space = space = Space(map(anything, schema.attributes), cuts)
        self.circuit, self.budget = Circuit(space), budget
        self.rows: list[int] = []
        self._solver, self._landmarks = Solver(self.circuit, budget), landmarks
        self._passed: dict[int, tuple[int, int]] = {}
        self._plain = [self._plain_cells(place) for place in range(len(schema))]

    def _plain_cells(self, place: int) -> int:
        """The cells that read well: round numbers, listed values, and nothing missing."""
        space, attribute = self.space, self.space.attributes[place]
        flags = self._landmarks.get(attribute.name, {}).values() or [True] * len(attribute.values)
        cells = sum(flag << cell for cell, flag in enumerate(flags)) or 1
        return cells << space.starts[place]

    def test(self, test: Condition) -> int:
        return self.circuit.test(*self.space.literal(test))

    def differs(self, outputs: Outputs, edited: Outputs) -> int:
        """The node for "the first outputs give an outcome that the edited ones do not"."""
        return self.circuit.any_of(
            self.circuit.all_of([node, -edited.get(answer, NEVER)])
            for answer, node in outputs.items()
            if answer != REFUSED
        )

    def is_possible(self, goal: Sequence[int]) -> bool:
        return self._solver.possible(goal)

    def meet(self, goal: Sequence[int]) -> bool:
        """Add a row that meets a goal, unless one does. False if no row can."""
        self.budget.check()
        if self._is_met(goal):
            return True
        if not self._solver.possible(goal):
            return False
        plain = [self.circuit.test(*literal) for literal in enumerate(self._plain)]
        while blamed := self._solver.to_blame(goal, plain):
            plain.remove(blamed[-1])
        self._add(self._solver.find([*goal, *plain]) or 0)
        return True

    def meet_around(self, test: Condition, given: Sequence[int], among: int = -1) -> None:
        """Meet `given` as near as can be on each side of each bound of a test, and on *missing*.

        Moving a bound changes the rows between its two places, so the nearest catches any move.
        Only the cells in `among` are tried.
        """
        space, attribute = self.space, test.attribute
        place, literal = space.literal(test)
        values = space.fields[place] ^ space.missing[place]
        if attribute.is_ordered or attribute.ranked:
            bounds = [1 << at for at in set_bits((literal ^ literal << 1) & values & values << 1)]
            if not (bounds or test.missing):  # Its bound is at an end of the range, or past it.
                bounds = [lowest(values), highest(values) << 1]
            for bound in bounds:
                self._meet_nearest(place, values & among & bound - 1, given, rising=False)
                self._meet_nearest(place, values & among & -bound, given, rising=True)
        for cells in (literal & values, ~literal & values, space.missing[place]):
            self.meet([self.circuit.test(place, cells & among), *given])

    def _meet_nearest(self, place: int, cells: int, given: Sequence[int], *, rising: bool) -> None:
        """Meet `given` in the lowest of some cells that allows it, or else in the highest."""

        def goal(distance: int) -> list[int]:
            if rising:
                near = cells & (lowest(cells) << distance + 1) - 1
            else:
                near = cells & -((highest(cells) >> distance) or 1)
            return [self.circuit.test(place, near), *given]

        if cells and not self.meet(goal(0)):
            span = cells.bit_length() - lowest(cells).bit_length()
            if span and self.is_possible(goal(span)):
                distances = range(span)
                self.meet(
                    goal(bisect_left(distances, True, key=lambda n: self.is_possible(goal(n))))
                )

    def _is_met(self, goal: Sequence[int]) -> bool:
        rows = (1 << len(self.rows)) - 1
        for node in goal:
            rows = rows and rows & self.circuit.evaluate([node], self._passing)[0]
        return bool(rows)

    def _passing(self, _place: int, literal: int) -> int:
        """The bit set of the rows that pass a literal. Only rows that are new to it are tried."""
        passing, tried = self._passed.get(literal, (0, 0))
        for row in range(tried, len(self.rows)):
            passing |= bool(self.rows[row] & literal) << row
        self._passed[literal] = passing, len(self.rows)
        return passing

    def _add(self, cube: int) -> None:
        cells = zip(self._plain, self.space.fields, strict=True)
        self.rows.append(sum(lowest(cube & plain or cube & field) for plain, field in cells))

    def points(self) -> Points:
        """The rows found, as a column of points for each attribute."""
        columns = {}
        for place, attribute in enumerate(self.space.attributes):
            points: list[float | None] = list(range(attribute.width))
            if attribute.is_ordered:
                usual = attribute.point_of(anything(attribute).example())
                points = list(self._landmarks.get(attribute.name, [usual]))
            by_cell = np.array([*points, math.nan], dtype=np.float64)
            field, start = self.space.fields[place], self.space.starts[place]
            cells = [(row & field).bit_length() - 1 - start for row in self.rows]
            columns[attribute.name] = by_cell[cells]
        return columns
