"""A tree or a rule set as one kind of thing: entries in tiers, each a box with an answer."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from logictree.logic.engine.boxes import BoxIndex
from logictree.logic.engine.space import Box, Space, contains, highest, lowest
from logictree.model.condition import Condition, set_bits
from logictree.model.formula import Compound, Formula, conditions_in
from logictree.model.rules import RuleSet
from logictree.model.tree import Model, Region, Tree, branches, edges_in
from logictree.model.values import Outcome, Value, value_key

REFUSED = 0
"""The answer at a gap, at a conflict, and for a value that a model cannot read."""
_FEW_TO_TRY = 4


class Answers:
    """Numbers for outcomes, so that a set of answers is a bit mask."""

    def __init__(self) -> None:
        self.outcomes: list[Outcome | None] = [None]
        self._numbers: dict[tuple[int, Value], int] = {}

    def number(self, outcome: Outcome | None) -> int:
        if outcome is None:
            return REFUSED
        number = self._numbers.setdefault(value_key(outcome), len(self.outcomes))
        if number == len(self.outcomes):
            self.outcomes.append(outcome)
        return number


class Entry(NamedTuple):
    """Matches the rows of `box` on which all of `rest` holds. Without a rest it is *plain*."""

    box: Box
    rest: tuple[Formula, ...]
    answer: int
    tier: int = 0
    source: int = -1
    """The leaf or the place of the rule, if it comes from one."""


class Entries:
    """Entries in the order of their tiers. A set of them is a bit mask.

    They are a *partition* if they are plain and each row is in just one, as a tree's leaves are.
    """

    def __init__(
        self, space: Space, items: Sequence[Entry], otherwise: int, *, is_partition: bool = False
    ) -> None:
        self.space, self.items, self.otherwise = space, items, otherwise
        self.is_partition = is_partition
        self.everything = (1 << len(items)) - 1
        self.plain = self.everything ^ sum(1 << at for at, entry in enumerate(items) if entry.rest)
        self._tiers = [entry.tier for entry in items]
        self._by_last_axis: defaultdict[str | None, int] = defaultdict(int)
        self._by_answer: defaultdict[int, int] = defaultdict(int)
        for index, entry in enumerate(items):
            self._by_answer[entry.answer] |= 1 << index
            self._by_last_axis[next(reversed(entry.box), None)] |= 1 << index

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex(self.space, [entry.box for entry in self.items])

    def overlapping(self, box: Box) -> int:
        return self._index.overlapping(box) if box else self.everything

    def giving(self, answers: int) -> int:
        """The entries whose answer is in a mask; a negative mask lists the answers left out."""
        found = 0
        for answer in set_bits(answers if answers >= 0 else ~answers):
            found |= self._by_answer.get(answer, 0)
        return found if answers >= 0 else self.everything ^ found

    def up_to(self, tier: int) -> int:
        """The entries of a tier and of those before it."""
        return (1 << bisect_right(self._tiers, tier)) - 1

    def first_holding(self, box: Box, members: int) -> Entry | None:
        """The first plain member that contains the whole box."""
        members &= self.plain
        if members.bit_count() > _FEW_TO_TRY:
            # It tests only axes that the box does, and it holds the box's corners.
            members &= reduce(or_, [self._by_last_axis.get(name, 0) for name in (*box, None)])
            for end in (lowest, highest) if members else ():
                members &= self.overlapping({name: end(mask) for name, mask in box.items()})
        tried = (self.items[index] for index in set_bits(members))
        return next((entry for entry in tried if contains(entry.box, box)), None)

    def first(self, members: int) -> Entry:
        return self.items[next(set_bits(members))]


def conditions_of(model: Model) -> Iterator[Condition]:
    if isinstance(model, Tree):
        return (test for _, test in edges_in(model))
    return (test for rule in model.rules for test in conditions_in(rule.formula))


def entries_of(
    model: Model, space: Space, answers: Answers, accepted: Region | None = None
) -> Entries:
    """The entries of a model that refuses every row outside `accepted`."""
    inside: Box = {}
    refusals = []
    for name, condition in (accepted or {}).items():
        mask = space[name].mask(condition)
        if outside := mask ^ space[name].full:
            refusals.append(Entry(inside | {name: outside}, (), REFUSED, -1))
            inside[name] = mask
    if isinstance(model, Tree):
        leaves = _leaf_entries(model, space, answers, inside)
        return Entries(space, [*refusals, *leaves], REFUSED, is_partition=True)
    rules = rule_entries(model, space, answers, by_term=True)
    return Entries(space, [*refusals, *rules], answers.number(model.otherwise))


def _leaf_entries(tree: Tree, space: Space, answers: Answers, root: Box) -> Iterator[Entry]:
    pending = [(0, root)]
    while pending:
        node, box = pending.pop()
        ways = branches(tree, node)
        if not ways:
            yield Entry(box, (), answers.number(tree.nodes[node]["outcome"]), 0, node)
        for child, test in reversed(ways):
            if (part := space.narrowed(box, [test])) is not None:
                pending.append((child, part))


def rule_entries(
    rule_set: RuleSet, space: Space, answers: Answers, *, by_term: bool
) -> Iterator[Entry]:
    """An entry for each rule or, `by_term`, for each side of its `or`; none for an empty box."""
    for place, rule in enumerate(rule_set.rules):
        answer = answers.number(rule.outcome)
        for term in _operands(rule.formula, "or") if by_term else [rule.formula]:
            parts = _operands(term, "and")
            box = space.narrowed({}, [part for part in parts if not isinstance(part, Compound)])
            if box is not None:
                rest = tuple(part for part in parts if isinstance(part, Compound))
                yield Entry(box, rest, answer, rule.tier, place)


def _operands(formula: Formula, connective: str) -> Sequence[Formula]:
    joins = isinstance(formula, Compound) and formula.connective == connective
    return formula.operands if isinstance(formula, Compound) and joins else [formula]
