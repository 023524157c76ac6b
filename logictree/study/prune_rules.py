"""Fewer and shorter rules that do about as well on some rows, after C4.5rules (Quinlan, 1993).

Each rule first loses the conditions that do not lower its pessimistic error. The rules are then
put in order, class by class, and lose every rule and condition that does not pay for itself: each
condition costs as much as one wrong row. A set of rows is the bits of an integer.
"""

import math
import operator
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, reduce
from itertools import accumulate
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from logictree.learning.optimal.bitsets import packed
from logictree.learning.weighting import require_unweighted
from logictree.logic.core.compiled import Answers
from logictree.logic.minimise import minimal_rules
from logictree.logic.trees.paths import Conjunction, path_rules, rules_of
from logictree.model.columns import Examples
from logictree.model.condition import Condition
from logictree.model.points import Points
from logictree.model.prediction import outcome_points
from logictree.model.rules import RuleSet
from logictree.model.statistics import answer_points, population_of
from logictree.model.tree import Model, Tree
from logictree.model.values import name_text, percent_text
from logictree.runtime.errors import DataError, LimitError, counted
from logictree.runtime.progress import progress
from logictree.study.coverage import with_coverage
from logictree.study.evaluation import NAME_THE_ANSWERS

# Rules times rows. Pruning holds about half a byte for each.
MAX_SIZE = 2_000_000_000
# C4.5's default: a rule's true error is above its pessimistic one a quarter of the time.
_CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)
# The price of a condition rises to one wrong row in steps, so that the least useful go first.
_PRICES = (0, 1 / 8, 1 / 4, 1 / 2, 1)
_CLASSES_TRIED_AS_ELSE = 3


class _Rule(NamedTuple):
    conditions: Conjunction
    answer: int


def pruned_rules(model: Model, examples: Examples) -> RuleSet:
    """Shorter rules that do about as well on the rows, with a comment on how many rows change.

    They have a tier for each class, and an `else`.
    """
    require_unweighted(examples, "the pruning of rules")
    answers = Answers(model)
    exact = path_rules(model, use_else=False) if isinstance(model, Tree) else minimal_rules(model)
    if (count := len(exact.rules)) * examples.rows > MAX_SIZE:
        raise LimitError(
            f"{count:,} rules on {examples.rows:,} rows are too many to prune; the limit on their "
            f"product is {MAX_SIZE:,}.",
            "Use a smaller tree, or a sample of the rows.",
        )
    labels = answer_points(model.schema.target, examples.target)
    if np.isnan(labels).all():
        name = name_text(examples.target.name)
        raise DataError(f"No row has one of the model's classes in {name}.", NAME_THE_ANSWERS)
    population = population_of(model, examples)
    labels, population = labels[~population.refused], population.accepted()
    points, size = population.points, population.table.rows
    classes = {
        answers.number(each): packed(labels == at) for at, each in enumerate(model.schema.classes)
    }
    pruner = _Pruner(points, classes, size)
    given = (_Rule(rule.conditions or (), answers.number(rule.outcome)) for rule in exact.rules)
    elses = [*pruner.commonest(_CLASSES_TRIED_AS_ELSE), answers.number(exact.otherwise)]
    elses = [otherwise for otherwise in dict.fromkeys(elses) if otherwise in classes]
    general, candidates = {}, list[tuple[list[_Rule], int]]()
    with progress("Pruning the rules", total=2) as report:
        for done, rule in enumerate(map(pruner.generalised, given)):
            general[frozenset(rule.conditions), rule.answer] = rule
            report(done / count)
        ordered = pruner.in_order(general.values())
        for otherwise in elses:
            for rules in (ordered, [rule for rule in ordered if rule.answer != otherwise]):
                candidates.append((pruner.pruned(rules, otherwise), otherwise))
                report(1 + len(candidates) / (2 * len(elses)))
    rules, otherwise = min(candidates, key=lambda each: pruner.cost(*each))
    found = rules_of(model.schema, answers, list(rules), otherwise, tiered=True)
    before, after = population.outcomes, outcome_points(found, points, size)
    changed = int(np.count_nonzero(before != after))
    summary = (
        f"Pruning changes the outcome of {changed:,} of {counted(size, 'row')} "
        f"({percent_text(changed / size, '.1f')}). These rules get "
        f"{np.count_nonzero(after != labels):,} wrong, and the model "
        f"{np.count_nonzero(before != labels):,}."
    )
    return replace(with_coverage(found, population, sort=True), comment=summary)


def pessimistic_error(rows: int, errors: int) -> float:
    """The upper confidence limit of an error rate, as C4.5 has it.

    It is exact for no errors, and else Wilson's limit with a correction for continuity.

    >>> round(pessimistic_error(6, 0), 3), round(pessimistic_error(16, 1), 3)
    (0.206, 0.155)
    """
    if errors == rows:
        return 1.0
    if not errors:
        return 1 - math.pow(_CONFIDENCE, 1 / rows)
    seen = errors + 0.5
    spread = _Z * math.sqrt(seen * (1 - seen / rows) + _Z**2 / 4)
    return (seen + _Z**2 / 2 + spread) / (rows + _Z**2)


class _Pruner:
    """Measures and shortens rules on the rows of one table."""

    def __init__(self, points: Points, classes: dict[int, int], rows: int) -> None:
        """`classes` holds the rows that have each answer."""
        self._classes, self._rows, self._all = classes, rows, (1 << rows) - 1

        def passing(test: Condition) -> int:
            return packed(test.matches(points[test.attribute.name]))

        self._passing = cache(passing)

    def _matching(self, rule: _Rule) -> int:
        return reduce(operator.and_, map(self._passing, rule.conditions), self._all)

    def _shorter(self, rule: _Rule) -> Iterator[tuple[_Rule, int]]:
        """The rule without each condition in turn, the last first, and the rows that then match."""
        tests, later = rule.conditions, self._all
        passing = list(map(self._passing, tests))
        earlier = list(accumulate(passing, operator.and_, initial=self._all))
        for at in reversed(range(len(tests))):
            yield _Rule(tests[:at] + tests[at + 1 :], rule.answer), earlier[at] & later
            later &= passing[at]

    def _error(self, rule: _Rule, matching: int) -> float:
        wrong = matching & ~self._classes[rule.answer]
        return pessimistic_error(matching.bit_count(), wrong.bit_count())

    def generalised(self, rule: _Rule) -> _Rule:
        """The rule without the conditions that do not lower its pessimistic error."""
        least = self._error(rule, self._matching(rule))
        while len(rule.conditions) > 1:
            errors = [(each, self._error(each, matching)) for each, matching in self._shorter(rule)]
            shorter, lowest = min(errors, key=lambda each: each[1])
            if lowest > least:
                break
            rule, least = shorter, lowest
        return rule

    def in_order(self, rules: Iterable[_Rule]) -> list[_Rule]:
        """The rules by class, that with fewest false matches first, and in each by rising error."""
        matching = {rule: self._matching(rule) for rule in rules}
        taken = dict.fromkeys(self._classes, 0)
        for rule, rows in matching.items():
            taken[rule.answer] |= rows
        order: list[int] = []
        left = self._all
        while taken:
            order.append(
                min(taken, key=lambda at: (taken[at] & left & ~self._classes[at]).bit_count())
            )
            left &= ~taken.pop(order[-1])
        place = {answer: at for at, answer in enumerate(order)}
        return sorted(
            matching, key=lambda rule: (place[rule.answer], self._error(rule, matching[rule]))
        )

    def commonest(self, count: int) -> list[int]:
        """The `count` answers that have the most rows."""
        return sorted(self._classes, key=lambda at: -self._classes[at].bit_count())[:count]

    def pruned(self, rules: list[_Rule], otherwise: int) -> list[_Rule]:
        """The rules without any rule or condition that saves fewer wrong rows than its price."""
        for price in _PRICES:
            while (shorter := self._swept(rules, otherwise, price)) != rules:
                rules = shorter
        return rules

    def _swept(self, rules: list[_Rule], otherwise: int, price: float) -> list[_Rule]:
        """The rules after one pass from the last, which drops or shortens each if that is free."""
        matching = list(map(self._matching, rules))
        reaching = list(accumulate(matching, lambda left, rows: left & ~rows, initial=self._all))
        kept, right_later = [], self._classes[otherwise]
        for rule, rows, left in reversed(list(zip(rules, matching, reaching, strict=False))):
            own = self._classes[rule.answer]
            fixed, broken = left & own & ~right_later, left & right_later & ~own
            worths = []
            for each, wider in [*self._shorter(rule), (rule, rows)]:
                saved = (wider & fixed).bit_count() - (wider & broken).bit_count()
                worths.append((saved - price * len(each.conditions), each, wider))
            worth, rule, rows = max(worths, key=lambda each: each[0])
            if worth > 0:
                kept.append(rule)
                right_later = rows & own | right_later & ~rows
        return kept[::-1]

    def cost(self, rules: list[_Rule], otherwise: int) -> int:
        """The number of rows that the rules get wrong, plus the number of their conditions."""
        right = self._classes[otherwise]
        for rule in reversed(rules):
            rows = self._matching(rule)
            right = rows & self._classes[rule.answer] | right & ~rows
        return self._rows - right.bit_count() + sum(len(rule.conditions) for rule in rules)
