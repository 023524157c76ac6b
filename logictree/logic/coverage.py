"""Comments that say how rules fare on labelled rows."""

from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Column, Examples
from logictree.model.errors import counted
from logictree.model.formula import truth
from logictree.model.points import Points, read_points
from logictree.model.rules import RuleSet
from logictree.model.values import Outcome, percent_text, value_key


def with_coverage(
    rule_set: RuleSet,
    examples: Examples,
    *,
    sort: bool,
    first: Outcome | None = None,
    points: Points | None = None,
) -> RuleSet:
    """The rules, each with a comment on the rows that it matches and no earlier tier takes.

    With `sort`, a tier's rules that match most rows come first, after any of the outcome `first`.
    A caller that has read the rows' `points` passes them.
    """
    points = points or read_points(rule_set.schema.attributes, examples.inputs)
    unmatched = np.ones(examples.rows, dtype=np.bool_)
    measured = []
    for tier, rules in groupby(rule_set.rules, key=lambda rule: rule.tier):
        reaching = unmatched.copy()
        for rule in rules:
            matched = truth(rule.formula, points, examples.rows) & reaching
            unmatched &= ~matched
            comment = _comment(examples.target, matched, rule.outcome)
            follows = first is None or value_key(rule.outcome) != value_key(first)
            measured.append(((tier, follows, -int(matched.sum())), replace(rule, comment=comment)))
    if sort:
        measured.sort(key=lambda pair: pair[0])
    last = rule_set.otherwise
    return replace(
        rule_set,
        rules=tuple(rule for _, rule in measured),
        otherwise_comment="" if last is None else _comment(examples.target, unmatched, last),
    )


def _comment(answers: Column, matched: NDArray[np.bool_], outcome: Outcome) -> str:
    rows = int(matched.sum())
    if not rows:
        return "covers 0 rows"
    coverage = f"covers {counted(rows, 'row')} ({percent_text(rows / len(matched), '.1f')})"
    if not isinstance(answers, CategoryColumn):
        cells = answers.cells[matched]
        return f"{coverage}, RMSE {np.sqrt(np.mean((cells - float(outcome)) ** 2)):.4g}"
    is_right = np.array([value_key(value) == value_key(outcome) for value in answers.values])
    return f"{coverage}, precision {percent_text(is_right[answers.cells[matched]].mean(), '.1f')}"
