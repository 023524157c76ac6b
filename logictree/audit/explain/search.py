"""The search for a smallest reason for one row, and for the fewest changes to it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from logictree.audit.explain.nearest import (
    nearest_plain_value,
    nearest_working_value,
    preferred_points,
)
from logictree.logic.core.compiled import Compiled
from logictree.logic.core.decider import Decider
from logictree.logic.core.hitting_sets import smallest_subset
from logictree.logic.core.space import highest, lowest
from logictree.logic.core.widening import without_needless
from logictree.model.condition import RangeCondition, bit_array, set_bits
from logictree.model.expression import columns_of
from logictree.model.formula import conditions_in
from logictree.model.rules import Rule, RuleSet
from logictree.model.values import Category, Row, Value
from logictree.runtime.budget import STEP_SHARE

_MOST_REMEMBERED = 10_000_000
_outside: "WeakKeyDictionary[Compiled, dict[int, NDArray[Any]]]" = WeakKeyDictionary()


def _zeros(model: Compiled) -> NDArray[Any]:
    """An empty set of attributes for each leaf, of a type that has a bit for every attribute."""
    return np.zeros(len(model.terms), np.int64 if len(model.space.fields) < 63 else object)


def _leaves_outside(model: Compiled, place: int, cell: int) -> NDArray[Any]:
    """For each leaf, the attribute's bit if the leaf lacks a cell of it. Many rows share one."""
    known = _outside.setdefault(model, {})
    if cell not in known:
        if len(known) * len(model.terms) > _MOST_REMEMBERED:
            known.clear()
        known[cell] = bits = _zeros(model)
        bits[bit_array(model.index.apart(place, cell), len(bits))] = 1 << place
    return known[cell]


class RowSearch:
    """Finds one row's reason and counterfactual. A set of attributes is a bit mask of places.

    Those of a group in `alike` are interchangeable, so only how many are chosen matters.
    """

    def __init__(
        self,
        decider: Decider,
        row: Row,
        alike: Sequence[list[str]] = (),
        is_refused: Callable[[Row], bool] | None = None,
    ) -> None:
        """A counterfactual steps past the rows that `is_refused` for how their numbers round."""
        self._is_refused = is_refused
        self.decider, self.space, self.row = decider, decider.space, row
        given = {place: row[name] for name, place in self.space.place.items() if name in row}
        self._cells = {place: self.space.cell(place, value) for place, value in given.items()}
        self._others = [(1 << at, self.space.fields[at] ^ own) for at, own in self._cells.items()]
        self._all = sum(1 << place for place in given)
        self._alike = [sum(1 << self.space.place[name] for name in names) for names in alike]
        self.cube = self._with_own_cells(self._all)
        self.proven = True

    def _with_own_cells(self, attributes: int) -> int:
        """The rows that have the row's cells on some attributes."""
        return self.space.everything ^ sum([rest for bit, rest in self._others if bit & attributes])

    @cached_property
    def _outside(self) -> NDArray[Any]:
        """For each leaf, the attributes on which the row lies outside it."""
        model = self.decider.model
        return sum((_leaves_outside(model, *cell) for cell in self._cells.items()), _zeros(model))

    def _distances(self, leaves: int) -> list[int]:
        """The distinct sets of attributes that keep the row out of some leaves, in their order."""
        chosen = self._outside[bit_array(leaves, len(self._outside))]
        return list(dict.fromkeys(chosen.tolist()))

    def _smallest(self, suffices: Callable[[int], bool], known: list[int]) -> int:
        """A smallest set of attributes that suffices. It has one from each `known` set."""
        budget = self.decider.solver.budget.share(STEP_SHARE)
        chosen, proven = smallest_subset(self._all, suffices, budget, known, self._alike)
        self.proven &= proven
        return chosen

    def forcing(self, answer: int) -> int:
        """The cube of the row's cells on the fewest attributes that force an answer."""
        decider = self.decider
        if not decider.by_leaves:
            return self._with_own_cells(
                self._smallest(lambda at: decider.always(self._with_own_cells(at), answer), [])
            )
        # Some attributes suffice just if they keep the row out of every leaf with another answer.
        rivals = self._distances(decider.model.rivals(answer))
        return self._with_own_cells(self._smallest(lambda at: all(map(at.__and__, rivals)), rivals))

    def counterfactual(
        self, wanted: int, keep: Collection[str], commonest: Mapping[str, Sequence[Category]]
    ) -> tuple[Row, int] | None:
        """A row with a wanted answer, and its corner. A value is blanked only to save a change."""
        space = self.space
        kept = self._with_own_cells(
            sum(1 << place for name, place in space.place.items() if name in keep)
        )
        found = self._fewest_changes(wanted, kept)
        if found is None:
            return None
        columns = (place for place, each in enumerate(space.attributes) if not each.expression)
        blanks = sum(space.missing[place] for place in columns) & ~sum(self._cells.values())
        if found & blanks:
            plainer = self._fewest_changes(wanted, kept & ~blanks)
            if plainer is not None and len(self._changed_places(plainer)) <= len(
                self._changed_places(found)
            ):
                found = plainer
        changed = self._changed_places(found)
        if space.links or len(self._cells) < len(space.fields):
            row = self.row | space.example(found, self.row)
            found = space.cells_of(row)
        else:
            names = (space.attributes[place].name for place in changed)
            values = (space.value(place, found & space.fields[place]) for place in changed)
            row = self.row | dict(zip(names, values, strict=True))
        for place in changed:
            name = space.attributes[place].name
            value = self._best_value(row, found, place, wanted, commonest.get(name, ()))
            row[name], found = value, self._moved(row, found, place, value)
        return row, found

    def _moved(self, row: Row, corner: int, place: int, value: Value | None) -> int:
        """The corner of a row once one of its columns has another value."""
        space = self.space
        if space.links:
            return space.cells_of(row | {space.attributes[place].name: value})
        return space.replaced(corner, place, space.cell(place, value))

    def _changed_places(self, corner: int) -> list[int]:
        return [place for place, cell in self._cells.items() if not corner & cell]

    def _fewest_changes(self, wanted: int, allowed: int) -> int | None:
        """A corner of `allowed` with a wanted answer and the fewest of the row's cells changed."""

        def reached(freed: int) -> int | None:
            return self.decider.find(allowed & self._with_own_cells(self._all ^ freed), wanted)

        model = self.decider.model
        if reached(self._all) is None:
            return None
        if self.decider.by_leaves:
            leaves = model.giving(wanted) & model.meeting(allowed)
            freed = min(self._distances(leaves), key=int.bit_count)
        else:
            freed = self._smallest(lambda freed: reached(freed) is not None, [])
        return self.space.corner(reached(freed) or self.space.everything)

    def _best_value(
        self, row: Row, corner: int, place: int, wanted: int, commonest: Sequence[Category]
    ) -> Value | None:
        """The nearest or commonest value of one column with which a row keeps a wanted answer."""
        space, attribute = self.space, self.space.attributes[place]
        own, known = self.row[attribute.name], row[attribute.name]

        def works(value: Value) -> bool:
            if self._is_refused and self._is_refused(row | {attribute.name: value}):
                return False
            answer = self.decider.answer_at(self._moved(row, corner, place, value))
            return bool(wanted >> answer & 1)

        if not attribute.is_ordered:
            values = map(attribute.value_at, preferred_points(attribute, own, commonest))
            return next(filter(works, values), known)
        if own is None or known is None:
            return known
        if space.links and space.links.fields & space.fields[place]:
            return nearest_working_value(attribute, own, known, works)
        start = attribute.point_of(own) or 0.0
        cells = self._nearest_cells(corner, place, wanted)
        spans = (space.condition(place, cell) for cell in cells)
        found = [nearest_plain_value(at, start) for at in spans if isinstance(at, RangeCondition)]
        return min(found, key=lambda at: abs((attribute.point_of(at) or 0.0) - start))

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

    def assumed(self, corner: int) -> list[str]:
        """The columns that the row lacks and on which the answer at a corner depends."""
        unknown = [place for place in self.space.place.values() if place not in self._cells]
        if all(self.space.attributes[place].expression for place in unknown):
            return []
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
        """The rule that decides the row whatever its unknown values are, if one does."""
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
