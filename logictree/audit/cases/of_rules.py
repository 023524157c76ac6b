"""The goals that catch the edits of rule text."""

import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from logictree.audit.cases.search import Demand, Goal, Search
from logictree.audit.cases.standing import Standing
from logictree.audit.landmarks import last_digit, moved, moved_values
from logictree.logic.core.circuit import ALWAYS, NEVER, Circuit
from logictree.logic.core.compiled import Answers, wire_rules
from logictree.logic.core.tiers import REFUSED, Tiers
from logictree.model.condition import Condition, RangeCondition, compare
from logictree.model.formula import Compound, Formula, fold_nodes, is_score, nodes_in
from logictree.model.rules import RuleSet
from logictree.model.scores import COMPARISONS
from logictree.runtime.errors import note


def cover_rules(
    search: Search,
    written: RuleSet,
    variants: Sequence[RuleSet],
    edited: Mapping[Condition, list[Condition]],
) -> None:
    """Add rows that catch each edit of the rules. `edited` has the tests with edited arithmetic.

    The goals with least choice come first, since their rows meet many of the others.
    """
    rules, circuit = _Rules(search, written), search.circuit
    if rules.answered:
        note("No case lies where the rules give no answer: in a gap, a conflict or a don't-care.")
    # For each part, where the outcome would change if the part's value did.
    matters = {
        part: rules.changed_by(part, Compound("not", (part,)))
        for part in rules.users
        if not is_score(part)
    }
    tests = {
        part: each for part in matters for each in part.operands if isinstance(each, Condition)
    }
    for part in sorted(tests, key=lambda part: not tests[part].attribute.is_ordered):
        search.meet_around(tests[part], matters[part])
    for part, test in tests.items():
        for other in edited.get(test, ()):
            search.meet([circuit.xor([search.test(test), search.test(other)]), *matters[part]])
    bounds = [part.numbers[0] for part in matters if part.connective in COMPARISONS]
    for part in rules.users:
        if part.connective == "sum":
            for total in _with_numbers_moved(part, bounds):
                search.meet(rules.changed_by(part, total))
    for variant in variants:
        search.meet(rules.changed_to(wire_rules(variant, circuit, rules.answers)))
    for part, given in matters.items():
        own = circuit.formula(part)
        for node in _replacements(circuit, part):
            search.meet([circuit.xor([own, node]), *given])
    rules.meet_outcomes()


def _replacements(circuit: Circuit, part: Compound) -> Iterator[int]:
    """What an edit may leave in a part's place. Dropping it leaves true or false."""
    yield from (ALWAYS, NEVER)
    if part.connective in ("implies", "iff"):
        yield from map(circuit.formula, part.operands)
    for operand in part.operands[:1]:
        if isinstance(operand, Condition):
            is_equality = isinstance(operand, RangeCondition) and operand.single_values()
            for value in moved_values(operand):
                yield circuit.formula(
                    compare(operand.attribute, "=" if is_equality else "!=", value)
                )
        elif part.connective in COMPARISONS:
            yield from map(circuit.formula, _with_numbers_moved(part, operand.numbers))


def _with_numbers_moved(part: Compound, others: Sequence[Decimal]) -> Iterator[Compound]:
    """A sum with one term's points moved by a step, or a score's comparison with its bound."""
    unit = last_digit(*others, *part.numbers)
    for at, number in enumerate(part.numbers):
        # No total lies within a unit of another, so all the steps that are smaller do the same.
        for other in moved(number, unit, least=Decimal("0.5")):
            yield replace(part, numbers=(*part.numbers[:at], other, *part.numbers[at + 1 :]))


class _Rules:
    """Rule text as nodes, from which the goals of its edits are made."""

    def __init__(self, search: Search, written: RuleSet) -> None:
        self._search, self._rules, self.answers = search, written.rules, Answers()
        self._circuit = circuit = search.circuit
        self._tiers = wire_rules(written, circuit, self.answers)
        self._outputs = self._tiers.outputs(circuit)
        self._standing = Standing(circuit, self._tiers, search.found)
        refused = self._outputs.get(REFUSED, NEVER)
        self.answered: list[Demand] = []
        """That a row is in no gap and no conflict, if the rules have any."""
        if not self._standing.is_plainly_sound() and search.may_hold(refused):
            self.answered.append(self._standing.answered(-refused))
        self.users: defaultdict[Compound, list[int]] = defaultdict(list)
        """For each part of the text, the rules that depend on it."""
        for index, rule in enumerate(written.rules):
            search.budget.check()
            for part in nodes_in([rule.formula]):
                if isinstance(part, Compound):
                    self.users[part].append(index)

    def changed_by(self, part: Compound, edited: Formula) -> Goal:
        """The goal of a row whose outcome changes once `edited` takes the place of a part."""
        self._search.budget.check()

        def rebuilt(node: Compound, operands: list[Formula]) -> Formula:
            if node is part:
                return edited
            is_same = all(map(operator.is_, operands, node.operands))
            return node if is_same else replace(node, operands=tuple(operands))

        known: dict[Compound, Formula] = {}
        nodes = {
            at: self._circuit.formula(
                fold_nodes(self._rules[at].formula, lambda test: test, rebuilt, known=known)
            )
            for at in self.users[part]
        }
        wired = self._tiers.rules
        if len(nodes) == 1:
            ((at, node),) = nodes.items()
            return [
                self._circuit.xor([wired[at][0], node]),
                self._standing.decisive(at),
                *self.answered,
            ]
        rules = [(nodes.get(at, rule[0]), *rule[1:]) for at, rule in enumerate(wired)]
        return self.changed_to(Tiers(rules, self._tiers.otherwise))

    def changed_to(self, tiers: Tiers) -> Goal:
        """The goal of a row on which other rules give another outcome."""
        return [self._search.differs(self._outputs, tiers.outputs(self._circuit))]

    def meet_outcomes(self) -> None:
        """Add a row that each rule decides, by itself if it can, and one for the `else`."""
        for at, (node, _, _) in enumerate(self._tiers.rules):
            goal: Goal = [node, self._standing.reached(at), *self.answered]
            if not self._search.meet([*goal, self._standing.alone(at)]):
                self._search.meet(goal)
        self._search.meet([self._standing.reached(len(self._rules)), *self.answered])
