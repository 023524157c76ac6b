"""Why a row gets its outcome, and the fewest changes that would give it another."""

import math
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from fractions import Fraction
from weakref import WeakKeyDictionary

from logictree.audit.explain.definition_values import definition_values
from logictree.audit.explain.explanation import Explanation
from logictree.audit.explain.symmetry import interchangeable
from logictree.logic.core.circuit import Circuit
from logictree.logic.core.compiled import Answers, Compiled, compile_model, space_of
from logictree.logic.core.decider import Decider
from logictree.logic.core.hitting_sets import smallest_subset
from logictree.logic.core.sat import Solver
from logictree.logic.core.space import highest, lowest
from logictree.logic.core.tiers import REFUSED
from logictree.logic.core.widening import widened, without_needless
from logictree.model.condition import Condition, RangeCondition, set_bits
from logictree.model.formula import conditions_in
from logictree.model.rules import Rule, RuleSet
from logictree.model.tree import Model, Region, Tree, branches
from logictree.model.values import Outcome, Row, Value, name_text, row_text, value_text
from logictree.runtime.budget import STEP_SHARE, Budget
from logictree.runtime.errors import ModelError

_MOST_DIGITS = 18
_prepared: "WeakKeyDictionary[Model, tuple[Compiled, Answers]]" = WeakKeyDictionary()


def explain_row(
    model: Model, row: Row, to: Outcome | None, keep: Collection[str], budget: Budget
) -> Explanation:
    """Explain a row of values from the model's domains. Attributes that it lacks are unknown."""
    compiled, answers = _compiled(model)
    alike = [] if compiled.plain == compiled.everything else interchangeable(model, row, keep)
    search = _Search(Decider(compiled, Solver(Circuit(compiled.space), budget)), row, alike)
    possible = search.decider.answers_in(search.cube)
    if possible == [REFUSED]:
        raise ModelError(
            f"The rules have a gap or a conflict at {row_text(row)}, so there is no outcome to "
            "explain. `check` names the rules."
        )
    settled = len(possible) == 1
    reason = search.reason(possible[0]) if settled else {}
    found, sought = None, ""
    if to is not None or settled:
        wanted = ~(1 << possible[0] | 1 << REFUSED) if to is None else 1 << answers.number(to)
        found = search.counterfactual(wanted, keep)
        sought = "another outcome" if to is None else value_text(to)
        sought += f" while keeping {', '.join(map(name_text, keep))}" * bool(keep)
    rule = search.deciding_rule(model) if isinstance(model, RuleSet) and settled else None
    return Explanation(
        row=row,
        possible=[answers.outcomes[answer] for answer in possible],
        undecided=[] if settled else search.undecided(),
        path=tuple(_path(model, row)) if isinstance(model, Tree) else (),
        rule=rule,
        reason=reason,
        counterfactual=None if found is None else search.row_at(found),
        counterfactual_outcome=(
            None if found is None else answers.outcomes[search.decider.answer_at(found)]
        ),
        proven=search.proven,
        _definitions=definition_values(model, rule, row) if isinstance(model, RuleSet) else {},
        _sought=sought,
        _assumed=[] if found is None else search.assumed(found),
    )


def _compiled(model: Model) -> tuple[Compiled, Answers]:
    if model not in _prepared:
        answers = Answers(model)
        _prepared[model] = compile_model(model, space_of(model, model.tested), answers), answers
    return _prepared[model]


def _path(tree: Tree, row: Row) -> Iterator[Condition]:
    node = 0
    while (name := tree.nodes[node].get("attribute")) in row:
        node, test = next(way for way in branches(tree, node) if row[name] in way[1])
        yield test


class _Search:
    """A set of the row's attributes is a bit mask of their places."""

    def __init__(self, decider: Decider, row: Row, alike: list[list[str]]) -> None:
        self.decider, self.space, self.row = decider, decider.space, row
        given = {place: row[name] for name, place in self.space.place.items() if name in row}
        self._values = given
        self._cells = {place: self.space.cell(place, value) for place, value in given.items()}
        self._others = [(1 << at, self.space.fields[at] ^ own) for at, own in self._cells.items()]
        self._all = sum(1 << place for place in given)
        self._alike = [sum(1 << self.space.place[name] for name in names) for names in alike]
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

    def reason(self, answer: int) -> Region:
        decider, model = self.decider, self.decider.model
        known = self._distances(model.rivals(answer)) if model.is_partition else []
        chosen = self._smallest(lambda fixed: decider.always(self._only(fixed), answer), known)
        conditions = self.space.conditions(widened(self._only(chosen), [(decider, answer)]))
        return {condition.attribute.name: condition for condition in conditions}

    def counterfactual(self, wanted: int, keep: Collection[str]) -> int | None:
        """A cube of one cell in each field. A value goes missing only if that saves a change."""
        space = self.space
        kept = self._only(sum(1 << place for name, place in space.place.items() if name in keep))
        found = self._fewest_changes(wanted, kept)
        if found is None:
            return None
        blanks = sum(space.missing) & ~sum(self._cells.values())
        if found & blanks:
            plainer = self._fewest_changes(wanted, kept & ~blanks)
            if plainer is not None and len(self._changed(plainer)) <= len(self._changed(found)):
                found = plainer
        for place in self._changed(found):
            if space.attributes[place].is_ordered and self._values[place] is not None:
                found = space.replaced(found, place, self._nearest_cell(found, place, wanted))
        return found

    def _changed(self, corner: int) -> list[int]:
        return [place for place, cell in self._cells.items() if not corner & cell]

    def _fewest_changes(self, wanted: int, allowed: int) -> int | None:
        def reached(freed: int) -> int | None:
            return self.decider.find(allowed & self._only(self._all ^ freed), wanted)

        model = self.decider.model
        if reached(self._all) is None:
            return None
        if model.is_partition:
            leaves = model.giving(wanted) & model.meeting(allowed)
            freed = min(self._distances(leaves), key=int.bit_count)
        else:
            freed = self._smallest(lambda freed: reached(freed) is not None, [])
        return self.space.corner(reached(freed) or self.space.everything)

    def _nearest_cell(self, corner: int, place: int, wanted: int) -> int:
        """The cell of an ordered attribute, nearest the row's value, that gives what is wanted."""
        space, own, choices = self.space, self._cells[place], []
        values = space.fields[place] ^ space.missing[place]
        for side in (values & -(own << 1), values & own - 1):
            cell = 0
            while side and (part := self.decider.find(space.replaced(corner, place, side), wanted)):
                cell = lowest(part & side) if side > own else highest(part & side)
                side &= cell - 1 if side > own else -(cell << 1)
            choices += [cell] * bool(cell)

        def distance(cell: int) -> float:
            values = self._value(place, cell), self._values[place]
            return math.dist(*([space.attributes[place].point_of(each) or 0.0] for each in values))

        return min(choices, key=distance, default=corner & space.fields[place])

    def _value(self, place: int, cell: int) -> Value | None:
        own = self._values.get(place)
        if cell == self._cells.get(place):
            return own
        passing = self.space.condition(place, cell)
        if own is None or not isinstance(passing, RangeCondition) or not passing.has_values:
            return self.space.value(place, cell)
        return _nearest_plain_value(passing, passing.attribute.point_of(own) or 0.0)

    def row_at(self, corner: int) -> Row:
        places, fields = self.space.place, self.space.fields
        return self.row | {
            name: self._value(at, corner & fields[at]) for name, at in places.items()
        }

    def assumed(self, corner: int) -> list[str]:
        """The attributes not given whose cells in a corner its answer depends on."""
        unknown = [place for place in self.space.place.values() if place not in self._cells]
        kept = [(self.decider, self.decider.answer_at(corner))]
        return self._not_given(~without_needless(corner, reversed(unknown), kept))

    def undecided(self) -> list[str]:
        """The attributes not given that some term which may decide the row tests."""
        tested = 0
        for number in set_bits(self.decider.live(self.cube)[0]):
            term = self.decider.model.terms[number]
            tested |= ~term.cube
            for test in (test for part in term.rest for test in conditions_in(part)):
                tested |= self.space.fields[self.space.place[test.attribute.name]]
        return self._not_given(tested)

    def _not_given(self, bits: int) -> list[str]:
        places, fields = self.space.place, self.space.fields
        return [name for name, at in places.items() if bits & fields[at] and name not in self.row]

    def deciding_rule(self, rule_set: RuleSet) -> Rule | None:
        """The first rule that may match, if it must."""
        decider, tests = self.decider, self.decider.circuit.tests(self.cube)
        for number in set_bits(decider.model.meeting(self.cube)):
            if decider.solver.possible([*tests, decider.matches(number)]):
                rule = rule_set.rules[decider.model.terms[number].source]
                may_fail = decider.solver.possible([*tests, -decider.circuit.formula(rule.formula)])
                return None if may_fail else rule
        return None


def _nearest_plain_value(span: RangeCondition, point: float) -> Value:
    """The value of a span nearest to a point outside it, on no more decimals than need be.

    >>> from logictree.model.condition import compare
    >>> from logictree.model.schema import Attribute
    >>> above = compare(Attribute("x", "number"), ">", 20.5)
    >>> _nearest_plain_value(above, 17), _nearest_plain_value(above, 17.25)
    (21.0, 20.51)
    """
    first, last = span.ends(span.spans[0])
    edge, toward = (first, math.ceil) if point < first else (last, math.floor)
    decimals = -int(Decimal(repr(point)).normalize().as_tuple().exponent)
    for digits in range(max(decimals, 0), max(decimals, 0) + _MOST_DIGITS):
        rounded = toward(Fraction(repr(edge)) * 10**digits) / 10**digits
        if first <= rounded <= last:
            return span.attribute.value_at(rounded)
    return span.attribute.value_at(edge)
