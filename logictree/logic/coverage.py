"""Comments that say how rules fare on labelled rows."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from logictree.model.columns import CategoryColumn, Column, Examples
from logictree.model.errors import counted
from logictree.model.formula import truth
from logictree.model.points import read_points
from logictree.model.rules import RuleSet
from logictree.model.values import Outcome, percent_text, value_key


def with_coverage(rule_set: RuleSet, examples: Examples, *, sort: bool) -> RuleSet:
    """One tier of rules, each with a comment on the rows that it matches.

    With `sort`, the rules that match most rows come first.
    """
    points = read_points(rule_set.schema.attributes, examples.inputs)
    unmatched = np.ones(examples.rows, dtype=np.bool_)
    measured = []
    for rule in rule_set.rules:
        matched = truth(rule.formula, points, examples.rows)
        unmatched &= ~matched
        comment = _comment(examples.target, matched, rule.outcome)
        measured.append((int(matched.sum()), replace(rule, comment=comment)))
    if sort:
        measured.sort(key=lambda pair: -pair[0])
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
