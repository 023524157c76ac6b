"""Gathering rows until every goal that some row can meet is met."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from logictree.audit.cases.found_rows import FoundRows
from logictree.logic.core.circuit import ALWAYS, Circuit
from logictree.logic.core.links import UndecidedError
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import Space, highest, lowest
from logictree.logic.core.tiers import REFUSED, Outputs, differing
from logictree.model.condition import Condition, anything, set_bits, within
from logictree.model.expression import with_operands
from logictree.model.schema import Attribute
from logictree.model.values import Row, Value
from logictree.runtime.budget import Budget

_ROWS_TO_ALTER, _GUESSES, _TRIES_FOR_A_PLAIN_CELL = 8, 8, 3


class Demand(NamedTuple):
    """A part of a goal that is quick to try on one row, but long to give to the solver."""

    objection: Callable[[int], int | None]
    """None if a row meets it. Else a short node that it implies and the row fails, or ALWAYS."""
    node: Callable[[], int]
    sieve: Callable[[], int] = lambda: -1
    """The rows found so far that may meet it."""


Goal: TypeAlias = Sequence[int | Demand]
"""Nodes and demands that must all hold, with the cheapest to evaluate first."""


class Search:
    """Gathers rows that meet goals. A row is one cell in each field of its space.

    An ordered attribute has a cell for each *landmark*, a point worth trying. Where something is
    computed from the attribute, the values between landmarks have cells of their own too.
    """

    def __init__(
        self,
        attributes: Sequence[Attribute],
        landmarks: Mapping[str, Mapping[float, bool]],
        budget: Budget,
        is_refused: Callable[[Row], bool] | None = None,
    ) -> None:
        """`is_refused` tells the rows that have no answer because of how their numbers round."""
        self._is_refused, self._avoided = is_refused, list[int]()
        linked = {
            each.name for each in with_operands(each for each in attributes if each.expression)
        }
        cuts = []
        for attribute in attributes:
            points = list(landmarks.get(attribute.name, ()))
            if attribute.name in linked:
                cuts += [within(attribute, [(attribute.before(at), at)]) for at in points]
            else:
                cuts += [within(attribute, [(-math.inf, at)]) for at in points[:-1]]
        self.space = space = Space(map(anything, attributes), cuts)
        self.circuit, self.budget, self.found = Circuit(space), budget, FoundRows(space)
        # Every loaded gate slows every answer, so short goals get a solver of their own.
        self._short, self._whole = Solver(self.circuit, budget), Solver(self.circuit, budget)
        self._linked = space.links.fields if space.links else 0
        self._values: dict[int, Value] = {}
        """The landmark that each cell stands for."""
        self._plain = space.everything
        """The cells that read well: round numbers, listed values, and nothing missing."""
        self._between = 0
        for place, attribute in enumerate(attributes):
            self._mark_cells(place, landmarks.get(attribute.name, {}))
        self._with_odd_cells = space.places(space.everything ^ self._plain)

    def _mark_cells(self, place: int, landmarks: Mapping[float, bool]) -> None:
        space, attribute = self.space, self.space.attributes[place]
        values = space.fields[place] ^ space.missing[place]
        plain = values ^ highest(values) if attribute.open and attribute.values else values
        if landmarks:
            plain, between = 0, values
            for point, is_plain in landmarks.items():
                cell = space.cell(place, value := attribute.value_at(point))
                self._values[cell.bit_length()], between = value, between & ~cell
                plain |= cell if is_plain else 0
            self._between |= between
        self._plain = space.replaced(self._plain, place, plain or values)

    def test(self, test: Condition) -> int:
        """The circuit's node for a condition."""
        return self.circuit.test(*self.space.literal(test))

    def differs(self, outputs: Outputs, edited: Outputs) -> int:
        """The node for "the first outputs give an outcome that the edited ones do not"."""
        answered = {answer: node for answer, node in outputs.items() if answer != REFUSED}
        return differing(self.circuit, answered, edited)

    def may_hold(self, node: int) -> bool:
        """False only if a node is proven to hold on no row."""
        with suppress(UndecidedError):
            return self._whole.possible([node])
        return True

    def _is_possible(self, goal: Goal) -> bool:
        return self._is_met(goal) or self._row_for(goal) is not None

    def meet(self, goal: Goal) -> bool:
        """Whether some row can meet a goal. One is added unless a row found so far does."""
        self.budget.check()
        if self._is_met(goal):
            return True
        if (row := self._row_for(goal)) is not None:
            self.found.add(row)
        return row is not None

    def meet_around(self, test: Condition, given: Goal, among: int = -1) -> None:
        """Add rows that meet `given` nearest to each side of a test's bounds, and on *missing*.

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

    def _meet_nearest(self, place: int, cells: int, given: Goal, *, rising: bool) -> None:
        """Add a row that meets `given` in the lowest cell that allows it, or else the highest."""

        def goal(distance: int) -> Goal:
            # No edit moves a bound to between two landmarks, so the next one does as well.
            if rising:
                near = cells & (lowest(cells) << distance + 1) - 1
                near |= cells & (near & self._between) << 1
            else:
                near = cells & -((highest(cells) >> distance) or 1)
                near |= cells & (near & self._between) >> 1
            return [self.circuit.test(place, near), *given]

        if cells and not self.meet(goal(0)):
            span = cells.bit_length() - lowest(cells).bit_length()
            if span and self._is_possible(goal(span)):
                distances = range(span)
                self.meet(
                    goal(bisect_left(distances, True, key=lambda n: self._is_possible(goal(n))))
                )

    def _is_met(self, goal: Goal) -> bool:
        nodes, demands = _parts(goal)
        rows = self._candidates(nodes, demands)
        while rows:
            if (clause := _objection(demands, self.found.corners[next(set_bits(rows))])) is None:
                return True
            rows &= rows - 1 & self.circuit.evaluate([clause], self.found.passing)[0]
        return False

    def _candidates(self, nodes: list[int], demands: list[Demand]) -> int:
        """The rows found so far on which the nodes hold, and which may meet the demands."""
        rows = self.found.everything
        for demand in demands:
            rows &= demand.sieve()
        for node in nodes:
            rows = rows and rows & self.circuit.evaluate([node], self.found.passing)[0]
        return rows

    def _altered_row(self, nodes: list[int], demands: list[Demand]) -> int | None:
        """A recent row that meets a goal once one cell is changed to pass the goal's first test."""
        if not (nodes and (test := self.circuit.literal(nodes[0]))) or test[1] & self._linked:
            return None
        place, literal = test
        cell = lowest(literal & self._plain or literal)
        rows = self._candidates(nodes[1:], demands)
        for _ in range(min(_ROWS_TO_ALTER, rows.bit_count())):
            for plain in self._made_plain(self.found.corners[rows.bit_length() - 1], place):
                row = self.space.replaced(plain, place, cell)
                if all(self.circuit.hold_at(nodes, row)) and _objection(demands, row) is None:
                    return row
            rows ^= highest(rows)
        return None

    def _made_plain(self, row: int, ignored: int) -> list[int]:
        """A row with its one odd cell, such as 40.001, rounded each way; none if it has more."""
        space = self.space
        if not (odd := row & ~self._plain & ~self._linked & ~space.fields[ignored]):
            return [row]
        place, *others = space.places(odd)
        plain = 0 if others else self._plain & space.fields[place]
        above, below = plain & -odd, plain & odd - 1
        cells = [lowest(above), highest(below) if below else 0]
        return [space.replaced(row, place, cell) for cell in cells if cell]

    def _row_for(self, goal: Goal) -> int | None:
        """A row that meets a goal and is not refused. The cells of one that is are then avoided."""
        while (row := self._any_row_for([*goal, *self._avoided])) is not None:
            if not (self._is_refused and self._is_refused(self.space.example(row))):
                return row
            self._avoided.append(-self.circuit.cube(row | self.space.everything ^ self._linked))
        return None

    def _any_row_for(self, goal: Goal) -> int | None:
        """A row that meets a goal: an old one altered, a guess that learns, or else a proof."""
        nodes, demands = _parts(goal)
        if demands and (row := self._altered_row(nodes, demands)) is not None:
            return row
        for _ in range(_GUESSES):
            row = self._plain_row(self._short, nodes)
            if row is None or (clause := _objection(demands, row)) is None:
                return row
            if clause == ALWAYS:
                break
            nodes.append(clause)
        return self._plain_row(self._whole, [*nodes, *(each.node() for each in demands)])

    def _plain_row(self, solver: Solver, nodes: list[int]) -> int | None:
        """A row on which the nodes hold, with each cell in turn as plain as they allow."""
        if (cube := solver.find(nodes)) is None:
            return None
        nodes, space = list(nodes), self.space
        for place in reversed(self._with_odd_cells):
            field = space.fields[place]
            for _ in range(_TRIES_FOR_A_PLAIN_CELL):
                if cube & field & self._plain:
                    break
                other = None
                with suppress(UndecidedError):
                    other = solver.find(
                        [*nodes, elsewhere := -self.circuit.test(place, cube & field)]
                    )
                if other is None:
                    break
                cube = other
                nodes.append(elsewhere)
            if not cube & field & self._plain or cube & field != field:
                nodes.append(self.circuit.test(place, cube & field))
        for place in reversed(self._with_odd_cells):
            cube = self._at_a_landmark(cube, place)
        return space.corner(cube)

    def _at_a_landmark(self, cube: int, place: int) -> int:
        """A cube with one of the plainest cells of an attribute, if a row is still in it."""
        literal = cube & self.space.fields[place]
        if self.space.attributes[place].expression and literal.bit_count() > 2:
            return cube  # Its columns would have to bend to a value that no goal asks for.
        for cells in (literal & self._plain, literal & ~self._between & ~self.space.missing[place]):
            narrower = self.space.replaced(cube, place, lowest(cells))
            with suppress(UndecidedError):
                if cells and (not cells & self._linked or self.space.is_possible(narrower)):
                    return narrower
        return cube

    def rows(self) -> list[Row]:
        """The values of the columns in each row found."""
        space, rows, row, last = self.space, [], dict[str, Value | None](), 0
        for corner in self.found.corners:
            row = space.example(corner) if space.links else dict(row)
            # Most columns are as in the row before.
            changed = space.places(corner & ~self._linked & (-1 if space.links else ~last))
            for place in reversed(changed):
                cell = corner & space.fields[place]
                landmark = self._values.get(cell.bit_length())
                value = space.value(place, cell) if landmark is None else landmark
                row[space.attributes[place].name] = value
            rows.append(row)
            last = corner
        return rows


def _parts(goal: Goal) -> tuple[list[int], list[Demand]]:
    nodes = [each for each in goal if isinstance(each, int)]
    return nodes, [each for each in goal if isinstance(each, Demand)]


def _objection(demands: Iterable[Demand], row: int) -> int | None:
    return next((node for each in demands if (node := each.objection(row)) is not None), None)
