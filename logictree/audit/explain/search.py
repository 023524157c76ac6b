"""The search for a smallest reason for one row, and for the fewest changes to it."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence

from logictree.audit.explain.nearest import (
    nearest_plain_value,
    nearest_working_value,
    preferred_points,
)
from logictree.logic.core.decider import Decider
from logictree.logic.core.hitting_sets import smallest_subset
from logictree.logic.core.space import highest, lowest
from logictree.logic.core.widening import without_needless
from logictree.model.condition import RangeCondition, set_bits
from logictree.model.expression import columns_of
from logictree.model.formula import conditions_in
from logictree.model.rules import Rule, RuleSet
from logictree.model.values import Category, Row, Value
from logictree.runtime.budget import STEP_SHARE


class RowSearch:
    """A set of the row's attributes is a bit mask of their places.

    Those of a group in `alike` are interchangeable, so only how many are chosen matters.
    """

    def __init__(self, decider: Decider, row: Row, alike: Sequence[list[str]] = ()) -> None:
        self.decider, self.space, self.row = decider, decider.space, row
        given = {place: row[name] for name, place in self.space.place.items() if name in row}
        self._values = given
        self._cells = {place: self.space.cell(place, value) for place, value in given.items()}
        self._others = [(1 << at, self.space.fields[at] ^ own) for at, own in self._cells.items()]
        self._all = sum(1 << place for place in given)
        self._alike = [sum(1 << self.space.place[name] for name in names) for names in alike]
        # Where attributes are computed, a leaf that looks near may hold no real row.
        self._by_leaves = decider.model.is_partition and not self.space.links
        self.cube = self._only(self._all)
        self.proven = True

    def _only(self, attributes: int) -> int:
        """The rows that have the row's cells on some attributes."""
        return self.space.everything ^ sum([rest for bit, rest in self._others if bit & attributes])

    def _distances(self, leaves: int) -> list[int]:
        """For each leaf, the attributes on which the row lies outside it."""
        cells, terms = sum(self._cells.values()), self.decider.model.terms
        bits, places = [1 << place for place in range(len(self.space.fields))], self.space.places
        outside = [cells & ~terms[leaf].cube for leaf in set_bits(leaves)]
        return [sum(map(bits.__getitem__, places(each))) for each in outside]

    def _smallest(self, suffices: Callable[[int], bool], known: list[int]) -> int:
        budget = self.decider.solver.budget.share(STEP_SHARE)
        chosen, proven = smallest_subset(self._all, suffices, budget, known, self._alike)
        self.proven &= proven
        return chosen

    def forcing(self, answer: int) -> int:
        """The cube of the row's cells on the fewest attributes that force an answer."""
        decider = self.decider
        if not self._by_leaves:
            return self._only(self._smallest(lambda at: decider.always(self._only(at), answer), []))
        # Some attributes suffice just if they keep the row out of every leaf with another answer.
        rivals = [*set(self._distances(decider.model.rivals(answer)))]
        return self._only(self._smallest(lambda at: all(map(at.__and__, rivals)), rivals))

    def counterfactual(
        self, wanted: int, keep: Collection[str], commonest: Mapping[str, Sequence[Category]]
    ) -> Row | None:
        """A row with a wanted answer. A value goes missing only if that saves a change."""
        space = self.space
        kept = self._only(sum(1 << place for name, place in space.place.items() if name in keep))
        found = self._fewest_changes(wanted, kept)
        if found is None:
            return None
        columns = (place for place, each in enumerate(space.attributes) if not each.expression)
        blanks = sum(space.missing[place] for place in columns) & ~sum(self._cells.values())
        if found & blanks:
            plainer = self._fewest_changes(wanted, kept & ~blanks)
            if plainer is not None and len(self._changed(plainer)) <= len(self._changed(found)):
                found = plainer
        row = self.row | space.example(found, self.row)
        for place in self._changed(found):
            name = space.attributes[place].name
            row[name] = self._best_value(row, place, wanted, commonest.get(name, ()))
        return row

    def _changed(self, corner: int) -> list[int]:
        return [place for place, cell in self._cells.items() if not corner & cell]

    def _fewest_changes(self, wanted: int, allowed: int) -> int | None:
        def reached(freed: int) -> int | None:
            return self.decider.find(allowed & self._only(self._all ^ freed), wanted)

        model = self.decider.model
        if reached(self._all) is None:
            return None
        if self._by_leaves:
            leaves = model.giving(wanted) & model.meeting(allowed)
            freed = min(self._distances(leaves), key=int.bit_count)
        else:
            freed = self._smallest(lambda freed: reached(freed) is not None, [])
        return self.space.corner(reached(freed) or self.space.everything)

    def _best_value(
        self, row: Row, place: int, wanted: int, commonest: Sequence[Category]
    ) -> Value | None:
        """The nearest or commonest value of one column with which a row keeps a wanted answer."""
        space, own = self.space, self._values[place]
        attribute = space.attributes[place]
        known = row[attribute.name]

        def works(value: Value) -> bool:
            corner = space.cells_of(row | {attribute.name: value})
            return bool(wanted >> self.decider.answer_at(corner) & 1)

        if not attribute.is_ordered:
            values = map(attribute.value_at, preferred_points(attribute, own, commonest))
            return next(filter(works, values), known)
        if own is None or known is None:
            return known
        if space.links and space.links.fields & space.fields[place]:
            return nearest_working_value(attribute, own, known, works)
        start = attribute.point_of(own) or 0.0
        cells = self._nearest_cells(space.cells_of(row), place, wanted)
        spans = (space.condition(place, cell) for cell in cells)
        found = [nearest_plain_value(at, start) for at in spans if isinstance(at, RangeCondition)]
        return min(found, key=lambda at: math.dist([attribute.point_of(at) or 0.0], [start]))

    def _nearest_cells(self, corner: int, place: int, wanted: int) -> list[int]:
        """On each side of the row's value, the nearest cell that gives what is wanted."""
        space, own, cells = self.space, self._cells[place], []
        values = space.fields[place] ^ space.missing[place]
        for side in (values & -(own << 1), values & own - 1):
            cell = 0
            while side and (part := self.decider.find(space.replaced(corner, place, side), wanted)):
                cell = lowest(part & side) if side > own else highest(part & side)
                side &= cell - 1 if side > own else -(cell << 1)
            if cell:
                cells.append(cell)
        return cells

    def assumed(self, counterfactual: Row) -> list[str]:
        """The columns not given on whose values a counterfactual's answer depends."""
        space = self.space
        unknown = [place for place in space.place.values() if place not in self._cells]
        if not self._not_given(space.everything):
            return []
        corner = space.cells_of(counterfactual)
        kept = [(self.decider, self.decider.answer_at(corner))]
        return self._not_given(~without_needless(corner, reversed(unknown), kept))

    def undecided(self) -> list[str]:
        """The columns not given that some term which may decide the row depends on."""
        tested = 0
        for number in set_bits(self.decider.live(self.cube)[0]):
            term = self.decider.model.terms[number]
            tested |= ~term.cube
            for test in (test for part in term.rest for test in conditions_in(part)):
                tested |= self.space.fields[self.space.place[test.attribute.name]]
        return self._not_given(tested)

    def _not_given(self, bits: int) -> list[str]:
        """The columns behind the attributes that have any of these bits, less the row's own."""
        space = self.space
        places = sorted(space.places(bits & space.everything))
        columns = columns_of(space.attributes[place] for place in places)
        return [each.name for each in columns if each.name not in self.row]

    def deciding_rule(self, rule_set: RuleSet) -> Rule | None:
        """The first rule that may match, if it must. The decider's own rules are in its order."""
        decider, tests = self.decider, self.decider.circuit.tests(self.cube)
        terms = decider.model.terms
        for number in set_bits(decider.model.meeting(self.cube)):
            if decider.solver.possible([*tests, decider.matches(number)]):
                source = terms[number].source
                sides = (
                    decider.matches(at) for at, term in enumerate(terms) if term.source == source
                )
                may_fail = decider.solver.possible([*tests, -decider.circuit.any_of(sides)])
                return None if may_fail else rule_set.rules[source]
        return None
