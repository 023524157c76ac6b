"""Why a row gets its outcome, and the fewest changes that would give it another."""

import math
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from fractions import Fraction
from weakref import WeakKeyDictionary

from logictree.logic.engine.circuit import Circuit
from logictree.logic.engine.deadline import STEP_SHARE, TIME_LIMIT, Deadline
from logictree.logic.engine.decider import Decider
from logictree.logic.engine.entries import REFUSED, Answers, Entries, conditions_of, entries_of
from logictree.logic.engine.solver import Solver
from logictree.logic.engine.space import Box, Space, highest, lowest
from logictree.logic.engine.subsets import smallest_subset
from logictree.logic.engine.widening import widened, without_needless
from logictree.logic.explanation import Explanation
from logictree.model.condition import Condition, RangeCondition, anything, set_bits
from logictree.model.errors import ModelError
from logictree.model.formula import conditions_in
from logictree.model.rules import Rule, RuleSet
from logictree.model.tree import Model, Region, Tree, branches
from logictree.model.values import Outcome, Row, Value, name_text, row_text, value_text

_MOST_DIGITS = 18
_prepared: "WeakKeyDictionary[Model, tuple[Entries, Answers]]" = WeakKeyDictionary()


def explain_row(
    model: Model,
    row: Row,
    to: Outcome | None = None,
    keep: Collection[str] = (),
    time_limit: float = TIME_LIMIT,
) -> Explanation:
    """Explain a row of values from the model's domains. Attributes that it lacks are unknown."""
    entries, answers = _entries(model)
    deadline = Deadline("Explaining the row", time_limit)
    search = _Search(Decider(entries, Solver(Circuit(entries.space), deadline)), row)
    possible = search.decider.answers_in(search.box)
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
    return Explanation(
        row=row,
        possible=[answers.outcomes[answer] for answer in possible],
        undecided=[] if settled else search.undecided(),
        path=tuple(_path(model, row)) if isinstance(model, Tree) else (),
        rule=search.deciding_rule(model) if isinstance(model, RuleSet) and settled else None,
        reason=reason,
        counterfactual=None if found is None else search.row_at(found),
        counterfactual_outcome=(
            None if found is None else answers.outcomes[search.decider.answer_at(found)]
        ),
        proven=search.proven,
        _sought=sought,
        _assumed=[] if found is None else search.assumed(found),
    )


def _entries(model: Model) -> tuple[Entries, Answers]:
    if model not in _prepared:
        domains = [anything(model.schema[name]) for name in model.tested]
        space, answers = Space(domains, conditions_of(model)), Answers()
        for outcome in model.schema.classes:
            answers.number(outcome)
        _prepared[model] = entries_of(model, space, answers), answers
    return _prepared[model]


def _path(tree: Tree, row: Row) -> Iterator[Condition]:
    node = 0
    while (name := tree.nodes[node].get("attribute")) in row:
        node, test = next(way for way in branches(tree, node) if row[name] in way[1])
        yield test


class _Search:
    """Sets of the row's attributes are bit masks, in the order of `box`."""

    def __init__(self, decider: Decider, row: Row) -> None:
        self.decider, self.space, self.row = decider, decider.space, row
        self.box = {name: axis.cell(row[name]) for name, axis in self.space.items() if name in row}
        self._bits = {name: 1 << place for place, name in enumerate(self.box)}
        self._all = (1 << len(self.box)) - 1
        self.proven = True

    def _only(self, attributes: int) -> Box:
        return {name: cell for name, cell in self.box.items() if self._bits[name] & attributes}

    def _distances(self, leaves: int) -> list[int]:
        """For each leaf, the attributes on which the row lies outside it."""
        box, bits, items = self.box, self._bits, self.decider.entries.items
        return [
            sum(
                [
                    bits[name]
                    for name, mask in items[leaf].box.items()
                    if not mask & box.get(name, -1)
                ]
            )
            for leaf in set_bits(leaves)
        ]

    def _smallest(self, members: int, suffices: Callable[[int], bool], known: list[int]) -> int:
        deadline = self.decider.solver.deadline.portion(STEP_SHARE)
        chosen, proven = smallest_subset(members, suffices, deadline, known)
        self.proven &= proven
        return chosen

    def reason(self, answer: int) -> Region:
        decider, entries = self.decider, self.decider.entries
        known = self._distances(entries.giving(~(1 << answer))) if entries.is_partition else []
        chosen = self._smallest(
            self._all, lambda fixed: decider.always(self._only(fixed), answer), known
        )
        conditions = self.space.conditions(widened(self._only(chosen), [(decider, answer)]))
        return {condition.attribute.name: condition for condition in conditions}

    def counterfactual(self, wanted: int, keep: Collection[str]) -> Box | None:
        """One cell on each axis. A value goes missing only if that saves a change."""
        kept = self._only(sum(self._bits.get(name, 0) for name in set(keep)))
        found = self._fewest_changes(wanted, kept)
        if found is None:
            return None
        present = {name: axis.present | self.box.get(name, 0) for name, axis in self.space.items()}
        if any(not cell & present[name] for name, cell in found.items()):
            plainer = self._fewest_changes(wanted, present | kept)
            if plainer is not None and len(self._changed(plainer)) <= len(self._changed(found)):
                found = plainer
        for name in self._changed(found):
            if self.space[name].attribute.is_ordered and self.row[name] is not None:
                found[name] = self._nearest_cell(found, name, wanted)
        return found

    def _changed(self, corner: Box) -> list[str]:
        return [name for name, cell in self.box.items() if corner[name] != cell]

    def _fewest_changes(self, wanted: int, allowed: Box) -> Box | None:
        def reached(freed: int) -> Box | None:
            return self.decider.find(allowed | self._only(self._all ^ freed), wanted)

        entries = self.decider.entries
        if reached(self._all) is None:
            return None
        if entries.is_partition:
            leaves = entries.giving(wanted) & entries.overlapping(allowed)
            freed = min(self._distances(leaves), key=int.bit_count)
        else:
            freed = self._smallest(self._all, lambda freed: reached(freed) is not None, [])
        return self.space.corner(reached(freed) or {})

    def _nearest_cell(self, corner: Box, name: str, wanted: int) -> int:
        """The cell of an ordered axis, nearest the row's value, that still gives what is wanted."""
        own, axis, choices = self.box[name], self.space[name], []
        for side in (axis.present & -(own << 1), own - 1):
            cell = 0
            while side and (part := self.decider.find(corner | {name: side}, wanted)) is not None:
                cell = lowest(part[name]) if side > own else highest(part[name])
                side &= cell - 1 if side > own else -(cell << 1)
            choices += [cell] * bool(cell)

        def distance(cell: int) -> float:
            points = map(axis.attribute.point_of, (self._value(name, cell), self.row[name]))
            return math.dist(*([point or 0.0] for point in points))

        return min(choices, key=distance, default=corner[name])

    def _value(self, name: str, cell: int) -> Value | None:
        axis, own = self.space[name], self.row.get(name)
        if cell == self.box.get(name):
            return own
        passing = axis.condition(cell)
        if own is None or not isinstance(passing, RangeCondition) or not passing.has_values:
            return axis.example(cell)
        return _nearest_plain_value(passing, axis.attribute.point_of(own) or 0.0)

    def row_at(self, corner: Box) -> Row:
        return self.row | {name: self._value(name, cell) for name, cell in corner.items()}

    def assumed(self, corner: Box) -> list[str]:
        """The attributes not given whose cells in a corner its answer depends on."""
        unknown = [name for name in corner if name not in self.row]
        needed = without_needless(corner, unknown, [(self.decider, self.decider.answer_at(corner))])
        return [name for name in unknown if name in needed]

    def undecided(self) -> list[str]:
        entries, names = self.decider.entries, set[str]()
        for index in set_bits(self.decider.live(self.box)[0]):
            box, rest, *_ = entries.items[index]
            names.update(
                box, (test.attribute.name for part in rest for test in conditions_in(part))
            )
        return [name for name in self.space if name in names and name not in self.row]

    def deciding_rule(self, rule_set: RuleSet) -> Rule | None:
        """The first rule that may match, if it must."""
        decider, tests = self.decider, self.decider.circuit.tests(self.box)
        for index in set_bits(decider.entries.overlapping(self.box)):
            if decider.solver.possible([*tests, decider.matches(index)]):
                rule = rule_set.rules[decider.entries.items[index].source]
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
