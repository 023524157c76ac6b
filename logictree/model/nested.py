"""An author's nested `if`s as plain data, and the flat rules that decide as they do.

>>> from logictree.model.condition import compare
>>> from logictree.model.schema import Attribute
>>> age, kg = Attribute("age", "number"), Attribute("kg", "number")
>>> schema = Schema((age, kg), Attribute("dose", "category", ("full", "half", "none")))
>>> heavy = Question(compare(kg, ">", 50), End("full"), End("half"))
>>> rules = rules_from(schema, Question(compare(age, ">", 12), heavy, End("none")))
>>> rules.rules, rules.otherwise
((<Rule if age > 12 and kg > 50 then full>, <Rule if age > 12 then half>), 'none')
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from logictree.model.formula import (
    Compound,
    Formula,
    all_of,
    any_of,
    definitions_in,
    named,
    negation,
    nodes_in,
)
from logictree.model.rules import Rule, RuleSet, origin_of
from logictree.model.schema import Schema, unused_name
from logictree.model.values import Outcome

_MOST_REPEATED = 60
"""A longer way to a question gets a name, so that the rules below it do not each repeat it."""


@dataclass(frozen=True, eq=False)
class End:
    """Where a branch ends: in an outcome, or in None for no answer."""

    outcome: Outcome | None
    line: int | None = None
    comment: str = ""


@dataclass(frozen=True, eq=False)
class Question:
    """One `if`. Several questions may lead to the same branch, as arrows in a flowchart do."""

    formula: Formula
    yes: "Branch" = field(repr=False)
    no: "Branch" = field(repr=False)
    words: str = ""
    """The formula as its author wrote it. Left out, it is the formula's rule text."""
    line: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "words", self.words or str(self.formula))

    def __reduce__(self) -> tuple[Any, ...]:
        # pickle and deepcopy recurse on nested objects, so they get a flat list.
        listed = branches_in(self)
        places = {branch: place for place, branch in enumerate(listed)}
        flat = [
            each
            if isinstance(each, End)
            else (each.formula, places[each.yes], places[each.no], each.words, each.line)
            for each in listed
        ]
        return _from_flat_list, (flat,)


Branch: TypeAlias = Question | End


def branches_in(root: Branch) -> list[Branch]:
    """Each question and end once, with parents before children and a yes before its no."""
    finished: dict[Branch, None] = {}
    pending = [root]
    while pending:
        branch = pending[-1]
        below = (branch.no, branch.yes) if isinstance(branch, Question) else ()
        if unfinished := [each for each in below if each not in finished]:
            pending.append(unfinished[0])
        else:
            finished[pending.pop()] = None
    return list(finished)[::-1]


def questions_of(rule_set: RuleSet) -> Branch:
    """The author's questions or, for flat rules, a chain with one question for each rule.

    A chain asks the rules of a tier in turn, so it hides a conflict. Refuse those first.
    """
    if rule_set.origin and rule_set.origin.questions:
        return rule_set.origin.questions
    chain: Branch = End(rule_set.otherwise, rule_set.otherwise_line, rule_set.otherwise_comment)
    for rule in reversed(rule_set.rules):
        end = End(rule.outcome, rule.line, rule.comment)
        chain = Question(rule.formula, end, chain, rule.words, rule.line)
    return chain


def rules_from(schema: Schema, root: Branch) -> RuleSet:
    """The rules that decide as the questions do, which are kept in its `origin`.

    Each end that has an outcome is a rule in a tier of its own, and an end with none is a gap.
    The rules grow in step with the questions.
    """
    branches = branches_in(root)
    asked = [each.formula for each in branches if isinstance(each, Question)]
    taken = [*schema, schema.target.name, *(each.name for each in definitions_in(asked))]
    ways = _Ways(root, taken)
    rules: list[Rule] = []
    closing = End(None)
    for branch in branches:
        if isinstance(branch, Question):
            ways.ask(branch)
        elif branch.outcome is not None:
            if tests := ways.arrive(branch).tests:
                outcome = schema.outcome(branch.outcome)
                rules.append(Rule(all_of(tests), outcome, len(rules), branch.line, branch.comment))
            else:
                closing = replace(branch, outcome=schema.outcome(branch.outcome))
    plain = RuleSet(schema, tuple(rules), closing.outcome, False, closing.line, closing.comment)
    return plain.with_origin(replace(origin_of(plain), questions=root))


class _Way(NamedTuple):
    """The tests that pick out the rows that take one path, among those with no answer yet."""

    tests: tuple[Formula, ...] = ()
    size: int = 0

    def and_also(self, test: Formula) -> "_Way":
        size = sum(1 for _ in islice(nodes_in([test]), _MOST_REPEATED + 1))
        return _Way((*self.tests, test), self.size + size)


class _Ways:
    """The arrows that lead from the questions asked so far to branches not yet reached.

    Earlier tiers have taken the rows that were answered. So the way along a "no" needs the
    question's negation only while rows that said "yes" are still under way, or fell in a gap.
    """

    def __init__(self, root: Branch, taken: Iterable[str]) -> None:
        self._taken = [name for name in taken if name.casefold().startswith("reached")]
        self._drawn = self._names = 0
        self._open: dict[int, tuple[_Way, Formula | None]] = {}
        """By the order of drawing: an arrow's way, and for a "no" the formula that failed."""
        self._into: defaultdict[Branch, list[int]] = defaultdict(list)
        self._draw(root, _Way())

    def ask(self, question: Question) -> None:
        """Add the two arrows that leave a question."""
        way = self.arrive(question)
        if way.size > _MOST_REPEATED:
            way = _Way((self._with_new_name(all_of(way.tests)),), 1)
        self._draw(question.no, way, question.formula)
        self._draw(question.yes, way.and_also(question.formula))

    def arrive(self, branch: Branch) -> _Way:
        """The way to a branch, once every question that leads to it has been asked."""
        arrows = {number: self._open.pop(number) for number in self._into.pop(branch)}
        if not self._open:
            return _Way()
        newest_open = next(reversed(self._open))
        ways: list[_Way] = []
        for number, (way, failed) in arrows.items():
            if failed is not None and newest_open > number:
                way = way.and_also(negation(failed))
            if not ways or way.tests[: len(ways[-1].tests)] != ways[-1].tests:
                ways.append(way)  # Otherwise it is only a part of the way before it.
        if len(ways) == 1:
            return ways[0]
        either = any_of(all_of(way.tests) for way in ways)
        return _Way((either,), sum(way.size for way in ways))

    def _draw(self, branch: Branch, way: _Way, failed: Formula | None = None) -> None:
        self._drawn += 1
        self._open[self._drawn] = way, failed
        self._into[branch].append(self._drawn)

    def _with_new_name(self, formula: Formula) -> Formula:
        if not isinstance(formula, Compound):
            return formula
        self._names += 1
        return named(unused_name(f"reached_{self._names}", self._taken), formula)


def _from_flat_list(flat: Sequence[Any]) -> Branch:
    built: dict[int, Branch] = {}
    for place, each in reversed(list(enumerate(flat))):
        if isinstance(each, End):
            built[place] = each
        else:
            formula, yes, no, words, line = each
            built[place] = Question(formula, built[yes], built[no], words, line)
    return built[0]
